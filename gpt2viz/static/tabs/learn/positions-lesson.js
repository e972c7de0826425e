// Lesson 5: the effect of shuffling the words with and without position vectors, and the vectors themselves.
import { createSegmentedControl, createTranslatedOptions } from "../../components/controls.js";
import { createRequestPanel } from "../../components/request-panel.js";
import { createBar, createScrollContainer, createTable, createTokenLabel } from "../../components/tables.js";
import { createVectorStrip } from "../../components/vector-strip.js";
import { t } from "../../i18n/index.js";
import { getFieldChoices } from "../../state/schema.js";
import { h, setChildren } from "../../utils/dom.js";
import { formatFixed } from "../../utils/format.js";
import { createArcPicture } from "./arc-picture.js";

const PLOTTED_ENCODINGS = ["sinusoidal", "learned"];
const MIN_DISPLAYED_CHANGE = 0.0005; // Anything smaller is displayed as 0.000.

function createChangeTable({ words, changes }) {
  const encodings = Object.keys(changes);
  const maxChange = Math.max(MIN_DISPLAYED_CHANGE, ...Object.values(changes).flat());
  const rows = words.map((word, index) => [
    createTokenLabel(word),
    ...encodings.map((name) => createBar(changes[name][index] / maxChange, formatFixed(changes[name][index]))),
  ]);
  return createTable([t("lesson.word"), ...encodings.map((name) => t(`positions.${name}`))], rows, "position-changes");
}

function createPositionVectors() {
  const strips = PLOTTED_ENCODINGS.map((name) => createVectorStrip(t(`positions.${name}.title`), { rowHeight: 8 }));
  const columns = PLOTTED_ENCODINGS.map((name, index) =>
    h("div.stack", h("h3", t(`positions.${name}.title`)), strips[index]),
  );
  const legend = h("p.secondary-text");
  const content = h("div.result.stack.section-heading", h("div.two-columns", columns), legend);
  return createRequestPanel("position_vectors", content, (response) => {
    legend.textContent = t("positions.axes", response);
    return Promise.all(PLOTTED_ENCODINGS.map((name, index) => strips[index].render(response.strips[name])));
  });
}

export function createPositionsLesson(store) {
  const encodingOptions = createTranslatedOptions("positions", getFieldChoices("positions"));
  const selectEncoding = (positions) => store.update({ positions });
  const encodingControl = createSegmentedControl(t("positions"), encodingOptions, selectEncoding, "position-kind");
  const shuffleWords = () => store.update({ shuffle: store.state.shuffle + 1 });
  const shuffleButton = h("button", { testid: "shuffle", onclick: shuffleWords }, t("positions.shuffle"));
  const selectWord = (position) => store.update({ lesson_word: position });
  const originalPicture = createArcPicture("original-", selectWord);
  const shuffledPicture = createArcPicture("shuffled-", (index) => selectWord(latestResponse.order[index]));
  const summary = h("p.conclusion", { testid: "position-summary" });
  const tableContainer = createScrollContainer(t("positions.change"));
  const content = h(
    "div.result.stack",
    h("div.row", h("span", t("positions")), encodingControl, shuffleButton),
    h(
      "div.card-columns",
      h("div", h("h3", t("positions.original")), originalPicture),
      h("div", h("h3", t("positions.shuffled")), shuffledPicture),
    ),
    summary,
    h("h3.section-heading", t("positions.change")),
    tableContainer,
  );
  const panel = createRequestPanel("positions", content, renderResponse);
  const positionVectors = createPositionVectors();
  let latestResponse = null;

  function renderPictures() {
    if (!latestResponse) return;
    const { words, position, order, weights, changes } = latestResponse;
    const [originalWeights, shuffledWeights] = weights[store.state.positions];
    const reorder = (items) => order.map((index) => items[index]);
    const change = changes[store.state.positions][position];
    originalPicture.render(words, position, originalWeights);
    shuffledPicture.render(reorder(words), order.indexOf(position), reorder(shuffledWeights));
    summary.textContent = t(change < MIN_DISPLAYED_CHANGE ? "positions.same" : "positions.different", {
      word: words[position],
      change: formatFixed(change),
    });
  }

  function renderResponse(response) {
    latestResponse = response;
    setChildren(tableContainer, createChangeTable(response));
    renderPictures();
  }

  const element = h("div.stack.positions-lesson", panel, positionVectors);
  element.render = ({ text, positions, shuffle, lesson_word: position }, model) => {
    encodingControl.setValue(positions);
    renderPictures();
    panel.setRequest({ text, model, seed: shuffle, position });
    positionVectors.setRequest({ model });
  };
  element.getLink = () => ({ changes: { sort: "previous" }, targetTestId: "heads" });
  return element;
}
