// Small elements that the Model tab's pictures share.
import { createTokenLabel } from "../../components/tables.js";
import { getTheme, getTextColorOnWeight, getWeightColor } from "../../utils/colors.js";
import { h, setChildren } from "../../utils/dom.js";
import { formatInteger, formatPercent } from "../../utils/format.js";
import { createPreviewStrip, createShapeLabel } from "./strip.js";

/** Like `setChildren`, and moves the focus to the new element that has the focused one's `data-key`. */
export function replaceChildrenKeepingFocus(container, ...children) {
  const key = container.contains(document.activeElement) && document.activeElement.dataset.key;
  setChildren(container, children);
  if (key) container.querySelector(`[data-key="${key}"]`)?.focus({ preventScroll: true });
}

/** A button that selects `stage`. The stage panel handles its clicks and sets `aria-pressed`. */
export const createStageButton = (selector, stage, ...children) =>
  h(`button.${selector}`, { "data-stage": stage, "data-key": `${selector} ${stage}` }, children);

/** A stage's title above the start of its vector. Returns undefined if the model lacks `vector`. */
export const createVectorNode = (stage, title, vector, selector = "node") =>
  vector && createStageButton(selector, stage, h("span", title), createPreviewStrip(vector), createShapeLabel(vector));

export const createArrow = () => h("span.arrow", { "aria-hidden": true });

export const formatShape = (...sizes) => sizes.filter(Boolean).map(formatInteger).join(" × ");

/** A token that is tinted by its probability. */
export function createGuess([, label, probability], attributes = {}) {
  const title = `${label} ${formatPercent(probability)}`;
  const element = h(
    "span.guess",
    { title, ...attributes },
    createTokenLabel(label),
    h("small", formatPercent(probability)),
  );
  element.style.background = getWeightColor(Math.max(probability, 0.02), getTheme());
  element.style.color = getTextColorOnWeight(Math.max(probability, 0.02), getTheme());
  return element;
}
