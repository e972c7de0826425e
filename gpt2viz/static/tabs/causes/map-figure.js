// Builds a causal map's plotly figure, for the page and for a saved file. All lengths are in pixels.
import { loadPlotly } from "../../api/plotly-loader.js";
import { FIGURE_TEXT_COLOR, FIGURE_THEME } from "../../components/figure-file.js";
import { t } from "../../i18n/index.js";
import { getSignedColorStops } from "../../utils/signed-colors.js";
import { FONT_FAMILY, measureTextWidth } from "../../utils/text-metrics.js";
import { getScaleMaximum, MIN_REPORTED_VALUE } from "./cells.js";

const TICK_FONT_SIZE = 13;
const LARGE_FONT_SIZE = 16;
const LARGE_CELL = { width: 60, height: 44 };
const MAX_TICK_LABEL_WIDTH = 170;
const MIN_ANNOTATED_CELL = { width: 32, height: 14 };
const MIN_ANNOTATED_FRACTION = 0.04; // of the scale's maximum
const LEFT_MARGIN = 38;
const SAVED_CELL = { width: 54, height: 32 };
const SAVED_GRID_WIDTH = 760;
const COLORBAR_WIDTH = 80;

const MIN_CELL_WIDTH = 16;
export const getMinimumWidth = (columnCount) => LEFT_MARGIN + columnCount * MIN_CELL_WIDTH;

function createTrace(baseTrace, cells, cellWidth, cellHeight, theme) {
  const maximum = getScaleMaximum(cells);
  const hasNumbers = cellWidth >= MIN_ANNOTATED_CELL.width && cellHeight >= MIN_ANNOTATED_CELL.height;
  const threshold = Math.max(MIN_REPORTED_VALUE, maximum * MIN_ANNOTATED_FRACTION);
  const [weakTextColor, strongTextColor] = theme === "dark" ? ["#fff", "#000"] : ["#000", "#fff"];
  const isStrong = (value) => Math.abs(value) / maximum > (value < 0 && theme === "light" ? 0.88 : 0.6);
  return {
    ...baseTrace,
    y: cells.map(({ value }, index) => (value === null ? null : baseTrace.y[index])),
    hoverinfo: "skip",
    text: cells.map(({ value }) => (hasNumbers && Math.abs(value) >= threshold ? value.toFixed(2) : "")),
    constraintext: "none",
    insidetextfont: {
      size: Math.floor(Math.min(16, cellWidth / 3.3, cellHeight - 3)),
      color: cells.map(({ value }) => (isStrong(value) ? strongTextColor : weakTextColor)),
    },
    marker: {
      color: cells.map(({ value }) => value ?? 0),
      colorscale: getSignedColorStops(theme),
      cmin: -maximum,
      cmax: maximum,
      line: { width: 0 },
      cornerradius: 3,
    },
  };
}

/** The start token's own label is long enough to force every label to rotate. */
function renameStartToken({ has_bos: hasBos, has_position_columns: hasPositions }, label, column) {
  return hasBos && hasPositions && column === 0 ? t("causes.bos_column") : label;
}

function measureColumnLabels({ column_labels: labels, differing_positions: positions, ...description }, cellWidth) {
  const measureLabel = (label, column) =>
    measureTextWidth(renameStartToken(description, label, column), TICK_FONT_SIZE, positions.includes(column));
  const labelWidth = Math.max(...labels.map(measureLabel));
  const isRotated = labelWidth + 2 > cellWidth;
  return { isRotated, height: 10 + (isRotated ? Math.min(labelWidth, MAX_TICK_LABEL_WIDTH) : TICK_FONT_SIZE + 4) };
}

/** Computes the margins itself, so that the cell buttons can be positioned over the plot area. */
export function createMapFigure(description, cells, width, height, theme, rightMargin = 2) {
  const { frame, column_labels: labels, layer_count: layerCount, differing_positions: positions } = description;
  const { xaxis, yaxis } = structuredClone(frame.layout);
  const cellWidth = (width - LEFT_MARGIN - rightMargin) / labels.length;
  const columnLabels = measureColumnLabels(description, cellWidth);
  const margin = { l: LEFT_MARGIN, r: rightMargin, t: columnLabels.height, b: 2 };
  const cellHeight = (height - margin.t - margin.b) / layerCount;
  const isLarge = cellWidth >= LARGE_CELL.width && cellHeight >= LARGE_CELL.height;
  const fontSize = isLarge ? LARGE_FONT_SIZE : TICK_FONT_SIZE;
  const tickStyle = { ticklabelstandoff: 4, ticklabeloverflow: "allow", automargin: false };
  const layout = {
    ...frame.layout,
    margin,
    xaxis: {
      ...xaxis,
      ...tickStyle,
      side: "top",
      tickfont: { size: description.has_position_columns ? TICK_FONT_SIZE : fontSize },
      tickangle: columnLabels.isRotated ? -90 : 0,
      ticktext: xaxis.ticktext.map((label, column) =>
        positions.includes(column) ? `<b><u>${label}</u></b>` : renameStartToken(description, label, column),
      ),
    },
    yaxis: { ...yaxis, ...tickStyle, tickfont: { size: fontSize } },
  };
  return { data: [createTrace(frame.data[0], cells, cellWidth, cellHeight, theme)], layout };
}

/** Returns `{ content, width, height }` for `downloadFigure`. */
export async function createSavedMap(description, cells) {
  const { column_labels: labels, layer_count: layerCount } = description;
  const cellWidth = Math.max(MIN_CELL_WIDTH, Math.min(SAVED_CELL.width, SAVED_GRID_WIDTH / labels.length));
  const width = Math.max(SAVED_GRID_WIDTH, LEFT_MARGIN + labels.length * cellWidth + COLORBAR_WIDTH);
  const height = measureColumnLabels(description, cellWidth).height + Math.max(4, layerCount) * SAVED_CELL.height;
  const { data, layout } = createMapFigure(description, cells, width, height, FIGURE_THEME, COLORBAR_WIDTH);
  data[0].marker.colorbar = { thickness: 12, outlinewidth: 0, ypad: 8 };
  layout.font = { family: FONT_FAMILY, size: TICK_FONT_SIZE, color: FIGURE_TEXT_COLOR };
  const Plotly = await loadPlotly();
  const svgText = await Plotly.toImage({ data, layout }, { format: "svg", width, height, imageDataOnly: true });
  return { content: new DOMParser().parseFromString(svgText, "image/svg+xml").documentElement, width, height };
}
