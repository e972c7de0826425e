// Opens a link's view, and recovers from settings that its model or text cannot display.
import { applyLinkLanguage, t } from "../i18n/index.js";
import { parseFragment } from "../state/link.js";
import { getModelChanges } from "../state/transitions.js";

const MAX_REPORTED_KEYS = 5;
const TEXT_ERROR_CODES = ["empty", "too_many_characters", "too_many_tokens", "broken_character", "unknown_character"];
const SERVER_ERROR_CODES = ["download", "load_failed", "not_offered", "login", "server"];
// The smallest change that resolves each error. Any other error resets every model-specific field.
const CHANGES_BY_ERROR_CODE = { rollout_ablated: { measure: "weight" }, only_first: { drop: false } };

export const formatInvalidKeys = (keys) =>
  t("link.invalid_keys", { keys: keys.slice(0, MAX_REPORTED_KEYS).join(", ") });

/** Applies the link's language. Returns its state fields, and a list of warnings. */
export function readLink(fragment) {
  const { state, invalidKeys, isTruncated } = parseFragment(fragment);
  applyLinkLanguage(state.lang ?? null);
  if (isTruncated) return { state, warnings: [t("link.truncated")] };
  return { state, warnings: invalidKeys.length > 0 ? [formatInvalidKeys(invalidKeys)] : [] };
}

/** Returns the attention tab's `onRender` and `handleError` callbacks, which act only until the first render. */
export function createLinkRecovery(store, statusMessage) {
  const { text: linkText, model: linkModel } = store.state;
  const handledCodes = new Set();
  let hasRendered = false;

  function onRender({ state, query }) {
    const isQueryInvalid = !hasRendered && state.query !== null && state.query !== query;
    if (isQueryInvalid) statusMessage.textContent ||= formatInvalidKeys(["query"]);
    hasRendered = true;
  }

  /** Returns true if it has changed the state to resolve `error`. */
  function handleError(error) {
    const { text, model, append } = store.state;
    const isTextError =
      TEXT_ERROR_CODES.includes(error.code) && !(error.code === "too_many_tokens" && append.length > 0);
    const isSettingError = !error.retryDelayMs && !isTextError && !SERVER_ERROR_CODES.includes(error.code);
    if (hasRendered || !isSettingError || handledCodes.has(error.code)) return false;
    handledCodes.add(error.code);
    const isLinkView = text === linkText && model === linkModel;
    queueMicrotask(() => {
      store.update(CHANGES_BY_ERROR_CODE[error.code] ?? getModelChanges(model));
      if (isLinkView) statusMessage.append(` ${t("link.incompatible")} ${error.message}`);
    });
    return true;
  }

  store.subscribe((state) => {
    const wasEdited = state.text !== linkText || state.model !== linkModel;
    if (wasEdited && statusMessage.hasChildNodes()) statusMessage.replaceChildren();
  });
  return { onRender, handleError };
}
