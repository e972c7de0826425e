// Technical terms that explain themselves on hover, focus or tap.
import { fillPlaceholders, getTemplate, t } from "../i18n/index.js";
import { h } from "../utils/dom.js";

const VIEWPORT_MARGIN_PX = 8;
const TERM_PATTERN = /\[\[(\w+)\|(.+?)\]\]/;

export function createTerm(name, label) {
  const tooltip = h("span.tooltip", { role: "tooltip", hidden: true }, t(`term_definition.${name}`));
  const button = h("button.term", { "data-term": name, "aria-description": tooltip.textContent }, label);

  function showTooltip() {
    if (!button.isConnected) return;
    button.after(tooltip);
    tooltip.hidden = false;
    const anchor = button.getBoundingClientRect();
    const { width, height } = tooltip.getBoundingClientRect();
    const fitsBelow = anchor.bottom + height + VIEWPORT_MARGIN_PX < innerHeight;
    tooltip.style.left = `${Math.max(VIEWPORT_MARGIN_PX, Math.min(anchor.left, innerWidth - width - VIEWPORT_MARGIN_PX))}px`;
    tooltip.style.top = `${fitsBelow ? anchor.bottom + 4 : anchor.top - height - 4}px`;
    addEventListener("scroll", hideTooltip, { once: true, capture: true });
  }

  const hideTooltip = () => tooltip.remove();
  for (const eventName of ["mouseenter", "focus", "click"]) button.addEventListener(eventName, showTooltip);
  for (const eventName of ["mouseleave", "blur"]) button.addEventListener(eventName, hideTooltip);
  button.addEventListener("keydown", (event) => {
    if (event.key === "Escape") hideTooltip();
  });
  return button;
}

/** Like `t`, but returns nodes, in which each `[[name|label]]` of the template is a term. */
export function translateWithTerms(key, values = {}) {
  const segments = getTemplate(key).split(TERM_PATTERN); // text, name, label, text, ...
  return segments.map((segment, index) => {
    if (index % 3 === 0) return fillPlaceholders(segment, values);
    return index % 3 === 1 && createTerm(segment, segments[index + 1]);
  });
}
