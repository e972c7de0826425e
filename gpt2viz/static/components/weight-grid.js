// A small plotly heatmap on the weight color scale, with outlined cells. Its labels must not be user text.
import { getTextColorOnWeight, getTheme, getWeightColorStops, onThemeChange } from "../utils/colors.js";
import { range } from "../utils/range.js";
import { createHoverLabelStyle, createPlot } from "./plot.js";

const MARGIN = { l: 48, r: 4, t: 4, b: 44 };
const EMPTY_CELL_COLOR = "rgba(128, 138, 155, 0.12)";
const MIN_TICK_SPACING_PX = 11;
const MIN_NUMBERED_CELL = { width: 32, height: 16 };

function createAxisLayout(labels, title, cellSize) {
  const tickvals = range(0, labels.length).filter((index) => index % Math.ceil(MIN_TICK_SPACING_PX / cellSize) === 0);
  return {
    title: { text: title, standoff: 6, font: { size: 14 } },
    tickvals,
    ticktext: tickvals.map((index) => labels[index]),
    tickangle: 0,
    ticks: "",
    ticklabelstandoff: 3,
    showgrid: false,
    zeroline: false,
    fixedrange: true,
  };
}

function createOutline([row, column], color) {
  const bounds = { x0: column - 0.5, x1: column + 0.5, y0: row - 0.5, y1: row + 0.5 };
  return { type: "rect", ...bounds, line: { color, width: 2 } };
}

/** A heatmap's own text has too little contrast on this scale, so the numbers are a separate trace. */
function createNumberTrace({ rows, maximum }, fontSize) {
  const cells = rows.flatMap((values, y) => values.flatMap((value, x) => (value === null ? [] : [{ x, y, value }])));
  return {
    type: "scatter",
    mode: "text",
    x: cells.map(({ x }) => x),
    y: cells.map(({ y }) => y),
    text: cells.map(({ value }) => value.toFixed(maximum < 10 ? 2 : 1)),
    textfont: { size: fontSize, color: cells.map(({ value }) => getTextColorOnWeight(value / maximum, getTheme())) },
    hoverinfo: "skip",
  };
}

function createFigure(grid, width, height, outlineColor) {
  const { rows, maximum, rowLabels, columnLabels } = grid;
  const cellWidth = (width - MARGIN.l - MARGIN.r) / columnLabels.length;
  const cellHeight = (height - MARGIN.t - MARGIN.b) / rowLabels.length;
  const heatmap = {
    type: "heatmap",
    z: rows,
    zmin: 0,
    zmax: maximum,
    colorscale: getWeightColorStops(getTheme()),
    showscale: false,
    xgap: 1,
    ygap: 1,
    hoverongaps: false,
    hovertext: rows.map((values, row) => values.map((_, column) => grid.formatCell(row, column))),
    hoverinfo: "text",
  };
  const hasNumbers = cellWidth >= MIN_NUMBERED_CELL.width && cellHeight >= MIN_NUMBERED_CELL.height;
  return {
    data: hasNumbers ? [heatmap, createNumberTrace(grid, cellWidth >= 46 ? 15 : 12)] : [heatmap],
    layout: {
      xaxis: { ...createAxisLayout(columnLabels, grid.xTitle, cellWidth), range: [-0.6, columnLabels.length - 0.4] },
      yaxis: { ...createAxisLayout(rowLabels, grid.yTitle, cellHeight), range: [rowLabels.length - 0.4, -0.6] },
      shapes: grid.outlinedCells.map((cell) => createOutline(cell, outlineColor)),
      margin: { ...MARGIN },
      plot_bgcolor: EMPTY_CELL_COLOR,
      showlegend: false,
      hoverlabel: createHoverLabelStyle(),
    },
  };
}

/**
 * The element's `render(grid)` takes `rows` (null is an empty cell), the scale's `maximum`, `rowLabels`,
 * `columnLabels`, `xTitle`, `yTitle`, `outlinedCells` as [row, column] pairs, and `formatCell(row, column)` for the
 * hover text. A click on a cell calls the optional `onSelect(row, column)`.
 */
export function createWeightGrid(label, testid, onSelect) {
  const element = createPlot("weight-grid", label, testid);
  let renderedGrid = null;

  function selectClickedCell(event) {
    const { xaxis, yaxis } = element._fullLayout ?? {};
    if (!yaxis) return;
    const { left, top } = element.getBoundingClientRect();
    const row = Math.round(yaxis.p2l(event.clientY - top - yaxis._offset)) + 0; // The sum turns -0 into 0.
    const column = Math.round(xaxis.p2l(event.clientX - left - xaxis._offset)) + 0;
    if (renderedGrid.rows[row]?.[column] !== undefined) onSelect(row, column);
  }

  if (onSelect) element.addEventListener("click", selectClickedCell);
  onThemeChange(element, () => renderedGrid && element.render(renderedGrid));
  element.render = (grid) => {
    renderedGrid = grid;
    const outlineColor = getComputedStyle(document.body).getPropertyValue("--key-color");
    return element.setFigure((width, height) => createFigure(grid, width, height, outlineColor));
  };
  return element;
}
