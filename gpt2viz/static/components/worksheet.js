// The worksheet: each step of the attention computation for the selected query and head.
import { createBar, createScrollContainer, createTable, createTokenLabel } from "./tables.js";
import { createVectorStrip } from "./vector-strip.js";
import { formatHeadName, t } from "../i18n/index.js";
import { h, setChildren } from "../utils/dom.js";
import { formatFixed, formatMaskedScore, formatVectorPrefix } from "../utils/format.js";

// The steps that are displayed as vector strips, before and after the score table.
const INPUT_STEPS = ["query", "keys"];
const OUTPUT_STEPS = ["values", "weighted", "output", "heads", "projected"];
const STEPS_WITH_VECTOR_PREFIX = ["query", "output", "projected"];

function createVectorStep(name) {
  const title = t(`worksheet.${name}`);
  const strip = createVectorStrip(title, { labelWidth: 84, rowHeight: 16, testid: `strip-${name}` });
  const vectorPrefix =
    STEPS_WITH_VECTOR_PREFIX.includes(name) && h("p.secondary-text.vector", { testid: `vector-${name}` });
  const element = h("li", h("h3", title), strip, vectorPrefix);
  element.render = (worksheet) => {
    if (vectorPrefix) vectorPrefix.textContent = formatVectorPrefix(worksheet.previews[name]);
    return strip.render(worksheet.strips[name]);
  };
  return element;
}

function formatIntroduction(worksheet, state, hasWeightTable) {
  const isAblated = state.ablate.some(([layer, head]) => layer === state.layer && head === state.head);
  const sentences = [
    t("worksheet.lead", { ...worksheet, head: formatHeadName(state.layer, state.head) }),
    hasWeightTable && state.level === "word" && t("worksheet.word_note"),
    worksheet.omitted_count > 0 && t("worksheet.omitted_keys", worksheet),
    isAblated && t("worksheet.ablated"),
    t("strip.legend"),
  ];
  return sentences.filter(Boolean).join(" ");
}

function formatScale({ scale, head_width: headWidth }) {
  const isStandard = Math.abs(scale * Math.sqrt(headWidth) - 1) < 1e-6;
  return isStandard ? `÷ √${headWidth}` : `× ${Number(scale.toPrecision(4))}`;
}

function createScoreTable(worksheet) {
  const { dots, scaled, masked, weights } = worksheet.steps;
  const headings = ["#", t("column.token"), "q · k", formatScale(worksheet), t("worksheet.mask"), "softmax"];
  const rows = worksheet.labels.map((label, index) => [
    worksheet.positions[index],
    createTokenLabel(label),
    formatFixed(dots[index], 4),
    formatFixed(scaled[index], 4),
    formatMaskedScore(masked[index]),
    createBar(weights[index], formatFixed(weights[index], 4)),
  ]);
  return createTable(headings, rows, "worksheet-table");
}

/** Returns the step from the token's softmax row to the weight table's row, which is its last column. */
function createDerivationStep({ derivation }, { level }) {
  if (!derivation) return [h("h3", t("worksheet.rollout")), h("p.secondary-text", t("worksheet.rollout.note"))];
  const names = Object.keys(derivation.columns);
  const formatHeading = (name) =>
    t(`worksheet.derivation.${name === "sum" ? level : name}`, { count: derivation.query_token_count });
  const rows = derivation.labels.map((label, index) => [
    createTokenLabel(label),
    ...names.map((name) => h(name === names.at(-1) ? "b" : "span", formatFixed(derivation.columns[name][index]))),
  ]);
  const table = createTable([t(`column.${level}`), ...names.map(formatHeading)], rows, "worksheet-derivation");
  return [h("h3", t("worksheet.derivation")), createScrollContainer(t("worksheet.derivation"), table)];
}

/** With `hasWeightTable`, the last step leads to the weight table above. Has `render(worksheet, state)`. */
export function createWorksheet({ hasWeightTable }) {
  const introduction = h("p", { testid: "worksheet-lead" });
  const inputSteps = INPUT_STEPS.map(createVectorStep);
  const outputSteps = OUTPUT_STEPS.map(createVectorStep);
  const scoreContainer = createScrollContainer(t("worksheet.steps"));
  const scoreStep = h("li", h("h3", t("worksheet.steps")), scoreContainer);
  const derivationStep = h("li", { testid: "worksheet-last-step" });
  const stepList = h("ol.worksheet-steps", inputSteps, scoreStep, outputSteps, hasWeightTable && derivationStep);
  const element = h("div", introduction, stepList);

  /** `worksheet` is null if the mean over layers or heads is selected. */
  element.render = async (worksheet, state) => {
    stepList.hidden = !worksheet;
    if (!worksheet) {
      introduction.textContent = t("worksheet.select_head");
      return;
    }
    introduction.textContent = formatIntroduction(worksheet, state, hasWeightTable);
    setChildren(scoreContainer, createScoreTable(worksheet));
    setChildren(derivationStep, createDerivationStep(worksheet, state));
    await Promise.all([...inputSteps, ...outputSteps].map((step) => step.render(worksheet)));
  };
  return element;
}
