// The search box of a long text. It marks the matching words, and Enter selects the next one.
import { t } from "../../i18n/index.js";
import { h, setAttribute, setText } from "../../utils/dom.js";
import { memoizeRender } from "../../utils/memoize.js";

const normalizeText = (text) => text.normalize("NFKC").toLowerCase().trim();

/** `view` is the result of `createAttentionView`. */
export function createWordSearch(store, view) {
  const input = h("input", {
    type: "search",
    placeholder: t("find"),
    "aria-label": t("find"),
    testid: "find",
    oninput: () => store.update({ find: input.value }),
    onkeydown: selectNextMatch,
  });
  const countLabel = h("span.secondary-text", { role: "status", testid: "find-count" });
  const element = h("div.field.word-search", input, countLabel);
  let matchPositions = [];
  input.value = store.state.find;

  function selectNextMatch(event) {
    if (event.key !== "Enter" || event.isComposing || matchPositions.length === 0) return;
    const { query } = view.getSnapshot();
    view.sentence.getQueryChips()[matchPositions.find((position) => position > query) ?? matchPositions[0]].click();
  }

  const markMatches = memoizeRender((axis, searchText) => {
    const chips = view.sentence.getQueryChips();
    for (const position of matchPositions) chips[position]?.removeAttribute("data-match");
    const isMatch = (position) =>
      position >= axis.first_position && normalizeText(axis.labels[position]).includes(searchText);
    matchPositions = searchText ? [...axis.labels.keys()].filter(isMatch) : [];
    for (const position of matchPositions) setAttribute(chips[position], "data-match", true);
    setText(countLabel, searchText && t("find.count", { count: matchPositions.length }));
  });

  element.render = ({ payloads, state }) => {
    element.hidden = view.sentence.dataset.mode !== "prose" && !state.find;
    markMatches(payloads.text.queries, normalizeText(state.find));
  };
  return element;
}
