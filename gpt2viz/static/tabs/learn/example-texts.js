// The lessons' built-in texts, from experiments/lesson_texts.py.
import { findModel, serverConfig } from "../../api/server-config.js";
import { selectTranslation, t } from "../../i18n/index.js";
import { getDefaultState } from "../../state/schema.js";
import { getTextChanges } from "../../state/transitions.js";
import { h } from "../../utils/dom.js";

/** An English model splits the page's default text into partial syllables, which is a hard start for a course. */
export function getStartingTextChanges(state) {
  const isUnsuitable =
    state.text === getDefaultState().text && state.append.length === 0 && !findModel(state.model).korean;
  return isUnsuitable ? getTextChanges(state, selectTranslation(serverConfig.lesson_texts.suggestions[0])) : {};
}

/** Buttons that replace the page's text. */
export function createSuggestions(store) {
  const buttons = serverConfig.lesson_texts.suggestions.map(selectTranslation).map((text) => {
    const onclick = () =>
      store.navigate({ ...getTextChanges(store.state, text), lesson_word: null, lesson_token: null });
    return h("button.example-text", { testid: "suggestion", onclick }, text);
  });
  return h("div.row.example-texts", { role: "group", "aria-label": t("examples") }, buttons);
}

/** Sets `textField` to its example in the page's language, unless the user has typed a text or selected in it. */
export function getExampleChanges(state, { textField, selectionFields }) {
  const examples = serverConfig.lesson_texts[textField];
  const hasSelection = selectionFields.some((field) => state[field] !== getDefaultState()[field]);
  return examples.includes(state[textField]) && !hasSelection ? { [textField]: selectTranslation(examples) } : {};
}
