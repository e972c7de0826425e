// Requests a sweep from the server one step at a time, with a progress bar that can stop and resume it.
import { postRequest } from "../../api/client.js";
import { createCoalescingRunner } from "../../api/coalescing-runner.js";
import { registerStrings, t } from "../../i18n/index.js";
import errorStrings from "../../i18n/strings/causes-errors.js";
import causesStrings from "../../i18n/strings/causes.js";
import { h, setAttribute, setText } from "../../utils/dom.js";

registerStrings({ ...causesStrings, ...errorStrings });

// Delays a sweep while the user is typing.
const DEBOUNCE_MS = 250;

function addStep(result, request, response) {
  const values = result ? [...result.values] : Array(response.cell_count).fill(null);
  response.cell_indices.forEach((cellIndex, index) => (values[cellIndex] = response.values[index]));
  const nextStep = (result?.nextStep ?? 0) + 1;
  return {
    request,
    description: result?.description ?? response.description,
    values,
    measuredCount: (result?.measuredCount ?? 0) + response.cell_indices.length,
    nextStep,
    isComplete: nextStep >= response.step_count,
  };
}

/**
 * Returns the progress bar. Its `setRequest(request)` starts a sweep on `route`, and null suspends it.
 *
 * @param onResult Receives `{ request, description, values, isComplete }` after each step. A cell that has not been
 *   measured is null. With null, the previous result is outdated.
 * @param onSettled Receives a RequestError or null after each attempt.
 */
export function createSweep(route, onResult, onSettled) {
  const bar = h("progress", { "aria-label": t("causes.progress_label") });
  bar.style.accentColor = "var(--accent-color)";
  const label = h("span.secondary-text.number");
  const button = h("button.link", { testid: `${route}-stop`, onclick: toggleStop });
  const element = h("div.row.sweep-progress", { testid: `${route}-progress`, hidden: true }, bar, label, button);
  const runStep = createCoalescingRunner(requestStep, settleStep);
  let request = null;
  let result = null;
  let isSuspended = false;
  let isStopped = false;
  let hasFailed = false;
  let timerId = null;

  const isPending = () => !(isSuspended || hasFailed || result?.isComplete);

  function renderProgress() {
    element.hidden = !isPending();
    setAttribute(element, "aria-busy", isPending() && !isStopped);
    const counts = result && { done: result.measuredCount, count: result.values.length };
    setAttribute(bar, "value", counts ? counts.done / counts.count : 0);
    setText(label, counts ? t("causes.progress", counts) : "");
    setText(button, t(isStopped ? "causes.resume" : "causes.stop"));
  }

  function toggleStop() {
    isStopped = !isStopped;
    renderProgress();
    runStep();
  }

  async function requestStep() {
    if (!isPending() || isStopped || timerId !== null) return;
    const sentRequest = request;
    try {
      const response = await postRequest(route, { ...sentRequest, step: result?.nextStep ?? 0 });
      if (sentRequest !== request) return;
      result = addStep(result, request, response);
    } catch (error) {
      if (sentRequest === request) throw error;
      return;
    }
    await onResult(result);
    runStep();
  }

  function settleStep(error) {
    if (error && !error.retryDelayMs) hasFailed = true;
    // An attempt that sent nothing must not clear the message of the previous one.
    if (error || (!hasFailed && (result || isStopped))) onSettled(error);
    renderProgress();
  }

  function startSweep() {
    timerId = null;
    runStep();
  }

  element.setRequest = (nextRequest) => {
    const wasSuspended = isSuspended;
    isSuspended = nextRequest === null;
    if (nextRequest && JSON.stringify(nextRequest) !== JSON.stringify(request)) {
      clearTimeout(timerId);
      timerId = setTimeout(startSweep, request ? DEBOUNCE_MS : 0);
      request = nextRequest;
      result = null;
      isStopped = false;
      hasFailed = false;
      onResult(null);
    } else if (wasSuspended && !isSuspended) runStep();
    renderProgress();
  };
  return element;
}
