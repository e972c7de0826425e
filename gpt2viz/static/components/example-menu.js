import { findModel, GPT2_MODEL } from "../api/server-config.js";
import { selectTranslation, t } from "../i18n/index.js";
import { getModelChanges } from "../state/transitions.js";
import { createMenu, createMenuItem } from "./menu.js";

/** An example's layer, head and query are specific to GPT-2. A server without GPT-2 uses only the example's text. */
export function createExampleMenu(store, examples) {
  function openExample({ text, layer, head, query }) {
    const selection = findModel(GPT2_MODEL)
      ? { ...getModelChanges(GPT2_MODEL), layer, head, query }
      : { ...getModelChanges(store.state.model), query: null };
    menu.close();
    store.navigate({ ...selection, text, level: "word", reverse: false, pick: null });
  }

  const items = examples.map((example) =>
    createMenuItem(selectTranslation(example.title), example.text, {
      testid: "example",
      onclick: () => openExample(example),
    }),
  );
  const menu = createMenu(t("examples"), items, { testid: "examples", className: "card-button has-caret" });
  return menu;
}
