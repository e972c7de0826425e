// The live page's inputs: the model, the text with its token count, and the examples.
import { findModel } from "../api/server-config.js";
import { t } from "../i18n/index.js";
import { getModelChanges, getTextChanges } from "../state/transitions.js";
import { h, setText } from "../utils/dom.js";
import { createTextArea } from "./controls.js";
import { createExampleMenu } from "./example-menu.js";
import { createAddModelForm, createModelSelect } from "./model-select.js";
import { createTerm } from "./terms.js";

/** A tab displays only the inputs that affect it. */
export function getUsedInputs({ tab, experiment }) {
  const isSelfContained = tab === "compare" || (tab === "tying" && ["own", "induction"].includes(experiment));
  return { usesModel: !isSelfContained, usesText: !isSelfContained && tab !== "causes" };
}

/** The text input also displays the generated tokens. An edit or a change of model makes them part of the text. */
export function createInputBar(store, examples) {
  const textInput = createTextArea(
    t("input.text"),
    (text) => store.update(getTextChanges(store.state, text)),
    "text",
    t("input.text"),
  );
  const targetInput = createTextArea(
    t("input.target"),
    (target) => store.update({ target }),
    "target",
    t("input.target"),
  );
  const tokenCount = createTerm("token", " ");
  const textCard = h(
    "div.text-card",
    h("div.text-inputs", textInput, targetInput),
    h("span.token-count", { testid: "count" }, tokenCount),
  );
  const exampleMenu = createExampleMenu(store, examples);
  const modelForm = createAddModelForm(selectAddedModel);
  const modelSelect = createModelSelect(store, selectModel, () => element.openModelForm());
  const inputRow = h("div.input-row", modelSelect, textCard, exampleMenu);
  const element = h("div.input-bar", inputRow, modelForm);
  let generatedText = "";
  let pendingLinkState = null;
  targetInput.hidden = true;
  tokenCount.hidden = true;

  function selectModel(model) {
    store.navigate({ ...getModelChanges(model), text: store.state.text + generatedText });
  }

  function selectAddedModel(model) {
    if (pendingLinkState) store.navigate({ ...getModelChanges(model), ...pendingLinkState, model });
    else selectModel(model);
  }

  store.subscribe((state) => {
    if (state.append.length === 0) generatedText = "";
    textInput.setValue(state.text + generatedText);
    targetInput.setValue(state.target);
    const { usesModel, usesText } = getUsedInputs(state);
    textCard.hidden = !usesText;
    exampleMenu.hidden = !usesText;
    inputRow.hidden = !usesModel && !usesText;
  });

  /** `outline` is the `OutlinePayload` for `state`, which may be older than the store's state. */
  element.renderOutline = ({ token_count: count, model, generated_text: nextGeneratedText }, state) => {
    targetInput.hidden = model.architecture !== "encoder-decoder";
    tokenCount.hidden = false;
    setText(tokenCount, t("token_count", { count, limit: model.context_length }));
    findModel(state.model).is_ready = true;
    if (state.append !== store.state.append || state.append.length === 0) return;
    generatedText = nextGeneratedText;
    textInput.setValue(state.text + generatedText);
  };
  element.clearTokenCount = () => {
    tokenCount.hidden = true;
    setText(tokenCount, "");
  };
  element.openModelForm = (source, linkState = null) => {
    pendingLinkState = linkState;
    modelForm.open(source);
  };
  return element;
}
