// The model menu, and the form that adds a model to it on a private server.
import { postRequest, refreshServerConfig } from "../api/client.js";
import { runWithRetries } from "../api/coalescing-runner.js";
import { findModel, serverConfig } from "../api/server-config.js";
import { getModelTitle, getModelTitleWithSize, hasString, t } from "../i18n/index.js";
import { h, setChildren, setText } from "../utils/dom.js";
import { createErrorReporter } from "./error-reporter.js";

const ADD_MODEL_VALUE = ""; // No model has an empty name.

function createModelOption(model) {
  const purposeKey = `purpose.${model.name}`;
  const purpose = hasString(purposeKey) ? ` — ${t(purposeKey)}` : "";
  return h("option", { value: model.name }, getModelTitleWithSize(model) + purpose);
}

function createOptionGroups(models) {
  return [...Map.groupBy(models, (model) => model.group)].map(([group, groupModels]) =>
    h("optgroup", { label: t(`group.${group}`) }, groupModels.map(createModelOption)),
  );
}

/** Calls `onSelect(name)` once the model has loaded. `open(source)` displays the form, filled with `source`. */
export function createAddModelForm(onSelect) {
  const input = h("input", {
    type: "text",
    required: true,
    spellcheck: "false",
    testid: "model-source",
    placeholder: "EleutherAI/pythia-160m",
  });
  const message = h("p.message", { role: "status", testid: "model-message" });
  const closeForm = () => form.toggleAttribute("hidden", true);
  const form = h(
    "form.panel.add-model",
    { hidden: true, onsubmit: submitSource },
    h("label.stacked-field", t("add_model.label"), input),
    h(
      "div.row",
      h("button.primary", { type: "submit", testid: "add-model" }, t("add_model.submit")),
      h("button", { onclick: closeForm }, t("cancel")),
    ),
    message,
  );

  function submitSource(event) {
    event.preventDefault();
    const source = input.value;
    runWithRetries(async () => {
      if (form.hidden) return;
      const { name } = await postRequest("models", { source });
      await refreshServerConfig();
      closeForm();
      onSelect(name);
    }, createErrorReporter(message));
  }

  form.open = (source = input.value) => {
    form.hidden = false;
    input.value = source;
    input.focus();
  };
  return form;
}

/** The closed menu shows only the title. Its options are rebuilt when a model is added or finishes downloading. */
export function createModelSelect(store, onSelect, onAddModel) {
  const title = h("span", { "aria-hidden": true });
  const select = h("select", { testid: "model", "aria-label": t("model"), onchange: handleChange });
  let renderedTitles = "";

  function handleChange() {
    if (select.value !== ADD_MODEL_VALUE) {
      onSelect(select.value);
      return;
    }
    select.value = store.state.model;
    onAddModel();
  }

  store.subscribe((state) => {
    const models = serverConfig.models.filter((model) => model.is_in_menu || model.name === state.model);
    const titles = models.map(getModelTitleWithSize).join();
    if (titles !== renderedTitles) {
      const addOption = serverConfig.can_add_models && h("option", { value: ADD_MODEL_VALUE }, t("add_model"));
      setChildren(select, createOptionGroups(models), addOption);
      renderedTitles = titles;
    }
    select.value = state.model;
    setText(title, getModelTitle(findModel(state.model)));
  });
  return h("div.inline-select.card-button.model-select", title, select);
}
