// A causal map: a plotly figure under one transparent button for each cell, with a legend.
import { createPlot } from "../../components/plot.js";
import { t } from "../../i18n/index.js";
import { getTheme, onThemeChange } from "../../utils/colors.js";
import { h, setAttribute, setChildren, setText } from "../../utils/dom.js";
import { formatSigned } from "../../utils/format.js";
import { memoizeRender } from "../../utils/memoize.js";
import { getSignedColors } from "../../utils/signed-colors.js";
import { getScaleMaximum } from "./cells.js";
import { createMapFigure, getMinimumWidth } from "./map-figure.js";

const formatCell = ({ name, value }) => `${name}: ${value === null ? t("causes.unmeasured") : formatSigned(value, 3)}`;

/** Calls `onOpen(cell)` on a click. `mode` is "ablation" or "patching". */
export function createMap(mode, onOpen) {
  const plot = createPlot("causal-plot", t(`causes.mode.${mode}`), `${mode}-plot`);
  const grid = h("div.map-cells", { role: "toolbar", "aria-label": t("causes.cells"), onkeydown: moveFocus });
  const frame = h("div.map-frame", plot, grid);
  const gradient = h("i.scale-gradient");
  const [negativeLabel, positiveLabel] = [h("span.number"), h("span.number")];
  const readout = h("span.map-readout.number", { testid: `${mode}-readout`, "aria-hidden": true });
  const legend = h(
    "div.map-legend.secondary-text",
    h("span.legend-item", negativeLabel, gradient, positiveLabel),
    readout,
  );
  const element = h("div.causal-map", { testid: `${mode}-map` }, h("div.map-scroller", frame), legend);
  let description = null;
  let cells = [];

  function showReadout(index) {
    const cell = cells[index];
    const action = cell && t(cell.component === "head" ? "causes.open_head" : "causes.open_block");
    setChildren(readout, cell ? [h("b", formatCell(cell)), ` · ${action}`] : t("causes.click_hint"));
  }

  function focusCell(index) {
    grid.querySelector("[tabindex='0']").tabIndex = -1;
    grid.children[index].tabIndex = 0;
    showReadout(index);
  }

  function moveFocus(event) {
    const columnCount = description.column_labels.length;
    const offset = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columnCount, ArrowDown: columnCount }[event.key];
    if (!offset || event.altKey || event.metaKey) return;
    event.preventDefault();
    grid.children[[...grid.children].indexOf(event.target) + offset]?.focus();
  }

  const renderButtons = memoizeRender(({ frame: spec, layer_count: layerCount }) => {
    const [start, stop] = spec.layout.xaxis.range;
    const toPercent = (length, total) => `${(100 * length) / total}%`;
    const buttons = cells.map((cell, index) => {
      const button = h("button", {
        "data-cell": cell.id,
        tabindex: index === 0 ? 0 : -1,
        onclick: () => onOpen(cells[index]),
        onfocus: () => focusCell(index),
        onpointerenter: () => showReadout(index),
      });
      Object.assign(button.style, {
        left: toPercent(spec.data[0].x[index] - 0.5 - start, stop - start),
        width: toPercent(1, stop - start),
        top: toPercent(cell.layer, layerCount),
        height: toPercent(1, layerCount),
      });
      return button;
    });
    setChildren(grid, buttons);
    showReadout(null);
  });

  function renderFigure() {
    const maximum = getScaleMaximum(cells);
    gradient.style.background = `linear-gradient(to right, ${getSignedColors(getTheme())})`;
    setText(negativeLabel, `${t(`causes.negative.${mode}`)} ${formatSigned(-maximum)}`);
    setText(positiveLabel, `${formatSigned(maximum)} ${t(`causes.positive.${mode}`)}`);
    return plot.setFigure((width, height) => {
      const figure = createMapFigure(description, cells, width, height, getTheme());
      const { l: left, r: right, t: top, b: bottom } = figure.layout.margin;
      grid.style.inset = `${top}px ${right}px ${bottom}px ${left}px`;
      return figure;
    }, true);
  }

  grid.addEventListener("pointerleave", () => showReadout(null));
  onThemeChange(element, () => description && renderFigure());

  element.render = (nextDescription, nextCells) => {
    description = nextDescription;
    cells = nextCells;
    frame.style.minWidth = `${getMinimumWidth(description.column_labels.length)}px`;
    frame.style.setProperty("--layer-count", description.layer_count);
    renderButtons(description);
    cells.forEach((cell, index) => {
      setAttribute(grid.children[index], "aria-label", formatCell(cell));
      setAttribute(grid.children[index], "data-pending", cell.value === null);
    });
    return renderFigure();
  };
  /** Outlines the cell with `id`, or none if it is null. */
  element.highlightCell = (id) => {
    for (const button of grid.children) button.classList.toggle("highlighted", button.dataset.cell === id);
  };
  return element;
}
