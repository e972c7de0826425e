import { t } from "../i18n/index.js";
import { getTheme, onThemeChange } from "../utils/colors.js";
import { createHoverLabelStyle, createPlot } from "./plot.js";

const GRID_COLOR = "rgba(128, 138, 155, 0.25)";
// By each of `SERIES_COLORS` in plotting/charts.py: the same color of the dark theme.
const DARK_SERIES_COLORS = { "#2b52d4": "#8fb0ff", "#b84a00": "#ffa95c", "#007a58": "#4fd6a8" };

function applyTheme(trace) {
  const themedTrace = { ...trace };
  for (const part of ["line", "marker"]) {
    const darkColor = DARK_SERIES_COLORS[trace[part]?.color];
    if (darkColor && getTheme() === "dark") themedTrace[part] = { ...trace[part], color: darkColor };
  }
  return themedTrace;
}

function createAxisLayout(baseAxis, title) {
  return {
    ...baseAxis,
    title: { text: title, standoff: 8 },
    automargin: true,
    gridcolor: GRID_COLOR,
    zerolinecolor: GRID_COLOR,
  };
}

/** A line or bar chart. `render` labels each trace with the translation of `<seriesKeyPrefix>.<trace name>`. */
export function createChart(label, testid) {
  const element = createPlot("chart", label, testid);
  let renderFigure = () => {};
  onThemeChange(element, () => renderFigure());
  element.render = ({ data, layout }, { xTitle, yTitle, seriesKeyPrefix }) => {
    const createFigure = () => ({
      data: data.map((trace) => ({ ...applyTheme(trace), name: t(`${seriesKeyPrefix}.${trace.name}`) })),
      layout: {
        ...layout,
        xaxis: createAxisLayout(layout.xaxis, xTitle),
        yaxis: createAxisLayout(layout.yaxis, yTitle),
        legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom" },
        hoverlabel: createHoverLabelStyle(),
        margin: { l: 50, r: 10, t: 30, b: 40 },
      },
    });
    renderFigure = () => element.setFigure(createFigure);
    return renderFigure();
  };
  return element;
}
