// The heatmap as a figure for `downloadFigure`. Plotly's own export embeds the cells as a bitmap, which most
// renderers blur, so this draws a rectangle for each cell.
import { t } from "../../i18n/index.js";
import { getTextColorOnWeight, getWeightColor, getWeightColorStops } from "../../utils/colors.js";
import { createSvgElement } from "../../utils/svg.js";
import { measureTextWidth, truncateToWidth } from "../../utils/text-metrics.js";
import { FIGURE_THEME } from "../figure-file.js";
import { computeCells, getAxisTitles, getDigitCount, getMaskPolygon } from "./cells.js";
import { formatCropNote } from "./index.js";

const GRID_SIZE = 640;
const MAX_CELL_SIZE = 96;
const MAX_LABEL_WIDTH = 160;
const FONT_SIZE = 13;
const AXIS_TITLE_SIZE = 28;
const COLORBAR_WIDTH = 70;
const MIN_FIGURE_WIDTH = 640;
const BORDER_COLOR = "#c5ccda";

const createText = (text, attributes) => createSvgElement("text", { "font-size": FONT_SIZE, ...attributes }, text);

/** Consecutive cells of one color share a rectangle, which keeps the figure of a long text small. */
function createCellRects({ rows, scaleMaximum }, cellSize) {
  const rects = [];
  rows.forEach((values, row) => {
    const colors = Array.from(values, (value) =>
      Number.isNaN(value) ? null : getWeightColor(value / scaleMaximum, FIGURE_THEME),
    );
    let startColumn = 0;
    colors.forEach((fill, column) => {
      if (colors[column + 1] === fill) return;
      const box = {
        x: startColumn * cellSize,
        y: row * cellSize,
        width: (column + 1 - startColumn) * cellSize,
        height: cellSize,
      };
      if (fill) rects.push(createSvgElement("rect", { ...box, fill }));
      startColumn = column + 1;
    });
  });
  const group = createSvgElement("g", { class: "cells", "shape-rendering": "crispEdges" });
  for (const rect of rects) group.append(rect); // Spreading this many arguments would overflow the stack.
  return group;
}

function createCellNumbers({ rows, scaleMaximum }, cellSize) {
  const digitCount = getDigitCount(cellSize, cellSize);
  if (digitCount === 0) return null;
  const createNumber = (value, row, column) =>
    createText(value.toFixed(digitCount), {
      x: (column + 0.5) * cellSize,
      y: (row + 0.5) * cellSize + 4,
      "font-size": Math.min(15, cellSize / (digitCount + 0.7)),
      fill: getTextColorOnWeight(value / scaleMaximum, FIGURE_THEME),
    });
  const numbers = rows.map((values, row) =>
    Array.from(values, (value, column) => !Number.isNaN(value) && createNumber(value, row, column)),
  );
  return createSvgElement("g", { class: "cell-values", "text-anchor": "middle" }, numbers);
}

function createMask(cells, cellSize) {
  const hatchLine = createSvgElement("path", { d: "M0 0V8", stroke: BORDER_COLOR, "stroke-width": 2 });
  const patternAttributes = {
    id: "masked",
    width: 8,
    height: 8,
    patternUnits: "userSpaceOnUse",
    patternTransform: "rotate(45)",
  };
  const points = getMaskPolygon(cells).map(([x, y]) => `${x * cellSize},${y * cellSize}`);
  return [
    createSvgElement("pattern", patternAttributes, hatchLine),
    createSvgElement("polygon", { points: points.join(" "), fill: "url(#masked)" }),
  ];
}

function createColorbar(x, height, scaleMaximum) {
  const stops = getWeightColorStops(FIGURE_THEME).map(([offset, color]) =>
    createSvgElement("stop", { offset, "stop-color": color }),
  );
  return [
    createSvgElement("linearGradient", { id: "scale", x1: 0, y1: 1, x2: 0, y2: 0 }, stops),
    createSvgElement("rect", { x, width: 12, height, fill: "url(#scale)", stroke: BORDER_COLOR }),
    createText(scaleMaximum.toFixed(2), { x: x + 18, y: 11 }),
    createText("0", { x: x + 18, y: height }),
  ];
}

/** Returns the labels that fit beside cells of `cellSize`, as [center, text] pairs, and their maximum width. */
function selectTickLabels(labels, cellSize) {
  const stride = Math.ceil((FONT_SIZE + 1) / cellSize);
  const ticks = labels.flatMap((label, index) =>
    index % stride ? [] : [[(index + 0.5) * cellSize, truncateToWidth(label, FONT_SIZE, MAX_LABEL_WIDTH)]],
  );
  return { ticks, maxWidth: Math.max(...ticks.map(([, label]) => measureTextWidth(label, FONT_SIZE))) };
}

export function createHeatmapFigure({ payloads, state }, titleSegments) {
  const cells = computeCells(payloads, state.measure);
  const columnLabels = [cells.earlierColumn, ...cells.keyLabels, cells.laterColumn].filter(Boolean);
  const cellSize = Math.max(
    1,
    Math.min(MAX_CELL_SIZE, Math.floor(GRID_SIZE / Math.max(cells.rows.length, columnLabels.length))),
  );
  const gridWidth = columnLabels.length * cellSize;
  const gridHeight = cells.rows.length * cellSize;
  const rowTicks = selectTickLabels(cells.rowLabels, cellSize);
  const columnTicks = selectTickLabels(columnLabels, cellSize);
  const isRotated = columnTicks.maxWidth + 6 > cellSize;
  const left = AXIS_TITLE_SIZE + rowTicks.maxWidth + 8;
  const height = gridHeight + (isRotated ? columnTicks.maxWidth + 8 : FONT_SIZE + 8) + AXIS_TITLE_SIZE;
  const { xTitle, yTitle } = getAxisTitles(state.level);
  const createColumnLabel = ([x, label]) =>
    isRotated
      ? createText(label, { transform: `translate(${x + 4} ${gridHeight + 6}) rotate(-90)`, "text-anchor": "end" })
      : createText(label, { x, y: gridHeight + FONT_SIZE + 5, "text-anchor": "middle" });
  const titleStyle = { "text-anchor": "middle", "font-weight": 700 };
  const content = createSvgElement(
    "g",
    { transform: `translate(${left} 0)` },
    payloads.text.is_causal && createMask(cells, cellSize),
    createCellRects(cells, cellSize),
    createCellNumbers(cells, cellSize),
    createSvgElement("rect", { width: gridWidth, height: gridHeight, fill: "none", stroke: BORDER_COLOR }),
    rowTicks.ticks.map(([y, label]) => createText(label, { x: -8, y: y + 4, "text-anchor": "end" })),
    columnTicks.ticks.map(createColumnLabel),
    createText(xTitle, { x: gridWidth / 2, y: height - 6, ...titleStyle }),
    createText(yTitle, { transform: `translate(${FONT_SIZE - left} ${gridHeight / 2}) rotate(-90)`, ...titleStyle }),
    createColorbar(gridWidth + 16, gridHeight, cells.scaleMaximum),
  );
  return {
    content,
    width: Math.max(MIN_FIGURE_WIDTH, left + gridWidth + COLORBAR_WIDTH),
    height,
    titleSegments: [...titleSegments, formatCropNote(payloads.text, payloads.frame)].filter(Boolean),
    notes: [
      payloads.text.is_causal && t("figure.mask_note"),
      (cells.earlierColumn || cells.laterColumn) && t("heatmap.outside_note"),
    ],
  };
}
