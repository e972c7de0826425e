// One sentence of the three-sentence view: its text input and attention view.
import { findModel } from "../../../api/server-config.js";
import { createCompactView } from "../../../components/compact-view.js";
import { createTextArea } from "../../../components/controls.js";
import { t } from "../../../i18n/index.js";
import { h } from "../../../utils/dom.js";
import { findPresetOfText, getSlotSentence, isSentenceViewOpen } from "../presets.js";

/** Returns whether `snapshot` has the model and the sentence that `state` selects for `slot`. */
export function isSnapshotCurrent(snapshot, state, slot) {
  return snapshot?.state.text === getSlotSentence(state, slot) && snapshot.state.model === state.model;
}

const isEncoderDecoder = (modelName) => findModel(modelName).group === "encoder-decoder" || modelName === "dates";

/** Calls `onRender(slot, snapshot)` after rendering the current sentence with its word selected. */
export function createSentencePanel(store, slot, onRender) {
  const queryField = `q${slot}`;
  const title = t(`sentence.${slot}`);

  function handleRender(snapshot) {
    if (!isSentenceViewOpen(store.state) || !isSnapshotCurrent(snapshot, store.state, slot)) return;
    // A preset's word is looked up by label, because its position depends on the model.
    const preset = findPresetOfText(snapshot.state.text);
    const presetPosition = snapshot.payloads.text.queries.labels.findIndex(
      (label) => preset && label.includes(preset.word),
    );
    if (store.state[queryField] === null && presetPosition >= 0) store.update({ [queryField]: presetPosition });
    else onRender(slot, snapshot);
  }

  const textInput = createTextArea(title, (text) => store.update({ [slot]: text }), `${slot}-text`);
  const view = createCompactView(store, slot, {
    parentFields: { model: "model", layer: "layer", head: "head", query: queryField },
    getOverrides: (state) => ({
      text: getSlotSentence(state, slot),
      kind: isEncoderDecoder(state.model) ? "encoder" : null,
    }),
    isActive: (state) => state.tab === "compare" && state.compare === "senses" && isSentenceViewOpen(state),
    sentenceOnly: slot === "c",
    onRender: handleRender,
  });
  const note = slot === "c" && h("span.secondary-text", t("sentence.c.note"));
  const element = h("section.panel", h("div.card-header", h("h2", title), note), textInput, view);
  let excludedText = null;

  function renderText(state) {
    const text = getSlotSentence(state, slot);
    textInput.setValue(text === excludedText ? "" : text);
    view.hidden = text === excludedText || (slot === "c" && !text.trim());
  }

  /** Displays an excluded sentence as empty, until it is edited or included again. */
  element.setExcluded = (isExcluded) => {
    excludedText = isExcluded ? getSlotSentence(store.state, slot) : null;
    renderText(store.state);
  };
  store.subscribe(renderText);
  return element;
}
