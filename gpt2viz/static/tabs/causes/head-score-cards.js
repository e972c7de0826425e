// The results of "Many sentences": one score for every head, the top heads, and the selected head's examples.
import { createInlineSelect, createIndexSelect, createNumberOptions } from "../../components/controls.js";
import { createRequestPanel } from "../../components/request-panel.js";
import { createTable } from "../../components/tables.js";
import { translateWithTerms } from "../../components/terms.js";
import { createWeightGrid } from "../../components/weight-grid.js";
import { formatHeadName, t } from "../../i18n/index.js";
import { getModelChanges } from "../../state/transitions.js";
import { getTextColorOnWeight, getTheme, getWeightColor, onThemeChange } from "../../utils/colors.js";
import { h, setChildren } from "../../utils/dom.js";
import { formatFixed } from "../../utils/format.js";
import { range } from "../../utils/range.js";

const RANKED_HEAD_COUNT = 5;
const UNBOUNDED_SCORES = ["entropy", "distance"];

function formatSpread({ means, deviations }, index) {
  const mean = formatFixed(means[index], 2);
  return deviations[index] === null ? mean : `${mean} ± ${formatFixed(deviations[index], 2)}`;
}

/** A bar for the mean, with a whisker from one standard deviation below it to one above. */
function createSpreadBar(score, index, maximum) {
  const [mean, deviation] = [score.means[index] / maximum, score.deviations[index] / maximum];
  const [low, high] = [Math.max(0, mean - deviation), Math.min(1, mean + deviation)];
  const whisker = h("b.whisker", { style: `left:${100 * low}%;width:${100 * (high - low)}%` });
  const track = h("span.track", { "aria-hidden": true }, h("i", { style: `width:${100 * mean}%` }), whisker);
  return h("span.bar", track, h("span.number", formatSpread(score, index)));
}

function createExampleButton(example, onclick) {
  const theme = getTheme();
  const words = example.words.map((label, position) => {
    const weight = example.weights[position];
    const style = `background:${getWeightColor(weight, theme)};color:${getTextColorOnWeight(weight, theme)}`;
    return h(position === example.query_word ? "bdi.query" : "bdi", { style, title: formatFixed(weight) }, label);
  });
  const score = formatFixed(example.score, 2);
  const attributes = { testid: "sentences-example", title: t("sentences.open"), onclick };
  return h("button.head-example", attributes, h("span.example-words", words), h("span.number", score));
}

function createExampleList(store) {
  const list = h("div.result.stack");
  let renderList = () => {};

  function openExample({ text, query, kind }, { model, layer, head, score }) {
    const view = { tab: "attention", level: "token", reverse: false, sort: score, kind, pick: null };
    store.navigate({ ...getModelChanges(model), ...view, text, layer, head, query, anchor: query });
  }

  const element = createRequestPanel("head-examples", list, (examples, request) => {
    const createButton = (example) => createExampleButton(example, () => openExample(example, request));
    renderList = () => setChildren(list, examples.map(createButton));
    renderList();
  });
  onThemeChange(element, () => renderList());
  return element;
}

/** `render(sweep, model, isSettled)` takes a `SweepPayload`, and requests the examples only if `isSettled`. */
export function createHeadScoreCards(store) {
  const selectHead = (layer, head) => store.update({ sentences_layer: layer, sentences_head: head });
  const selectScore = (name) => store.update({ sentences_score: name, sentences_layer: null, sentences_head: null });
  const formatScoreTitle = (name) => t("sentences.score_title", { name });
  const scoreSelect = createInlineSelect(t("sentences.score"), selectScore, "sentences-score", formatScoreTitle);
  const description = h("p.hint");
  const map = createWeightGrid(t("sentences.map"), "sentences-map", selectHead);
  const summary = h("p.summary-line", { testid: "sentences-summary" });
  const ranking = h("div.stack");
  const layerSelect = createIndexSelect("layer", (layer) => selectHead(layer, selection.head), "sentences-layer");
  const headSelect = createIndexSelect("head", (head) => selectHead(selection.layer, head), "sentences-head");
  const selectedSpread = h("span.number", { testid: "sentences-spread" });
  const exampleList = createExampleList(store);
  const detailCards = h(
    "div.stack",
    h("section.panel", h("div.card-header", h("h2", t("sentences.ranking"))), ranking),
    h(
      "section.panel.head-examples",
      h("div.card-header", h("h2.row", layerSelect, headSelect), selectedSpread),
      h("p.secondary-text", t("sentences.examples")),
      exampleList,
    ),
  );
  const element = h(
    "div.head-score-cards",
    h("section.panel.score-map", h("div.card-header", h("h2", scoreSelect)), description, summary, map),
    detailCards,
  );
  let selection = null;
  let renderedInputs = [];

  function renderRanking(score, rankedIndexes, locateHead, isUnbounded) {
    const topIndexes = rankedIndexes.slice(0, RANKED_HEAD_COUNT);
    const upperBounds = topIndexes.map((index) => score.means[index] + score.deviations[index]);
    const maximum = (isUnbounded && Math.max(...upperBounds)) || 1;
    const focusedLabel = ranking.contains(document.activeElement) && document.activeElement.dataset.head;
    const rows = topIndexes.map((index) => {
      const [layer, head] = locateHead(index);
      const isSelected = layer === selection.layer && head === selection.head;
      const attributes = { "data-head": `${layer}.${head}`, "aria-pressed": isSelected };
      const button = h(
        "button",
        { ...attributes, onclick: () => selectHead(layer, head) },
        formatHeadName(layer, head),
      );
      return [button, createSpreadBar(score, index, maximum)];
    });
    const note = h("p.secondary-text", translateWithTerms("sentences.spread_note"));
    setChildren(ranking, createTable([], rows, "sentences-ranking"), note);
    if (focusedLabel) ranking.querySelector(`[data-head="${focusedLabel}"]`)?.focus();
  }

  element.render = (sweep, model, isSettled) => {
    const { sentences_score: name, sentences_layer: chosenLayer, sentences_head: chosenHead } = store.state;
    const inputs = [sweep, isSettled, name, chosenLayer, chosenHead];
    if (inputs.every((input, index) => input === renderedInputs[index])) return;
    renderedInputs = inputs;

    const score = sweep.scores[name];
    const [layers, heads] = [range(0, score.means.length / sweep.head_count), range(0, sweep.head_count)];
    const locateHead = (index) => [Math.floor(index / heads.length), index % heads.length];
    const getIndex = (layer, head) => layer * heads.length + head;
    const rankedIndexes = range(0, score.means.length).toSorted((a, b) => score.means[b] - score.means[a]);
    const isChosen = layers.includes(chosenLayer) && heads.includes(chosenHead);
    const [layer, head] = isChosen ? [chosenLayer, chosenHead] : locateHead(rankedIndexes[0]);
    const isUnbounded = UNBOUNDED_SCORES.includes(name);
    selection = { layer, head };

    scoreSelect.setValue(
      name,
      Object.keys(sweep.scores).map((option) => [option, t(`sort.${option}`)]),
    );
    description.textContent = t(`sort.description.${name}`);
    const summaryKey = score.text_count === sweep.scored_count ? "sentences.summary" : "sentences.summary_of_some";
    summary.textContent = t(score.text_count ? summaryKey : "sentences.undefined", {
      head: formatHeadName(...locateHead(rankedIndexes[0])),
      spread: formatSpread(score, rankedIndexes[0]),
      median: formatFixed(score.median, 2),
      count: score.text_count,
      total: sweep.scored_count,
    });
    map.hidden = detailCards.hidden = !score.text_count;
    if (!score.text_count) return;
    map.render({
      rows: layers.map((row) => score.means.slice(getIndex(row, 0), getIndex(row + 1, 0))),
      maximum: (isUnbounded && score.means[rankedIndexes[0]]) || 1,
      rowLabels: layers.map(String),
      columnLabels: heads.map(String),
      xTitle: t("head"),
      yTitle: t("layer"),
      outlinedCells: [[layer, head]],
      formatCell: (row, column) => `${formatHeadName(row, column)}: ${formatSpread(score, getIndex(row, column))}`,
    });
    renderRanking(score, rankedIndexes, locateHead, isUnbounded);
    layerSelect.setValue(layer, createNumberOptions(layers));
    headSelect.setValue(head, createNumberOptions(heads));
    selectedSpread.textContent = formatSpread(score, getIndex(layer, head));
    exampleList.classList.toggle("outdated", !isSettled);
    if (!isSettled) return;
    const texts = score.examples[getIndex(layer, head)].map((index) => sweep.example_texts[index]);
    exampleList.setRequest({ model, texts, score: name, layer, head });
  };
  return element;
}
