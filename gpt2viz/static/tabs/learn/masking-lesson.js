// Lesson 3: causal attention in GPT-2 beside bidirectional attention in BERT, on the same sentence.
import { findModel, findModelWithFeature, MULTILINGUAL_BERT_MODEL, serverConfig } from "../../api/server-config.js";
import { createCompactView } from "../../components/compact-view.js";
import { createTextArea } from "../../components/controls.js";
import { getModelTitle, t } from "../../i18n/index.js";
import { h } from "../../utils/dom.js";
import { createDownloadGate } from "./download-gate.js";

const CAUSAL_FIELDS = { text: "sentence", layer: "causal_layer", head: "causal_head", query: "causal_query" };
const BERT_FIELDS = { text: "sentence", layer: "bert_layer", head: "bert_head", query: "bert_query" };
const BERT_FIRST_WORD_POSITION = 1; // Position 0 is [CLS].

export function createMaskingLesson(store) {
  const causalModel = findModelWithFeature(serverConfig.default_model, "lessons");
  const textInput = createTextArea(t("masking.sentence"), (sentence) => store.update({ sentence }), "masking-text");
  const usePageText = () => store.navigate({ sentence: store.state.text });
  const pageTextButton = h(
    "button.link",
    { testid: "use-page-text", onclick: usePageText },
    t("masking.use_page_text"),
  );
  const textPayloadsByViewId = {};

  function selectCausalWord(position) {
    store.update({ causal_query: position, bert_query: position + BERT_FIRST_WORD_POSITION });
  }

  /** [CLS] and [SEP] have no counterpart in the causal model, which keeps its selection. */
  function selectBertWord(position) {
    const isSpecial = textPayloadsByViewId.both.queries.end_offsets[position] === null;
    if (isSpecial) store.update({ bert_query: position });
    else selectCausalWord(position - BERT_FIRST_WORD_POSITION);
  }

  function createView(viewId, model, parentFields, onSelect) {
    function onRender({ payloads }) {
      textPayloadsByViewId[viewId] = payloads.text;
      findModel(model).is_ready = true;
    }

    return createCompactView(store, viewId, {
      parentFields,
      getOverrides: () => ({ model }),
      isActive: (state) => state.tab === "learn" && state.lesson === 3,
      controlNames: ["layer", "head"],
      onRender,
      onSelect,
    });
  }

  function createModelSection(title, viewId, model, parentFields, onSelect) {
    const gate = createDownloadGate(model, () => {
      const view = createView(viewId, model, parentFields, onSelect);
      view.querySelector(".results").prepend(h("h3", title)); // The layout separates them from the sentence picture.
      return view;
    });
    return h("div", h("h3", title), gate);
  }

  const causalTitle = t("masking.causal", { model: getModelTitle(causalModel) });
  const sections = [
    createModelSection(causalTitle, "causal", causalModel.name, CAUSAL_FIELDS, selectCausalWord),
    createModelSection(t("masking.bidirectional"), "both", MULTILINGUAL_BERT_MODEL, BERT_FIELDS, selectBertWord),
  ];
  const element = h(
    "div.stack",
    h("div.sentence-input", textInput, pageTextButton),
    h("div.model-comparison", sections),
  );
  element.render = (state) => textInput.setValue(state.sentence);
  element.getLink = (state) => {
    const [model, fields] = textPayloadsByViewId.both
      ? [MULTILINGUAL_BERT_MODEL, BERT_FIELDS]
      : [causalModel.name, CAUSAL_FIELDS];
    const entries = Object.entries(fields).map(([field, parentField]) => [field, state[parentField]]);
    return { changes: { ...Object.fromEntries(entries), model, level: "word", reverse: false } };
  };
  return element;
}
