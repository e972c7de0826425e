// Renders plotly figures. Text color comes from CSS, so a theme change needs no redraw.
import { loadPlotly } from "../api/plotly-loader.js";
import { h } from "../utils/dom.js";
import { FONT_FAMILY } from "../utils/text-metrics.js";

const PLOTLY_CONFIG = { displayModeBar: false, showTips: false, showSendToCloud: false, typesetMath: false };

// Plotly mutates layout objects, so each figure gets new ones.
function createBaseLayout() {
  return {
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    dragmode: false,
    font: { family: FONT_FAMILY, size: 13, color: "#333" },
  };
}

export const createHoverLabelStyle = () => ({ bgcolor: "#fff", font: { color: "#222" } });

/**
 * Returns an element with `setFigure(createFigure, isResized)`. `createFigure(width, height)` returns
 * `{ data, layout }`, and is called again on every resize. The element dispatches "rendered" after each render.
 */
export function createPlot(className, label, testid) {
  const element = h(`div.plot.${className}`, { role: "img", "aria-label": label, testid });
  let createFigure = null;
  let size = {};

  async function renderFigure(isResized) {
    const Plotly = await loadPlotly();
    // The size is cached, because reading it forces a layout.
    if (!size.width || isResized) size = { width: element.clientWidth, height: element.clientHeight };
    if (!size.width || !createFigure) return;
    const { data, layout } = createFigure(size.width, size.height);
    await Plotly.react(element, data, { ...createBaseLayout(), ...layout, ...size }, PLOTLY_CONFIG);
    element.dispatchEvent(new Event("rendered"));
  }

  new ResizeObserver(() => {
    if (!createFigure) return;
    // If plotly.js cannot be loaded, the caller of `setFigure` reports it.
    if (element.clientWidth !== size.width || element.clientHeight !== size.height) renderFigure(true).catch(() => {});
  }).observe(element);

  element.setFigure = (figureFactory, isResized) => {
    createFigure = figureFactory;
    return renderFigure(isResized);
  };
  return element;
}
