// Experiment 3: two small models that were trained identically, except for weight tying.
import { serverConfig } from "../../api/server-config.js";
import { createChart } from "../../components/chart.js";
import { createChips } from "../../components/chips.js";
import { createSelect } from "../../components/controls.js";
import { createRequestPanel } from "../../components/request-panel.js";
import { createTable, createTokenLabel } from "../../components/tables.js";
import { hasString, t } from "../../i18n/index.js";
import { getModelChanges } from "../../state/transitions.js";
import { h, setChildren } from "../../utils/dom.js";
import { formatFixed, formatInteger } from "../../utils/format.js";
import { containsHangul } from "../../utils/hangul.js";
import {
  createCard,
  createLossStatistic,
  createStatistic,
  createStatisticRow,
  createTopPredictions,
  createVariantPanels,
  getLossChartLabels,
  VARIANTS,
} from "./comparison.js";

/** Returns `state.pair` if the server offers it, and otherwise the built-in pair for the text's language. */
function resolvePairName(state) {
  if (serverConfig.twin_pairs.includes(state.pair)) return state.pair;
  return containsHangul(state.text) ? "korean" : "english";
}

function getPairOptions() {
  return serverConfig.twin_pairs.map((name) => [name, hasString(`pair.${name}`) ? t(`pair.${name}`) : name]);
}

function createNeighborTables(response, variant) {
  const token = response.tokens[response.position];
  if (!response[variant].neighbors) {
    return h("p.host-note", { testid: `near-${variant}-unseen` }, t("neighbors.unseen", { token }));
  }
  return Object.entries(response[variant].neighbors).map(([embeddingName, neighbors]) => {
    const rows = neighbors.map(([label, cosine]) => [createTokenLabel(label), formatFixed(cosine, 2)]);
    const table = createTable([], rows, `near-${variant}-${embeddingName}`);
    return h("div", h("h3", t(`neighbors.${embeddingName}`, { token })), table);
  });
}

function createVariantSummary(store, response, variant) {
  const result = response[variant];
  const modelName = result.model;
  const openInAttentionTab = () => store.navigate({ ...getModelChanges(modelName), tab: "attention" });
  const continuation = h(
    "p.continuation",
    { testid: `continuation-${variant}` },
    createTokenLabel(result.continuation),
  );
  return [
    createStatisticRow(
      createStatistic(t("twins.best_loss"), formatFixed(result.best_loss), `best-${variant}`),
      createLossStatistic(formatFixed(result.loss)),
      createStatistic(t("parameter_count"), formatInteger(result.parameter_count), `parameters-${variant}`),
    ),
    createTopPredictions(variant, result),
    h("div", h("h3", t("twins.continuation")), continuation),
    h("button.link", { testid: `open-${variant}`, onclick: openInAttentionTab }, t("twins.open")),
  ];
}

export function createTwinsExperiment(store) {
  let renderedRequest = null;
  // Each pair has its own tokenizer, so a position is valid for one pair only.
  const pairSelect = createSelect(t("pair"), (pair) => store.update({ pair, pick: null }), "pair");
  const chips = createChips(selectToken, "twin-token");
  const variantPanels = createVariantPanels();
  const neighborColumns = h("div.card-columns.neighbor-columns");
  const lossChart = createChart(t("loss_curves"), "curves");
  const trainingSummary = h("p.secondary-text");
  const content = h(
    "div.result.stack",
    variantPanels,
    h(
      "section.panel.token-picker",
      h("div.card-header", h("h2", t("neighbors.title"))),
      h("p.secondary-text", t("twins.select_token")),
      chips,
      neighborColumns,
    ),
    createCard(t("loss_curves"), lossChart, trainingSummary),
  );
  const resultPanel = createRequestPanel("twins", content, renderResponse);
  const element = h(
    "div.stack",
    h("section.panel.experiment-controls", h("p.lead", t("twins.lead")), h("div.row", pairSelect)),
    resultPanel,
  );

  function selectToken(position) {
    const { state } = store;
    const isCurrent = renderedRequest.text === state.text && renderedRequest.pair === resolvePairName(state);
    if (isCurrent) store.update({ pick: position });
  }

  function renderResponse(response, request) {
    renderedRequest = request;
    chips.render({ labels: response.tokens }, response.position);
    variantPanels.render((variant) => createVariantSummary(store, response, variant));
    const createNeighborColumn = (variant) =>
      h("div.neighbors", h("h3.variant-name", t(`variant.${variant}`)), createNeighborTables(response, variant));
    setChildren(neighborColumns, VARIANTS.map(createNeighborColumn));
    trainingSummary.textContent = t("twins.training_config", { ...response.config, corpus: response.corpus });
    return lossChart.render(response.chart, getLossChartLabels());
  }

  element.render = (state) => {
    const pairName = resolvePairName(state);
    pairSelect.setValue(pairName, getPairOptions());
    resultPanel.setRequest({ text: state.text, pair: pairName, position: state.pick });
  };
  return element;
}
