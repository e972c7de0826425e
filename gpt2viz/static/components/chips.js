// The text as a row of buttons, one for each word or token.
import { t } from "../i18n/index.js";
import { h, setAttribute } from "../utils/dom.js";
import { memoizeRender } from "../utils/memoize.js";
import { enableArrowKeyNavigation } from "./navigation.js";

function setChipSelected(chip, isSelected) {
  setAttribute(chip, "aria-pressed", isSelected);
  chip.tabIndex = isSelected ? 0 : -1;
}

/** Calls `onSelect(position)` when a chip is clicked. The `chips` property lists the buttons by position. */
export function createChips(onSelect, testid) {
  const element = h("div.chips", { role: "toolbar", "aria-label": t("chips.label") });
  const chips = [];
  const renderKeys = []; // Each chip's variant and label, so that a keystroke updates only the changed chips.
  let selectedChip = null;
  element.addEventListener("click", (event) => {
    if (chips.includes(event.target)) onSelect(chips.indexOf(event.target));
  });
  enableArrowKeyNavigation(element, () => chips.filter((chip) => !chip.disabled));

  const renderLabels = memoizeRender((axis) => {
    const {
      labels,
      first_position: firstPosition = 0,
      first_generated_position: firstGeneratedPosition = Infinity,
    } = axis;

    function getVariant(position) {
      if (position < firstPosition) return "dropped";
      if (axis.end_offsets?.[position] === null) return "special";
      if (position >= firstGeneratedPosition) return "generated";
      return "";
    }

    while (chips.length > labels.length) chips.pop().remove();
    renderKeys.length = chips.length;
    labels.forEach((label, position) => {
      const variant = getVariant(position);
      const renderKey = `${variant} ${label}`;
      if (renderKeys[position] === renderKey) return;
      renderKeys[position] = renderKey;
      chips[position] ??= element.appendChild(
        h("button", { testid, tabindex: -1, "aria-pressed": false, dir: "auto" }),
      );
      const chip = chips[position];
      chip.textContent = label;
      chip.className = `chip ${variant}`;
      chip.disabled = variant === "dropped";
      setAttribute(chip, "title", variant ? t(`chip.${variant}`) : null);
    });
  });

  element.render = (axis, selectedPosition) => {
    renderLabels(axis);
    if (selectedChip && selectedChip === chips[selectedPosition]) return;
    if (selectedChip) setChipSelected(selectedChip, false);
    selectedChip = chips[selectedPosition];
    if (selectedChip) setChipSelected(selectedChip, true);
    else if (chips.length > 0) chips[0].tabIndex = 0;
  };
  element.chips = chips;
  return element;
}
