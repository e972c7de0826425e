// Scores every head on a list of sentences. Each request scores a few more, until all are done or the user stops.
import { postRequest } from "../../api/client.js";
import { createCoalescingRunner, runWithRetries } from "../../api/coalescing-runner.js";
import { createSegmentedControl, createTextArea, createTranslatedOptions } from "../../components/controls.js";
import { createErrorReporter } from "../../components/error-reporter.js";
import { translateWithTerms } from "../../components/terms.js";
import { registerStrings, t } from "../../i18n/index.js";
import errorStrings from "../../i18n/strings/many-sentences-errors.js";
import strings from "../../i18n/strings/many-sentences.js";
import { getFieldChoices } from "../../state/schema.js";
import { h, setAttribute, setText } from "../../utils/dom.js";
import { downloadFile } from "../../utils/download.js";
import { loadStylesheet } from "../../utils/stylesheet.js";
import { createHeadScoreCards } from "./head-score-cards.js";
import sentenceSets from "./sentence-sets.json" with { type: "json" };

registerStrings({ ...strings, ...errorStrings });
await loadStylesheet("many-sentences");

const getSentences = (state) => state.sentences ?? sentenceSets[state.sentences_set].join("\n");
const isSameRequest = (left, right) => left?.model === right.model && left.sentences === right.sentences;

export function createSentencesPanel(store) {
  const setOptions = createTranslatedOptions("sentences.set", getFieldChoices("sentences_set"));
  const selectSet = (name) => store.navigate({ sentences: null, sentences_set: name });
  const setControl = createSegmentedControl(t("sentences.set"), setOptions, selectSet, "sentences-set");
  const input = createTextArea(t("sentences.input"), (sentences) => store.update({ sentences }), "sentences");
  const message = h("p.message", { role: "status", testid: "sentences-message" });
  const progress = h("progress", { "aria-label": t("sentences.progress") });
  const status = h("span.secondary-text", { testid: "sentences-status" });
  const stopButton = h("button.link", { testid: "sentences-stop", onclick: toggleStopped });
  const downloadButton = h("button.link", { testid: "sentences-csv", onclick: downloadTable }, t("sentences.csv"));
  const cards = createHeadScoreCards(store);
  const element = h(
    "div.many-sentences",
    { testid: "many-sentences" },
    h(
      "section.panel.sentence-input",
      h("div.card-header", h("h2", t("sentences.title")), setControl),
      h("p.hint", translateWithTerms("sentences.lead")),
      input,
      message,
      h("div.row.space-between", h("div.row", progress, status), stopButton, downloadButton),
    ),
    cards,
  );
  const reportError = createErrorReporter(message, cards);
  const runSweep = createCoalescingRunner(advanceSweep, onSettled);
  let latestRequest = null;
  let result = null; // The last response with its request, which may be older than `latestRequest`.
  let isStopped = false;
  let hasFailed = false;

  const getCurrentSweep = () => (isSameRequest(result?.request, latestRequest) ? result.sweep : null);
  const isComplete = (sweep) => Boolean(sweep) && sweep.scored_count === sweep.text_count;

  async function advanceSweep() {
    const request = latestRequest;
    if (isStopped || isComplete(getCurrentSweep()) || !element.checkVisibility()) return;
    const sweep = await postRequest("head-scores", { ...request, scored_count: getCurrentSweep()?.scored_count ?? 0 });
    result = { request, sweep };
    runSweep();
  }

  function onSettled(error) {
    hasFailed = Boolean(error) && !error.retryDelayMs;
    reportError(error);
    renderResult();
  }

  function toggleStopped() {
    isStopped = !isStopped;
    renderResult();
    runSweep();
  }

  function downloadTable() {
    const request = { ...result.request, scored_count: result.sweep.text_count };
    runWithRetries(async () => {
      const { csv } = await postRequest("head-scores-csv", request);
      downloadFile("head-scores.csv", new Blob([csv], { type: "text/csv" }));
    }, createErrorReporter(message));
  }

  function renderResult() {
    const sweep = getCurrentSweep();
    const isUnfinished = !isComplete(sweep) && !hasFailed;
    const isRunning = isUnfinished && !isStopped;
    element.ariaBusy = isRunning;
    progress.hidden = stopButton.hidden = !isUnfinished;
    downloadButton.hidden = !isComplete(sweep);
    setAttribute(progress, "value", sweep ? sweep.scored_count / sweep.text_count : 0);
    setText(stopButton, t(isStopped ? "sentences.resume" : "sentences.stop"));
    setText(status, sweep ? t(isComplete(sweep) ? "sentences.done" : "sentences.partial", sweep) : "");
    cards.classList.toggle("outdated", !sweep);
    cards.classList.toggle("unrendered", !result);
    if (result) cards.render(result.sweep, result.request.model, Boolean(sweep) && !isRunning);
  }

  element.render = (state) => {
    const request = { model: state.model, sentences: getSentences(state) };
    input.setValue(request.sentences);
    setControl.setValue(state.sentences === null ? state.sentences_set : null);
    if (!isSameRequest(latestRequest, request)) isStopped = hasFailed = false;
    latestRequest = request;
    renderResult();
    // The tab may not be in the document yet, and a hidden panel sends no request.
    if (!hasFailed) setTimeout(runSweep);
  };
  return element;
}
