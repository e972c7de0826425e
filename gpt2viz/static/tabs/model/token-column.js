// The rows of the overview: each word or token with its ids and the start of its input vector.
import { enableArrowKeyNavigation } from "../../components/navigation.js";
import { createTokenLabel } from "../../components/tables.js";
import { t } from "../../i18n/index.js";
import { h } from "../../utils/dom.js";
import { replaceChildrenKeepingFocus } from "./elements.js";
import { createStrip } from "./strip.js";

/** Returns `{ stack, position }` for each displayed row. `positions` lists them by stack name. */
export const listRows = (stacks, positions) =>
  stacks.flatMap((stack) => positions[stack.name].map((position) => ({ stack, position })));

function createRow({ stack, position }, previousRow, isSelected, onSelect) {
  const ids = stack.ids[position];
  const firstToken = stack.ids.slice(0, position).reduce((count, wordIds) => count + wordIds.length, 0);
  const embeddings = stack.embeddings?.slice(firstToken, firstToken + ids.length);
  const isAfterGap = previousRow?.stack === stack ? position > previousRow.position + 1 : position > 0;
  const attributes = {
    testid: "model-row",
    "data-key": `${stack.name} ${position}`,
    "data-after-gap": isAfterGap && "",
    "aria-pressed": isSelected,
    tabindex: isSelected ? 0 : -1,
    title: `${stack.labels[position]} · ${t("row.ids", { position, ids: ids.join(", ") })}`,
    onclick: () => onSelect(stack, position),
  };
  return h(
    "button.token-row",
    attributes,
    createTokenLabel(stack.labels[position]),
    h("small.ids", ids.length === 1 ? String(ids[0]) : t("row.token_count", { count: ids.length })),
    embeddings ? createStrip(embeddings, stack.color_limit) : h("span.no-vector"),
  );
}

/** Calls `onSelect(stack, position)`. Has `render(rows, selectedIndex)`. */
export function createTokenColumn(onSelect) {
  const element = h("div.token-column", {
    role: "toolbar",
    "aria-orientation": "vertical",
    "aria-label": t("chips.label"),
  });
  enableArrowKeyNavigation(element, () => [...element.children]);
  element.render = (rows, selectedIndex) => {
    const buttons = rows.map((row, index) => createRow(row, rows[index - 1], index === selectedIndex, onSelect));
    replaceChildrenKeepingFocus(element, buttons);
  };
  return element;
}
