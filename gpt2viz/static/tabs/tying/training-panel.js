// Trains a tied and an untied model on the user's corpus, and polls for their loss curves.
import { refreshServerConfig, sendRequest } from "../../api/client.js";
import { createCoalescingRunner, runWithRetries } from "../../api/coalescing-runner.js";
import { RequestError } from "../../api/request-error.js";
import { serverConfig } from "../../api/server-config.js";
import { createChart } from "../../components/chart.js";
import { createErrorReporter } from "../../components/error-reporter.js";
import { t } from "../../i18n/index.js";
import { h, setChildren } from "../../utils/dom.js";
import { readSessionValue, writeSessionValue } from "../../utils/session-storage.js";
import { getLossChartLabels } from "./comparison.js";

const POLL_INTERVAL_MS = 500;
const CORPUS_STORAGE_KEY = "corpus";
const BYTES_PER_MEGABYTE = 2 ** 20;

const postTrainingAction = (action, body) => sendRequest(`train/${action}`, { method: "POST", body });

function formatStatus(status) {
  if (status.state === "idle") return "";
  return t(status.state === "failed" && status.cause ? "train.failed_with_cause" : `train.${status.state}`, status);
}

export function createTrainingPanel(store) {
  if (!serverConfig.is_training_enabled) {
    return h("section.panel", h("p.host-note", { testid: "training-off" }, t("error.training_off")));
  }
  const corpusInput = h("textarea.corpus", { "aria-label": t("corpus"), placeholder: t("corpus"), testid: "corpus" });
  const fileInput = h("input", { type: "file", accept: ".txt,.csv,.tsv,.md,text/*", testid: "corpus-file" });
  const startButton = h("button.primary", { testid: "train", onclick: () => runAction(startTraining) }, t("train"));
  const stopButton = h(
    "button",
    { testid: "train-stop", hidden: true, onclick: () => runAction(stopTraining) },
    t("train.stop"),
  );
  const errorMessage = h("p.message", { role: "alert", testid: "train-message" });
  const statusRow = h("div.row", { role: "status", testid: "train-status" });
  const lossChart = createChart(t("loss_curves"), "train-curves");
  const pollStatus = createCoalescingRunner(updateStatus, reportPollError);
  let timerId = null;

  lossChart.hidden = true;
  corpusInput.value = readSessionValue(CORPUS_STORAGE_KEY);
  // A file takes precedence over the text, so editing the text clears the file.
  corpusInput.addEventListener("input", () => {
    fileInput.value = "";
    writeSessionValue(CORPUS_STORAGE_KEY, corpusInput.value);
  });

  async function startTraining() {
    const corpus = fileInput.files[0] ?? new File([corpusInput.value], "text");
    const maxBytes = serverConfig.max_corpus_bytes;
    if (corpus.size > maxBytes) throw new RequestError({ code: "corpus_large", limit: maxBytes / BYTES_PER_MEGABYTE });
    await postTrainingAction(`start?${new URLSearchParams({ name: corpus.name })}`, corpus);
  }

  function stopTraining() {
    return postTrainingAction("stop");
  }

  function runAction(action) {
    runWithRetries(() => action().then(pollStatus), createErrorReporter(errorMessage));
  }

  function renderStatusRow(status) {
    const openTwins = () => store.navigate({ experiment: "twins", pair: status.pair, pick: null });
    setChildren(
      statusRow,
      status.state === "running" && h("progress", { value: status.step, max: status.steps, "aria-label": t("train") }),
      formatStatus(status),
      status.state === "done" && h("button.link", { testid: "train-open", onclick: openTwins }, t("train.open")),
    );
  }

  async function updateStatus() {
    const status = await postTrainingAction("status");
    const isRunning = status.state === "running";
    startButton.disabled = isRunning;
    stopButton.hidden = !isRunning;
    lossChart.hidden = !status.chart?.data[0].x.length;
    if (status.state === "done") {
      await refreshServerConfig();
      store.update({}); // Notifies the model menu, which lists the new models.
    }
    renderStatusRow(status);
    if (status.chart) await lossChart.render(status.chart, getLossChartLabels());
    clearTimeout(timerId);
    if (isRunning && statusRow.isConnected) timerId = setTimeout(pollStatus, POLL_INTERVAL_MS);
  }

  function reportPollError(error) {
    if (error) setChildren(statusRow, error.message);
  }

  pollStatus();
  const toolbar = h("div.row", h("label.field", t("corpus.file"), fileInput), startButton, stopButton);
  return h("section.panel", h("p.lead", t("train.lead")), corpusInput, toolbar, errorMessage, statusRow, lossChart);
}
