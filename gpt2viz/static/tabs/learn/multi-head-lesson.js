// Lesson 4: two heads of layer 0 that attend differently, and the effect of ablation around the output projection.
import { createCheckbox, createInlineSelect } from "../../components/controls.js";
import { createRequestPanel } from "../../components/request-panel.js";
import { translateWithTerms } from "../../components/terms.js";
import { formatHeadName, t } from "../../i18n/index.js";
import { findTopIndexes } from "../../state/selection.js";
import { h, setChildren } from "../../utils/dom.js";
import { formatFixed } from "../../utils/format.js";
import { memoizeRender } from "../../utils/memoize.js";
import { range } from "../../utils/range.js";
import { createSvgElement } from "../../utils/svg.js";
import { createArcPicture } from "./arc-picture.js";

const CHANGE_NAMES = ["heads", "projected"]; // In the order of the response's `changes`.

/** One of the two compared heads. */
function createHeadPicture(slot, onSelectHead, onSelectWord) {
  const select = createInlineSelect(t("head"), onSelectHead, `compared-head-${slot}`, (label) => label);
  const summary = h("span.hint", { testid: `head-summary-${slot}` });
  const picture = createArcPicture(`head-${slot}-`, onSelectWord);
  const element = h("div", h("div.row.picture-heading", select, summary), picture);
  element.render = ({ words, position, weights }, head) => {
    const [topIndex] = findTopIndexes(weights[head], 1);
    const options = range(0, weights.length).map((index) => [index, formatHeadName(0, index)]);
    select.setValue(head, options);
    summary.textContent = t(topIndex === position ? "multi_head.summary.itself" : "multi_head.summary", {
      word: words[position],
      target: words[topIndex],
      weight: formatFixed(weights[head][topIndex]),
    });
    picture.render(words, position, weights[head]);
  };
  return element;
}

/** One bar for each dimension, whose height is the size of its change relative to the largest. */
function createChangeBars(name, changes) {
  const sizes = Array.from(changes, Math.abs);
  const maxSize = Math.max(...sizes);
  const path = sizes.map((size, index) => (size > 0 ? `M${index + 0.5} 1v${-0.04 - (0.96 * size) / maxSize}` : ""));
  const title = translateWithTerms(`multi_head.${name}`, {
    changed: sizes.filter(Boolean).length,
    width: sizes.length,
  });
  const attributes = { viewBox: `0 0 ${sizes.length} 1`, preserveAspectRatio: "none", "aria-hidden": true };
  return [
    h(
      "div.change-bars",
      { "data-stage": name },
      createSvgElement("svg", attributes, createSvgElement("path", { d: path.join("") })),
    ),
    h("p", { testid: `changed-${name}` }, title),
  ];
}

export function createMultiHeadLesson(store) {
  const selectWord = (position) => store.update({ lesson_word: position });
  const headPictures = [0, 1].map((slot) =>
    createHeadPicture(slot, (head) => store.update({ lesson_heads: getComparedHeads().with(slot, head) }), selectWord),
  );
  const checkboxRow = h("div.head-switches", { role: "group", "aria-label": t("multi_head.enabled") });
  const changeContainer = h("div.head-changes");
  const content = h(
    "div.result.stack",
    headPictures,
    h("h3.section-heading", t("multi_head.enabled")),
    checkboxRow,
    changeContainer,
    h("p.secondary-text", t("multi_head.legend")),
  );
  const panel = createRequestPanel("many_heads", content, renderResponse, handleError);
  let checkboxes = [];
  let latestResponse = null;

  /** A link can name a head that the model lacks. */
  function handleError(error) {
    if (error.code === "no_head") store.update({ off: [0] });
  }

  function getComparedHeads() {
    const { contrasting_heads: defaultHeads, weights } = latestResponse;
    const heads = store.state.lesson_heads;
    return heads.length === 2 && heads.every((head) => head < weights.length) ? heads : defaultHeads;
  }

  function setHeadEnabled(head, isEnabled) {
    const otherHeads = store.state.off.filter((ablatedHead) => ablatedHead !== head);
    store.update({ off: isEnabled ? otherHeads : [...otherHeads, head] });
  }

  const rebuildCheckboxes = memoizeRender((headCount) => {
    checkboxes = range(0, headCount).map((head) =>
      createCheckbox(`H${head}`, (isEnabled) => setHeadEnabled(head, isEnabled), `many-${head}`),
    );
    setChildren(checkboxRow, checkboxes);
    content.style.setProperty("--head-count", headCount);
  });

  function renderSelection() {
    if (!latestResponse) return;
    checkboxes.forEach((checkbox, head) => checkbox.setValue(!store.state.off.includes(head)));
    getComparedHeads().forEach((head, slot) => headPictures[slot].render(latestResponse, head));
  }

  function renderResponse(response) {
    latestResponse = response;
    rebuildCheckboxes(response.weights.length);
    setChildren(
      changeContainer,
      CHANGE_NAMES.map((name, index) => createChangeBars(name, response.changes[index])),
    );
    renderSelection();
  }

  panel.render = ({ text, off, lesson_word: position }, model) => {
    renderSelection();
    panel.setRequest({ text, model, ablated_heads: off, position });
  };
  panel.getLink = ({ off }) => ({ changes: { ablate: off.map((head) => [0, head]) }, targetTestId: "predictions" });
  return panel;
}
