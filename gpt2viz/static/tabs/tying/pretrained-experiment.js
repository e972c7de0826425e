// Experiment 2: replace a pretrained model's lm_head with a copied, random or fine-tuned one.
import { findModelWithFeature, serverConfig } from "../../api/server-config.js";
import { createChart } from "../../components/chart.js";
import { createSegmentedControl, createTextArea, createTranslatedOptions } from "../../components/controls.js";
import { createRequestPanel } from "../../components/request-panel.js";
import { createBar, createTable, createTokenLabel } from "../../components/tables.js";
import { getModelTitle, t } from "../../i18n/index.js";
import { getFieldChoices } from "../../state/schema.js";
import { h, setChildren } from "../../utils/dom.js";
import { formatFixed, formatInteger } from "../../utils/format.js";
import {
  createCard,
  createLossStatistic,
  createStatistic,
  createStatisticRow,
  createTopPredictions,
  createVariantPanels,
} from "./comparison.js";

const TUNING_DELAY_MS = 600;

function createVariantSummary(response, variant) {
  const statistics = createStatisticRow(
    createStatistic(t("parameter_count"), formatInteger(response.parameter_counts[variant]), `parameters-${variant}`),
    createLossStatistic(formatFixed(response[variant].loss), `loss-${variant}`),
  );
  return [statistics, createTopPredictions(variant, response[variant])];
}

function createDivergenceSummary(response) {
  const statistics = createStatisticRow(
    createStatistic(t("kl.mean"), formatFixed(response.mean_divergence, 4), "kl"),
    createStatistic(t("kl.last"), formatFixed(response.last_divergence, 4)),
  );
  return [statistics, response.is_trained_untied && h("p.secondary-text", t("pretrained.trained_untied"))];
}

function createTuningSummary({ losses, row_distances: tokenDistances }) {
  const summaryValues = { steps: losses.length - 1, from: formatFixed(losses[0]), to: formatFixed(losses.at(-1)) };
  const rows = tokenDistances.map(([label, distance]) => [
    createTokenLabel(label),
    createBar(distance / (tokenDistances[0][1] || 1), formatFixed(distance, 4)),
  ]);
  return [
    h("div.card-header", h("h2", t("tuning.largest_changes"))),
    h("p", t("tuning.result", summaryValues)),
    h("div.limited-width", createTable([t("tuning.token"), t("tuning.distance")], rows, "moved")),
  ];
}

function createResultPanel() {
  const variantPanels = createVariantPanels();
  const tuningPanel = h("section.panel");
  const divergenceContainer = h("div.stack");
  const lossChart = createChart(t("loss.per_token"), "losses");
  const content = h(
    "div.result.stack",
    variantPanels,
    h("div.card-columns", createCard(t("kl.title"), divergenceContainer, lossChart), tuningPanel),
  );
  return createRequestPanel("pretrained", content, (response) => {
    variantPanels.render((variant) => createVariantSummary(response, variant));
    setChildren(divergenceContainer, createDivergenceSummary(response));
    tuningPanel.hidden = !response.fine_tuning;
    if (response.fine_tuning) setChildren(tuningPanel, createTuningSummary(response.fine_tuning));
    return lossChart.render(response.chart, {
      xTitle: t("loss.token_axis"),
      yTitle: t("loss.per_token"),
      seriesKeyPrefix: "variant",
    });
  });
}

export function createPretrainedExperiment(store) {
  const introduction = h("p.lead");
  const lmHeadOptions = createTranslatedOptions("swap", getFieldChoices("swap"));
  const lmHeadControl = createSegmentedControl(t("swap"), lmHeadOptions, (swap) => store.update({ swap }), "swap");
  const lmHeadDescription = h("p");
  const tuningInput = createTextArea(t("tuning.text"), (tuning) => store.update({ tuning }), "tuning-text");
  const tuningForm = h("div.stack", h("p.secondary-text", t("tuning.description")), tuningInput);
  const hostNote = h("p.host-note", { testid: "tuning-off" }, t("error.training_off"));
  const resultPanel = createResultPanel();
  const toolbar = h("div.row", h("span", t("swap")), lmHeadControl);
  const element = h(
    "div.stack",
    h("section.panel", introduction, toolbar, lmHeadDescription, tuningForm, hostNote),
    resultPanel,
  );
  let latestRequest = null;
  let timerId = null;

  function sendRequest() {
    resultPanel.classList.remove("outdated");
    resultPanel.setRequest(latestRequest);
  }

  /** Fine-tuning takes seconds, so while either text is edited it starts only after the last keystroke. */
  function scheduleRequest(request) {
    if (JSON.stringify(request) === JSON.stringify(latestRequest)) return;
    const isDelayed = request.lm_head === "tuned" && latestRequest?.lm_head === "tuned";
    latestRequest = request;
    clearTimeout(timerId);
    resultPanel.classList.add("outdated");
    if (isDelayed) timerId = setTimeout(sendRequest, TUNING_DELAY_MS);
    else sendRequest();
  }

  element.render = (state) => {
    const model = findModelWithFeature(state.model, "tying");
    const isTuned = state.swap === "tuned";
    const isAvailable = !isTuned || serverConfig.is_training_enabled;
    introduction.textContent = t("pretrained.lead", { model: getModelTitle(model) });
    lmHeadDescription.textContent = t(`swap.${state.swap}.description`);
    lmHeadControl.setValue(state.swap);
    tuningInput.setValue(state.tuning);
    tuningForm.hidden = !isTuned || !isAvailable;
    hostNote.hidden = isAvailable;
    resultPanel.hidden = !isAvailable;
    if (!isAvailable) return;
    scheduleRequest({ text: state.text, model: model.name, lm_head: state.swap, tuning: isTuned ? state.tuning : "" });
  };
  return element;
}
