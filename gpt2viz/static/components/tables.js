// Tables and their cell contents.
import { h, setText } from "../utils/dom.js";
import { formatPercent } from "../utils/format.js";

// Keeps the bars of a nearly uniform distribution short.
const MIN_FULL_BAR_PROBABILITY = 0.15;

/** A bar filled to `initialFraction` of its width, beside `initialText`. `setValue(fraction, text)` updates both. */
export function createBar(initialFraction, initialText) {
  const fillElement = h("i");
  const valueLabel = h("span.number");
  const element = h("span.bar", h("span.track", { "aria-hidden": true }, fillElement), valueLabel);
  element.setValue = (fraction, text) => {
    fillElement.style.width = `${Math.min(1, Math.max(0, fraction)) * 100}%`;
    setText(valueLabel, text);
    return element;
  };
  return element.setValue(initialFraction, initialText);
}

export const createTokenLabel = (label) => h("bdi.token", label);

function createRow(cells) {
  const cellElements = cells.map((cell) => h("td", cell));
  return h("tr", cellElements);
}

export function createTable(headings, rows, testid) {
  const headerCells = headings.map((heading) => (heading ? h("th", { scope: "col" }, heading) : h("td")));
  const header = headerCells.length > 0 && h("thead", h("tr", headerCells));
  return h("table", { testid }, header, h("tbody", rows.map(createRow)));
}

/** `predictions` are [tokenIds, label, probability] rows. If `onSelect` is set, each label is a button.
 * The bars are relative to the first row. */
export function createPredictionTable(predictions, { testid, onSelect, tooltip }) {
  function createTokenCell(tokenIds, label) {
    if (!onSelect) return createTokenLabel(label);
    return h(
      "button.prediction-button",
      { title: tooltip, onclick: () => onSelect(tokenIds) },
      createTokenLabel(label),
    );
  }

  const rows = predictions.map(([tokenIds, label, probability]) => [
    createTokenCell(tokenIds, label),
    createBar(probability / Math.max(predictions[0][2], MIN_FULL_BAR_PROBABILITY), formatPercent(probability)),
  ]);
  const table = createTable([], rows, testid);
  table.className = "prediction-table";
  return table;
}

/** A focusable container, so that an overflowing table can be scrolled by keyboard. */
export function createScrollContainer(label, ...children) {
  return h("div.scroll-container", { tabindex: 0, role: "group", "aria-label": label }, children);
}
