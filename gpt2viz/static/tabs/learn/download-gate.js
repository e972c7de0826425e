import { findModel } from "../../api/server-config.js";
import { getModelTitle, getModelTitleWithSize, t } from "../../i18n/index.js";
import { h, setChildren } from "../../utils/dom.js";

/**
 * Displays `createContent()` if the server has downloaded `modelName`, and otherwise a button that does so.
 * If the server does not offer the model, displays the argument with which its host can add it.
 */
export function createDownloadGate(modelName, createContent) {
  const model = findModel(modelName);
  if (!model) {
    const explanation = t("lesson.model_missing", { model: getModelTitle({ name: modelName, title: modelName }) });
    return h("p.host-note", { testid: "model-missing" }, explanation, h("code", `gpt2viz --model … ${modelName}`));
  }
  if (model.is_ready) return h("div", createContent());
  const renderContent = () => setChildren(element, createContent());
  const button = h("button.primary", { testid: "fetch-model", onclick: renderContent }, getModelTitleWithSize(model));
  const element = h("div", h("p.host-note", t("lesson.model_download"), button));
  return element;
}
