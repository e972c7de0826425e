// Requests the payloads of the latest state, and marks the picture as busy or stale.
import { createCoalescingRunner } from "../../api/coalescing-runner.js";
import { createErrorReporter } from "../../components/error-reporter.js";
import { registerStrings, t } from "../../i18n/index.js";
import stageStrings from "../../i18n/strings/model-stages.js";
import modelStrings from "../../i18n/strings/model.js";
import { createSelectionTracker } from "../../state/selection-tracking.js";
import { resolveQuery } from "../../state/selection.js";
import { onThemeChange } from "../../utils/colors.js";
import { h, setAttribute } from "../../utils/dom.js";

registerStrings({ ...modelStrings, ...stageStrings });

// These options of the Attention tab have no control here.
const IGNORED_OPTIONS = { drop: false, measure: "weight" };

/**
 * Wraps `content` with a status message. The result's `load()` requests `getPayloadNames(state)` for the store's
 * state, and then calls `render({ state, payloads, query })`.
 */
export function createLoader(store, source, content, { getPayloadNames, render, testid }) {
  const message = h("p.message", { role: "status", testid: `${testid}-message` });
  const element = h("div.model-picture", { testid }, message, content);
  const tracker = createSelectionTracker(store);
  const reportError = createErrorReporter(message, content);
  let snapshot = null;
  content.hidden = true;
  content.classList.add("result");

  async function renderLatestState() {
    const state = { ...store.state, ...IGNORED_OPTIONS };
    const revisions = tracker.captureRevisions();
    element.ariaBusy = true;
    const payloads = await source.getPayloads(state, [...getPayloadNames(state), "text"]);
    // If the selected word has moved, the store's update loads its payloads.
    if (tracker.trackSelection(state, payloads.text, revisions).query !== state.query) return;
    snapshot = { state, payloads, query: resolveQuery(state.query, payloads.text) };
    content.hidden = false;
    render(snapshot);
    element.dataset.shownText = state.text;
    element.ariaBusy = false;
  }

  function onSettled(error) {
    if (error && !error.retryDelayMs) element.ariaBusy = false;
    reportError(error);
    setAttribute(element, "data-stale", error && snapshot && t("stale"));
  }

  onThemeChange(element, () => snapshot && render(snapshot));
  element.load = createCoalescingRunner(renderLatestState, onSettled);
  return element;
}
