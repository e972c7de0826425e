// Builds the plotly figure of the attention heatmap for a given size. All lengths are in pixels.
import { getTheme } from "../../utils/colors.js";
import { countFittingCharacters, measureTextWidth } from "../../utils/text-metrics.js";
import { createHoverLabelStyle } from "../plot.js";
import { getDigitCount } from "./cells.js";

const AXIS_TITLE_SIZE = 26;
const MAX_LABEL_CHARACTERS = 18; // Must match the truncation of tick labels in Python.
const MIN_TICK_SPACING = 10.5;
const SPARSE_TICK_SPACING = 22;
const MAX_LINEAR_TICK_COUNT = 66;
const MAX_GAPPED_CELL_COUNT = 16;
const MINUS_SIGN_WIDTH = 7;
const ESCAPED_CHARACTER_PATTERN = /&#?\w+;|./gu;

const measureMaxWidth = (labels, fontSize) =>
  Math.max(...labels.map((label) => measureTextWidth(label.slice(0, MAX_LABEL_CHARACTERS), fontSize)));

function getTickFontSize(cellSize) {
  if (cellSize >= 40) return 15;
  if (cellSize >= 16) return 13;
  return cellSize >= MIN_TICK_SPACING ? Math.min(12, Math.floor(cellSize)) : 12;
}

/** Labels every cell if the labels fit, and an evenly spaced subset otherwise. */
function getTickSpacing(cellSize, cellCount) {
  if (cellCount > MAX_LINEAR_TICK_COUNT) return { nticks: 16 };
  return { dtick: cellSize >= MIN_TICK_SPACING ? 1 : Math.ceil(SPARSE_TICK_SPACING / cellSize) };
}

/** Shortens the labels that would reach the axis title. `aliases` holds them in order, escaped for plotly. */
function truncateAliases(aliases, labels, fontSize, maxWidth) {
  const entries = Object.entries(aliases).map(([category, alias], index) => {
    const count = countFittingCharacters(labels[index].slice(0, MAX_LABEL_CHARACTERS), fontSize, maxWidth + 1);
    return [category, count === null ? alias : `${alias.match(ESCAPED_CHARACTER_PATTERN).slice(0, count).join("")}…`];
  });
  return Object.fromEntries(entries);
}

function createAxisLayout(baseAxis, { labels, fontSize, maxLabelWidth, cellSize, cellCount }) {
  return {
    ...baseAxis,
    labelalias: truncateAliases(baseAxis.labelalias, labels, fontSize, maxLabelWidth),
    automargin: false,
    fixedrange: true,
    ticks: "",
    ticklabelstandoff: 5,
    ticklabeloverflow: "allow",
    tickfont: { size: fontSize },
    ...getTickSpacing(cellSize, cellCount),
  };
}

function createTrace(baseTrace, cells, cellWidth, cellHeight) {
  const { rows, earlierColumn, laterColumn } = cells;
  const gap = Math.max(rows.length, rows[0].length) <= MAX_GAPPED_CELL_COUNT ? 2 : 0;
  const trace = {
    ...baseTrace,
    x: [earlierColumn, ...baseTrace.x, laterColumn].filter(Boolean),
    z: rows,
    zmin: cells.scaleMinimum,
    zmax: cells.scaleMaximum,
    colorscale: cells.getColorStops(getTheme()),
    showscale: false,
    xgap: gap,
    ygap: gap,
  };
  const digitCount = getDigitCount(cellWidth - (cells.scaleMinimum < 0 ? MINUS_SIGN_WIDTH : 0), cellHeight);
  if (digitCount > 0) {
    trace.text = rows.map((row) => Array.from(row, (value) => (Number.isNaN(value) ? "" : value.toFixed(digitCount))));
    trace.texttemplate = "%{text}";
    trace.textfont = { size: Math.max(10, Math.min(15, Math.floor(cellWidth / (digitCount + 1)))) };
  }
  return trace;
}

/** Computes the margins itself, because plotly's automargin costs a second render. */
export function createPlotlyFigure(spec, cells, width, height) {
  const { rows, rowLabels, keyLabels, earlierColumn, laterColumn } = cells;
  const columnCount = rows[0].length;
  const rowFontSize = getTickFontSize((height - 70) / rows.length);
  const rowLabelWidth = Math.min(measureMaxWidth(rowLabels, rowFontSize), width / 4);
  const margin = { l: AXIS_TITLE_SIZE + rowLabelWidth + 6, r: 3, t: 3 };
  const cellWidth = (width - margin.l - margin.r) / columnCount;
  const keyFontSize = Math.min(rowFontSize + 1, getTickFontSize(cellWidth));
  const keyLabelWidth = measureMaxWidth([earlierColumn, ...keyLabels, laterColumn].filter(Boolean), keyFontSize);
  const hasHorizontalKeyLabels = keyLabelWidth + 6 < cellWidth;
  const maxKeyLabelWidth = hasHorizontalKeyLabels ? cellWidth : Math.min(keyLabelWidth, Math.max(84, height / 4));
  margin.b = AXIS_TITLE_SIZE + (hasHorizontalKeyLabels ? keyFontSize + 6 : maxKeyLabelWidth + 4);
  const cellHeight = (height - margin.t - margin.b) / rows.length;

  const keyAxis = {
    labels: keyLabels,
    fontSize: keyFontSize,
    maxLabelWidth: maxKeyLabelWidth,
    cellSize: cellWidth,
    cellCount: columnCount,
  };
  const rowAxis = {
    labels: rowLabels,
    fontSize: rowFontSize,
    maxLabelWidth: rowLabelWidth,
    cellSize: cellHeight,
    cellCount: rows.length,
  };
  const layout = {
    xaxis: { ...createAxisLayout(spec.layout.xaxis, keyAxis), tickangle: hasHorizontalKeyLabels ? 0 : -90 },
    yaxis: createAxisLayout(spec.layout.yaxis, rowAxis),
    margin,
    hoverlabel: createHoverLabelStyle(),
  };
  return { data: [createTrace(spec.data[0], cells, cellWidth, cellHeight)], layout };
}
