// The plotly figures of the sense test. `groups` lists each sense's `{ name, sentences, firstIndex }`.
import { createHoverLabelStyle } from "../../../components/plot.js";
import { t } from "../../../i18n/index.js";
import { findMaxValue } from "../../../state/selection.js";
import { getHeadColor, getWeightColor } from "../../../utils/colors.js";
import { range } from "../../../utils/range.js";
import { getSignedColorStops } from "../../../utils/signed-colors.js";

const GRID_COLOR = "rgba(128, 138, 155, 0.25)";
const GUIDE_COLOR = "rgb(128, 138, 155)";
const SENSE_SYMBOLS = ["circle", "square"];
const MIN_MAP_RADIUS = 0.25;
const MIN_COSINE_LIMIT = 0.2;
const MIN_ANNOTATED_CELL_WIDTH = 40;
const MIN_TICK_SPACING = 15;

const getSenseColor = (senseIndex, theme) => getHeadColor(2 + senseIndex, theme);

function createLegendLayout() {
  return { orientation: "h", x: 0, y: 1, yanchor: "bottom", itemclick: false, itemdoubleclick: false };
}

/** Returns the rows of one layer of a (layer, row, column) tensor. */
function getLayerRows({ shape: [, rowCount, columnCount], values }, layer) {
  return range(0, rowCount).map((row) => {
    const start = (layer * rowCount + row) * columnCount;
    return Array.from(values.subarray(start, start + columnCount));
  });
}

export function createMapFigure(response, groups, layer, theme) {
  const points = getLayerRows(response.points, layer);
  const data = groups.map(({ name, sentences, firstIndex }, senseIndex) => {
    const indexes = range(firstIndex, firstIndex + sentences.length);
    return {
      type: "scatter",
      mode: "markers+text",
      name,
      x: indexes.map((index) => points[index][0]),
      y: indexes.map((index) => points[index][1]),
      text: indexes.map((index) => String(index + 1)),
      hovertext: sentences.map((sentence) => sentence.hover_text),
      hoverinfo: "text",
      cliponaxis: false,
      textfont: { color: getWeightColor(0, theme), size: 13, weight: 700 },
      marker: {
        symbol: SENSE_SYMBOLS[senseIndex],
        size: senseIndex === 0 ? 24 : 22,
        color: getSenseColor(senseIndex, theme),
        line: { color: getWeightColor(0, theme), width: 1 },
      },
    };
  });
  const createAxis = (dimension) => {
    const coordinates = points.map((point) => point[dimension]);
    return {
      range: [Math.min(-MIN_MAP_RADIUS, ...coordinates) - 0.1, Math.max(MIN_MAP_RADIUS, ...coordinates) + 0.1],
      showticklabels: false,
      dtick: 0.25,
      gridcolor: GRID_COLOR,
      zeroline: false,
      fixedrange: true,
    };
  };
  const layout = {
    xaxis: createAxis(0),
    yaxis: { ...createAxis(1), scaleanchor: "x" },
    legend: { ...createLegendLayout(), itemsizing: "constant" },
    hoverlabel: createHoverLabelStyle(),
    margin: { l: 2, r: 2, t: 28, b: 4 },
  };
  return { data, layout };
}

/** Returns the cosine that gets the full color. A sentence's cosine with itself is left out. */
export function getCosineLimit(response, layer) {
  const rows = getLayerRows(response.cosines, layer);
  return Math.max(MIN_COSINE_LIMIT, findMaxValue(rows.map((cosines, row) => cosines.slice(0, row).map(Math.abs))));
}

export function createSimilarityFigure(response, groups, layer, theme, width, height) {
  const rows = getLayerRows(response.cosines, layer).map((cosines, row) => cosines.with(row, null));
  const numbers = range(1, rows.length + 1);
  const limit = getCosineLimit(response, layer);
  const trace = {
    type: "heatmap",
    x: numbers,
    y: numbers,
    z: rows,
    zmin: -limit,
    zmax: limit,
    colorscale: getSignedColorStops(theme),
    showscale: false,
    xgap: 1,
    ygap: 1,
    hoverongaps: false,
    hovertemplate: "%{y} ↔ %{x}: %{z:.3f}<extra></extra>",
  };
  if (width / rows.length >= MIN_ANNOTATED_CELL_WIDTH) {
    trace.text = rows.map((cosines) => cosines.map((cosine) => cosine?.toFixed(2) ?? ""));
    trace.texttemplate = "%{text}";
    trace.textfont = { size: 13 };
  }
  const shapes = groups.map(({ sentences, firstIndex }, senseIndex) => {
    const [start, stop] = [firstIndex + 0.5, firstIndex + sentences.length + 0.5];
    const line = { color: getSenseColor(senseIndex, theme), width: 3 };
    return { type: "rect", x0: start, x1: stop, y0: start, y1: stop, line };
  });
  const axis = {
    tick0: 1,
    dtick: Math.ceil((MIN_TICK_SPACING * rows.length) / (height - 30)),
    tickangle: 0,
    ticks: "",
    showgrid: false,
    zeroline: false,
    fixedrange: true,
  };
  const layout = {
    xaxis: { ...axis, range: [0.4, rows.length + 0.6] },
    yaxis: { ...axis, range: [rows.length + 0.6, 0.4] },
    shapes,
    hoverlabel: createHoverLabelStyle(),
    margin: { l: 24, r: 2, t: 4, b: 22 },
  };
  return { data: [trace], layout };
}

export function createGapFigure({ gaps, test }, layer, theme) {
  const layers = range(0, gaps.length);
  const color = getHeadColor(0, theme);
  const gapTrace = {
    type: "scatter",
    mode: "lines+markers",
    name: t("senses.gap"),
    x: layers,
    y: gaps,
    line: { color, width: 3 },
    marker: { color, size: layers.map((index) => (index === layer ? 14 : 7)), opacity: 1, line: { width: 0 } },
    hovertemplate: "%{y:.3f}",
  };
  const thresholdTrace = test && {
    type: "scatter",
    mode: "lines",
    name: t("senses.required_gap"),
    x: layers,
    y: layers.map(() => test.required_gap),
    line: { color: getHeadColor(1, theme), dash: "dash", width: 2 },
    hovertemplate: "%{y:.3f}",
  };
  const selectionBox = { x0: layer - 0.4, x1: layer + 0.4, y0: 0, y1: 1, yref: "paper" };
  const axis = { gridcolor: GRID_COLOR, zerolinecolor: GUIDE_COLOR, fixedrange: true };
  const layout = {
    xaxis: {
      ...axis,
      title: { text: t("compare.layer_axis"), standoff: 6, font: { size: 13 } },
      dtick: Math.ceil(gaps.length / 13),
      tickangle: 0,
      zeroline: false,
      showgrid: false,
    },
    yaxis: { ...axis, rangemode: "tozero" },
    shapes: [{ type: "rect", layer: "below", ...selectionBox, fillcolor: GRID_COLOR, line: { width: 0 } }],
    showlegend: true,
    legend: createLegendLayout(),
    hovermode: "x unified",
    hoverlabel: createHoverLabelStyle(),
    margin: { l: 44, r: 4, t: 28, b: 44 },
  };
  return { data: [gapTrace, thresholdTrace].filter(Boolean), layout };
}
