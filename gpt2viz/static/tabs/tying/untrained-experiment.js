// Experiment 1: an untrained tied model predicts its input token, depending on the embedding scale.
import { createChart } from "../../components/chart.js";
import { createSlider } from "../../components/controls.js";
import { createRequestPanel } from "../../components/request-panel.js";
import { createTable } from "../../components/tables.js";
import { translateWithTerms } from "../../components/terms.js";
import { t } from "../../i18n/index.js";
import { getFieldChoices } from "../../state/schema.js";
import { getTextChanges } from "../../state/transitions.js";
import { h, setChildren } from "../../utils/dom.js";
import { formatFixed, formatInteger, formatSigned } from "../../utils/format.js";
import {
  createLossStatistic,
  createStatistic,
  createStatisticRow,
  createTopPredictions,
  createVariantPanels,
  VARIANTS,
} from "./comparison.js";
import exampleTexts from "./example-texts.json" with { type: "json" };

function createVariantSummary(response, variant) {
  const result = response[variant];
  const repeatLabel = t("untrained.repeats", { repeats: result.repetition_count, count: response.token_count });
  const repeatPercentage = `${Math.round((100 * result.repetition_count) / response.token_count)}%`;
  const statistics = createStatisticRow(
    createStatistic(repeatLabel, repeatPercentage, `repeats-${variant}`),
    createStatistic(t("untrained.rank", response), formatInteger(result.self_rank), `rank-${variant}`),
    createLossStatistic(formatFixed(result.loss, 2), `loss-${variant}`),
  );
  return [statistics, createTopPredictions(variant, result)];
}

function createLogitDecomposition(response) {
  const termRows = Object.entries(response.terms).map(([name, value]) => [
    t(`decomposition.${name}`),
    formatSigned(value),
  ]);
  const totalRow = [h("b", t("decomposition.total")), h("b", formatSigned(response.tied.self_logit))];
  return [
    h("div.card-header", h("h2", t("decomposition.title", response))),
    h(
      "div.two-columns",
      h("p.lead", translateWithTerms("decomposition.text")),
      createTable([], [...termRows, totalRow], "terms"),
    ),
  ];
}

export function createUntrainedExperiment(store) {
  const scales = getFieldChoices("scale");
  const selectScale = (index) => store.update({ scale: scales[index] });
  const formatScale = (index) => String(scales[index]);
  const scaleSlider = createSlider(
    t("untrained.scale"),
    { min: 0, max: scales.length - 1 },
    selectScale,
    "scale",
    formatScale,
  );
  const useExampleText = () => store.navigate(getTextChanges(store.state, exampleTexts.untrained));
  const exampleButton = h(
    "button.link",
    { testid: "untrained-example", onclick: useExampleText },
    t("untrained.use_example"),
  );
  const histograms = { tied: createChart(t("logits")), untied: createChart(t("logits")) };
  const variantPanels = createVariantPanels(histograms);
  const decompositionPanel = h("section.panel");

  function renderResponse(response) {
    const histogramLabels = { xTitle: t("logits"), yTitle: t("logits.count"), seriesKeyPrefix: "logits" };
    for (const variant of VARIANTS) histograms[variant].render(response[variant].chart, histogramLabels);
    variantPanels.render((variant) => createVariantSummary(response, variant));
    setChildren(decompositionPanel, createLogitDecomposition(response));
  }

  const resultPanel = createRequestPanel(
    "untrained",
    h("div.result.stack", variantPanels, decompositionPanel),
    renderResponse,
  );
  const element = h(
    "div.stack",
    h("section.panel.experiment-controls", h("p.lead", t("untrained.lead")), h("div.row", scaleSlider, exampleButton)),
    resultPanel,
  );
  element.render = (state) => {
    scaleSlider.setValue(scales.indexOf(state.scale));
    resultPanel.setRequest({ text: state.text, scale: state.scale });
  };
  return element;
}
