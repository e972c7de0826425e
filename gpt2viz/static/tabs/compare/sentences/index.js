// The three-sentence view: a word in A and B, and in a baseline C with A's sense. Too few for a verdict.
import { createHeadSelectors } from "../../../components/attention-view.js";
import { t } from "../../../i18n/index.js";
import { getModelChanges } from "../../../state/transitions.js";
import { h } from "../../../utils/dom.js";
import { createModelPicker } from "../model-picker.js";
import {
  findPresetOfText,
  getClosedSentenceViewChanges,
  getSenseSentences,
  getSlotSentence,
  getWord,
  SENSE_FIELDS,
  SLOT_SOURCES,
  SLOTS,
} from "../presets.js";
import { createSentencePanel, isSnapshotCurrent } from "./sentence-panel.js";
import { createSimilarityPanel } from "./similarity-panel.js";

const EDGE_PUNCTUATION_PATTERN = /^\p{P}+|\p{P}+$/gu;

const getSelectedLabel = ({ payloads, query }) => payloads.text.queries.labels[query];

/** Returns the longest prefix that all `labels` share, which omits Korean particles, or else the first label. */
function findCommonWord(labels) {
  const [firstWord, ...otherWords] = labels.map((label) => label.replace(EDGE_PUNCTUATION_PATTERN, "").toLowerCase());
  const characters = [...firstWord];
  const length = characters.findIndex((character, index) => otherWords.some((word) => [...word][index] !== character));
  return length > 0 ? characters.slice(0, length).join("") : firstWord;
}

export function createSentencesPage(store) {
  const snapshotsBySlot = {};
  const picker = createModelPicker(store, {
    getModelName: (state) => state.model,
    onSelect: (model) => store.navigate(getModelChanges(model)),
    testid: "model",
    label: t("model"),
  });
  const headSelectors = createHeadSelectors(store, {}, "compare-");
  const headControls = h("div.row.head-controls", { hidden: true }, headSelectors.layer, headSelectors.head);
  const similarityPanel = createSimilarityPanel();
  const [firstPanel, secondPanel, baselinePanel] = SLOTS.map((slot) =>
    createSentencePanel(store, slot, onSentenceRender),
  );

  /** A preset's baseline is valid only while the word selected in A is the preset's. */
  function isBaselineForOtherWord(state) {
    const preset = findPresetOfText(getSlotSentence(state, "c"));
    return Boolean(preset && snapshotsBySlot.a) && !getSelectedLabel(snapshotsBySlot.a).includes(preset.word);
  }

  const getComparedSlots = (state) =>
    getSlotSentence(state, "c").trim() && !isBaselineForOtherWord(state) ? SLOTS : ["a", "b"];

  /** Requests the similarity once every compared sentence is rendered. */
  function updateSimilarity(state) {
    const slots = getComparedSlots(state);
    const isReady = slots.every((slot) => isSnapshotCurrent(snapshotsBySlot[slot], state, slot));
    baselinePanel.setExcluded(isBaselineForOtherWord(state));
    similarityPanel.classList.toggle("outdated", !isReady);
    if (!isReady) return;
    const words = slots.map((slot) => [getSlotSentence(state, slot), snapshotsBySlot[slot].query]);
    similarityPanel.setRequest({ model: state.model, words });
  }

  function onSentenceRender(slot, snapshot) {
    snapshotsBySlot[slot] = snapshot;
    headSelectors.render(snapshot.state, snapshot.payloads.text);
    headControls.hidden = false;
    updateSimilarity(store.state);
  }

  /** Returns the changes that put the compared sentences into the sense test, after its own if the word is the same. */
  function getSenseChanges(state) {
    const slots = getComparedSlots(state);
    const getSentence = (slot) => getSlotSentence(state, slot).trim().replaceAll("\n", " ");
    const labels = slots.filter((slot) => snapshotsBySlot[slot]).map((slot) => getSelectedLabel(snapshotsBySlot[slot]));
    const isSameWord = labels.every((label) => label.toLowerCase().includes(getWord(state).trim().toLowerCase()));
    const word = isSameWord ? getWord(state) : findCommonWord(labels);
    const fieldEntries = SENSE_FIELDS.map((field, senseIndex) => {
      const previousSentences = isSameWord ? getSenseSentences(state, senseIndex) : [];
      const addedSentences = slots
        .filter((slot) => SLOT_SOURCES[slot][0] === senseIndex)
        .map(getSentence)
        .filter((sentence) => !previousSentences.includes(sentence));
      return [field, addedSentences.length > 0 ? [...previousSentences, ...addedSentences].join("\n") : state[field]];
    });
    return { word, ...Object.fromEntries(fieldEntries) };
  }

  const openSenseTest = () => store.navigate({ ...getSenseChanges(store.state), ...getClosedSentenceViewChanges() });
  const element = h(
    "div.stack",
    picker.form,
    h(
      "section.panel.verdict-panel",
      h(
        "div",
        h("p.verdict", { testid: "verdict" }, t("compare.sentences.no_verdict")),
        h("p", t("compare.sentences.lead")),
      ),
      h("button.primary", { testid: "open-sense-test", onclick: openSenseTest }, t("compare.sentences.open_test")),
    ),
    h("section.panel", h("h2", t("compare.similarity")), similarityPanel),
    h("div.card-header.summary-row", h("h2", t("compare.sentences.attention")), headControls),
    h("div.card-columns", firstPanel, secondPanel),
    baselinePanel,
  );
  element.toolbar = h("div.toolbar", picker.select);
  element.render = updateSimilarity;
  return element;
}
