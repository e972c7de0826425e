// The Compare tab's sense test: one word in two groups of sentences, with a verdict from a permutation test.
import { findModel } from "../../../api/server-config.js";
import { createRequestPanel } from "../../../components/request-panel.js";
import { selectTranslation, t } from "../../../i18n/index.js";
import { getModelChanges } from "../../../state/transitions.js";
import { h, setAttribute, setText } from "../../../utils/dom.js";
import { memoizeRender } from "../../../utils/memoize.js";
import { createModelPicker } from "../model-picker.js";
import {
  findPresetOfText,
  getPresetChanges,
  getSenseSentences,
  getWord,
  isPresetSelected,
  PRESETS,
  SENSE_FIELDS,
  SLOT_SOURCES,
  SLOTS,
} from "../presets.js";
import { createSenseCharts } from "./charts.js";
import { createSenseEditor, formatSenseName } from "./editor.js";
import { createVerdictPanel } from "./verdict.js";

function createPresetButton(store, preset) {
  const [first, second] = preset.senses.map(({ title }) => selectTranslation(title));
  const attributes = { testid: `preset-${preset.id}`, onclick: () => store.navigate(getPresetChanges(preset)) };
  const button = h("button.preset.card-button", attributes, t("senses.preset", { word: preset.word, first, second }));
  store.subscribe((state) => setAttribute(button, "aria-pressed", isPresetSelected(state, preset)));
  return button;
}

function createRequest(state) {
  const [firstTexts, secondTexts] = SENSE_FIELDS.map((_, senseIndex) => getSenseSentences(state, senseIndex));
  return { model: state.model, word: getWord(state), first_texts: firstTexts, second_texts: secondTexts };
}

/** Returns each sense's `{ name, entries, sentences, firstIndex }`. Compared sentences are numbered from 1. */
function createGroups(response, request) {
  let comparedCount = 0;
  return [request.first_texts, request.second_texts].map((texts, senseIndex) => {
    const firstIndex = comparedCount;
    const entries = response.sentences[senseIndex].map((sentence, index) => {
      if (typeof sentence === "string") return { text: texts[index], skipReason: sentence };
      comparedCount += 1;
      return { text: texts[index], sentence, number: comparedCount };
    });
    const sentences = entries.map((entry) => entry.sentence).filter(Boolean);
    return { name: formatSenseName(response.word, texts, senseIndex), entries, sentences, firstIndex };
  });
}

function formatNotes(response, request) {
  const notes = [
    t("senses.note.tokens"),
    response.is_causal && t("senses.note.causal"),
    response.has_initial_word && t("compare.first_word"),
    !response.test && t("senses.note.passage"),
    [...request.first_texts, ...request.second_texts].some(findPresetOfText) && t("senses.note.presets"),
  ];
  return notes.filter(Boolean).join(" ");
}

/** Opens the three-sentence view on the first sentences of `groups`. */
function getSentenceViewChanges(groups) {
  const fieldEntries = SLOTS.flatMap((slot) => {
    const [senseIndex, sentenceIndex] = SLOT_SOURCES[slot];
    const entry = groups[senseIndex].entries.filter(({ sentence }) => sentence)[sentenceIndex];
    return [
      [slot, entry?.text ?? ""],
      [`q${slot}`, entry?.sentence.position ?? null],
    ];
  });
  return Object.fromEntries(fieldEntries);
}

export function createSensesPage(store) {
  const picker = createModelPicker(store, {
    getModelName: (state) => state.model,
    onSelect: (model) => store.navigate(getModelChanges(model)),
    testid: "model",
    label: t("model"),
  });
  const wordInput = h("input", {
    type: "text",
    spellcheck: "false",
    testid: "sense-word",
    oninput: () => store.update({ word: wordInput.value }),
  });
  const verdictPanel = createVerdictPanel(store);
  const charts = createSenseCharts((layer) => store.update({ sense_layer: layer }));
  const resultPanel = createRequestPanel(
    "compare-senses",
    h("div.result.stack", verdictPanel, charts),
    handleResponse,
    handleError,
  );
  const editors = SENSE_FIELDS.map((_, senseIndex) => createSenseEditor(store, senseIndex));
  const notes = h("p.secondary-text", { testid: "sense-notes" });
  const openSentenceView = () => store.navigate(getSentenceViewChanges(result.groups));
  const attentionButton = h(
    "button.link",
    { testid: "open-sentences", onclick: openSentenceView },
    t("senses.attention"),
  );
  const footer = h("div.card-footer.page-footer", { hidden: true }, notes, attentionButton);
  const element = h("div.stack.sense-test", picker.form, resultPanel, h("div.card-columns", editors), footer);
  const renderCharts = memoizeRender(charts.render);
  let result = null; // `{ response, groups }`, or null after an error.

  function getLayer({ sense_layer: layer }) {
    return layer !== null && layer < result.response.gaps.length ? layer : result.response.default_layer;
  }

  function renderResult(state) {
    editors.forEach((editor, senseIndex) => editor.render(state, result?.groups[senseIndex].entries ?? []));
    footer.hidden = !result;
    if (result) renderCharts(result.response, result.groups, getLayer(state));
  }

  function handleResponse(response, request) {
    result = { response, groups: createGroups(response, request) };
    findModel(request.model).is_ready = true;
    verdictPanel.render(response, request);
    setText(notes, formatNotes(response, request));
    renderResult(store.state);
  }

  function handleError(error) {
    if (error.retryDelayMs) return;
    result = null;
    renderResult(store.state);
  }

  element.toolbar = h(
    "div.toolbar",
    picker.select,
    h("label.text-card.word-card", h("span.hint", t("senses.word")), wordInput),
    PRESETS.map((preset) => createPresetButton(store, preset)),
  );
  element.render = (state) => {
    // Assigning an unchanged value would end an IME composition.
    if (wordInput.value !== getWord(state)) wordInput.value = getWord(state);
    renderResult(state);
    resultPanel.setRequest(createRequest(state));
  };
  return element;
}
