// Lesson 6: the open block, and the same weights wired as in the original Transformer.
import { createSegmentedControl, createTranslatedOptions } from "../../components/controls.js";
import { createRequestPanel } from "../../components/request-panel.js";
import { createTable } from "../../components/tables.js";
import { translateWithTerms } from "../../components/terms.js";
import { t } from "../../i18n/index.js";
import { h, setChildren } from "../../utils/dom.js";
import { formatFixed, formatPercent } from "../../utils/format.js";
import { createStageFigure } from "./stage-lessons.js";

const ACTIVATION_OPTIONS = [
  [false, "GELU"],
  [true, "ReLU"],
];
const STATISTIC_FORMATS = { zero_fraction: formatPercent, deviation: formatFixed, cosine: formatFixed };
// By the number in a released link, which counts the stages in the order of the selected structure.
const ATTENTION_STAGES = ["projection", "attention_sum"];
const MLP_STAGES = ["mlp_expand", "mlp_activation", "mlp_output", "block_output"];
const PRE_NORM_STAGES = ["attention_normalize", ...ATTENTION_STAGES, "mlp_normalize", ...MLP_STAGES];
const POST_NORM_STAGES = [...ATTENTION_STAGES, "attention_normalize", ...MLP_STAGES, "mlp_normalize"];

function formatEquations({ relu, post_norm: isPostNorm }) {
  const sublayers = [t("block.attention"), `MLP[${relu ? "ReLU" : "GELU"}]`];
  return sublayers.map((name) => (isPostNorm ? `x ← LayerNorm(x + ${name}(x))` : `x ← x + ${name}(LayerNorm(x))`));
}

function createVariantTable({ token, trained, variant }, { layer }) {
  const rows = Object.entries(STATISTIC_FORMATS).map(([name, formatValue]) => [
    t(`block.${name}`),
    formatValue(trained[name]),
    formatValue(variant[name]),
  ]);
  const headings = [t("block.subject", { layer, token }), t("block.trained"), t("block.variant")];
  return createTable(headings, rows, "block-variant");
}

export function createBlockLesson(store) {
  const getDefaultStage = ({ stage, post_norm: isPostNorm }) =>
    (isPostNorm ? POST_NORM_STAGES : PRE_NORM_STAGES)[stage] ?? PRE_NORM_STAGES[0];
  const figure = createStageFigure(store, "block", getDefaultStage);
  const normOptions = createTranslatedOptions("block.post_norm", [false, true]);
  // The stage is stored by name, since the meaning of its number depends on `post_norm`.
  const selectNorm = (isPostNorm) => store.update({ post_norm: isPostNorm, stage: figure.getStage(store.state) });
  const normControl = createSegmentedControl("LayerNorm", normOptions, selectNorm, "block-norm");
  const selectActivation = (relu) => store.update({ relu });
  const activationControl = createSegmentedControl("MLP", ACTIVATION_OPTIONS, selectActivation, "block-relu");
  const equations = h("div.equations", { testid: "block-equations" });
  const tableContainer = h("div");
  const variantPanel = createRequestPanel(
    "block",
    h("div.result.stack", tableContainer, h("p.secondary-text", t("block.modified"))),
    (response, request) => setChildren(tableContainer, createVariantTable(response, request)),
    (error) => error.code === "no_layer" && store.update({ block: 0 }), // A link can name a layer that the model lacks.
  );
  const element = h(
    "div.stack.block-lesson",
    figure,
    h("h3.section-heading", t("block.original")),
    h("p", translateWithTerms("block.original.text")),
    h("div.card-columns", h("div.stack", h("div.row", normControl, activationControl), equations), variantPanel),
  );
  element.render = (state, model) => {
    const { text, block: layer, lesson_token: position, relu, post_norm: isPostNorm } = state;
    figure.render(state, model);
    normControl.setValue(isPostNorm);
    activationControl.setValue(relu);
    setChildren(
      equations,
      formatEquations(state).map((equation) => h("code", equation)),
    );
    variantPanel.hidden = !relu && !isPostNorm;
    if (!variantPanel.hidden)
      variantPanel.setRequest({ text, model, layer, position, use_relu: relu, use_post_norm: isPostNorm });
  };
  element.getLink = figure.getLink;
  return element;
}
