// Token-by-token generation. Each token is rendered before the next one is requested.
import { createCoalescingRunner } from "../../api/coalescing-runner.js";
import { createErrorReporter } from "../../components/error-reporter.js";
import { t } from "../../i18n/index.js";
import { getPayloadKey } from "../../state/schema.js";
import { h } from "../../utils/dom.js";

const TOKENS_PER_CLICK = 20;

const getKey = (state) => getPayloadKey(state, "next_token");

/**
 * Returns the Continue/Stop button, its message and its operations. `onRender(snapshot)` must be called on every
 * render. `onStop` is called when generation ends.
 */
export function createGenerationController(store, source, onStop) {
  const button = h("button.link", { testid: "continue", onclick: toggleGeneration }, t("generation.start"));
  const message = h("p.message", { role: "status", testid: "generation-message" });
  const reportError = createErrorReporter(message);
  const runGeneration = createCoalescingRunner(generateNextToken, onSettled);
  let snapshot = null;
  let remainingTokenCount = 0;
  let expectedKey = null; // Any other key results from user input, which stops generation.

  const isGenerating = () => remainingTokenCount > 0;

  function appendTokens(tokenIds) {
    store.update({ append: [...store.state.append, ...tokenIds], query: null, anchor: null });
  }

  function stopGeneration() {
    if (!isGenerating()) return;
    remainingTokenCount = 0;
    button.textContent = t("generation.start");
    onStop();
  }

  function toggleGeneration() {
    if (isGenerating()) return stopGeneration();
    remainingTokenCount = TOKENS_PER_CLICK;
    expectedKey = getKey(store.state);
    button.textContent = t("stop");
    return runGeneration();
  }

  function onSettled(error) {
    reportError(error);
    if (error && !error.retryDelayMs) stopGeneration();
  }

  async function generateNextToken() {
    const { state, payloads } = snapshot;
    if (!isGenerating() || getKey(store.state) !== expectedKey) return stopGeneration();
    if (getKey(state) !== expectedKey) return; // The pending render resumes generation.
    if (payloads.text.token_count >= payloads.text.model.context_length) return stopGeneration();
    const { next_token: nextToken } = await source.getPayloads(state, ["next_token"]);
    if (!isGenerating() || getKey(store.state) !== expectedKey) return stopGeneration();
    appendTokens([nextToken.id]);
    expectedKey = getKey(store.state);
    if (remainingTokenCount === 1 || nextToken.is_end_token) stopGeneration();
    else remainingTokenCount -= 1;
  }

  function onRender(nextSnapshot) {
    snapshot = nextSnapshot;
    if (isGenerating()) runGeneration();
  }

  return { button, message, appendTokens, isGenerating, stopGeneration, onRender };
}
