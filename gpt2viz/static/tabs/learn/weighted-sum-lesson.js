// Lesson 1: attention as a weighted sum of value vectors, with weights that the user sets.
import { createRequestPanel } from "../../components/request-panel.js";
import { createBar, createTable, createTokenLabel } from "../../components/tables.js";
import { translateWithTerms } from "../../components/terms.js";
import { createVectorStrip } from "../../components/vector-strip.js";
import { formatHeadName, t } from "../../i18n/index.js";
import { h, setChildren } from "../../utils/dom.js";
import { formatFixed, formatVectorPrefix } from "../../utils/format.js";
import { memoizeRender } from "../../utils/memoize.js";
import { createArcPicture } from "./arc-picture.js";

const EXAMPLE_HEAD = { layer: 0, head: 11 }; // The server clamps it for a smaller model.
const SLIDER_ATTRIBUTES = { type: "range", min: 0, max: 1, step: 0.05, testid: "amount" };

const renderWeight = (cell, weight) => setChildren(cell, createBar(weight, formatFixed(weight)));

export function createWeightedSumLesson(store) {
  const picture = createArcPicture("mix-");
  const pictureTitle = h("h3");
  const tableContainer = h("div.stack");
  const valuesStrip = createVectorStrip(t("weighted_sum.values"), { labelWidth: 84, rowHeight: 20 });
  const outputStrip = createVectorStrip(t("weighted_sum.output"), { labelWidth: 84, rowHeight: 20 });
  const outputPrefix = h("p.secondary-text.vector", { testid: "sum-output" });
  const content = h(
    "div.result.stack.weighted-sum",
    h("div", pictureTitle, picture),
    h(
      "div.card-columns",
      tableContainer,
      h(
        "div.stack",
        h("h3", t("weighted_sum.values")),
        valuesStrip,
        h("h3", t("weighted_sum.output")),
        outputStrip,
        outputPrefix,
        h("p.secondary-text", t("lesson.strip_legend")),
      ),
    ),
  );
  const panel = createRequestPanel("weighted_sum", content, renderResponse);
  let rows = [];
  let displayedHead = {};

  function submitAmounts() {
    store.update({ amounts: rows.map((row) => row.slider.valueAsNumber) });
  }

  function renderSliders() {
    rows.forEach((row, index) => {
      row.slider.value = store.state.amounts[index] ?? 0;
    });
  }

  function createRow(word) {
    return {
      label: createTokenLabel(word),
      slider: h("input", { ...SLIDER_ATTRIBUTES, "aria-label": word, oninput: submitAmounts }),
      userWeight: h("span", { testid: "own-weight" }),
      headWeight: h("span", { testid: "real-weight" }),
    };
  }

  // Memoized, so that a response does not replace a slider during a drag.
  const rebuildTable = memoizeRender((wordsJson, layer, head) => {
    const headName = formatHeadName(layer, head);
    const words = JSON.parse(wordsJson);
    rows = words.map(createRow);
    const headings = [
      t("lesson.word"),
      t("weighted_sum.slider"),
      t("weighted_sum.user_weights"),
      t("weighted_sum.head", { head: headName }),
    ];
    const cells = rows.map((row) => [row.label, row.slider, row.userWeight, row.headWeight]);
    pictureTitle.textContent = t("weighted_sum.title", { word: words.at(-1) });
    const headNote = translateWithTerms("weighted_sum.head_name", { name: headName, layer, head });
    setChildren(tableContainer, createTable(headings, cells), h("p.secondary-text", headNote));
  });

  function renderResponse(response) {
    rebuildTable(JSON.stringify(response.words), response.layer, response.head);
    renderSliders();
    rows.forEach((row, index) => {
      renderWeight(row.userWeight, response.user_weights[index]);
      renderWeight(row.headWeight, response.head_weights[index]);
    });
    picture.render(response.words, response.words.length - 1, response.user_weights);
    outputPrefix.textContent = formatVectorPrefix(response.output_preview);
    displayedHead = { layer: response.layer, head: response.head };
    return Promise.all([valuesStrip.render(response.values), outputStrip.render(response.output)]);
  }

  panel.render = ({ text, amounts }, model) => {
    renderSliders();
    panel.setRequest({ text, model, slider_values: amounts, ...EXAMPLE_HEAD });
  };
  panel.getLink = () => ({ changes: { ...displayedHead, level: "word", query: null, reverse: false } });
  return panel;
}
