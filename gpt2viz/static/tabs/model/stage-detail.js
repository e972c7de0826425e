// What the selected stage does, its numbers, and the source code that computes it.
import { createScrollContainer, createTokenLabel } from "../../components/tables.js";
import { translateWithTerms } from "../../components/terms.js";
import { t } from "../../i18n/index.js";
import { h } from "../../utils/dom.js";
import { formatFixed, formatInteger, formatPercent, formatVectorPrefix } from "../../utils/format.js";
import { getPart, getStageVectors } from "./stages.js";
import { createColorScale, createFullStrip, getValues, PREVIEW_LENGTH } from "./strip.js";

const PRINTED_VALUE_COUNT = 3;

/** A mean of -1e-9 would otherwise read "-0.000". */
const formatStatistic = (value) => formatFixed(Number(value.toFixed(3)) || 0);

function createVectorDetail(name, vector, isOnlyVector) {
  const values = getValues(vector);
  const length = isOnlyVector ? t("vector.length", { length: values.length }) : formatInteger(values.length);
  const statistics = isOnlyVector && [
    h("span", `${t("vector.mean")} `, h("span", { testid: "stage-mean" }, formatStatistic(vector.mean))),
    h("span", `${t("vector.deviation")} `, h("span", { testid: "stage-spread" }, formatStatistic(vector.deviation))),
  ];
  const caption = h(
    "figcaption",
    h(`b.${name}-label`, `${t(`vector.${name}`)} (${length})`),
    h("span.number", { testid: "stage-values" }, formatVectorPrefix([...values.subarray(0, PRINTED_VALUE_COUNT)])),
    statistics,
    createColorScale(vector.color_limit),
  );
  return h("figure", createFullStrip(vector), caption);
}

/** `entries` are [token label, formatted value] pairs. */
function createValueList(title, entries) {
  const items = entries.map(([label, value]) => h("span", createTokenLabel(label), " ", h("b.number", value)));
  return h("p.value-list", h("span.secondary-text", title), h("span.values", { testid: "stage-values" }, items));
}

function createValues(stage, payload) {
  if (stage === "token") return createValueList(t("values.token"), [[payload.token, String(payload.id)]]);
  if (stage === "attention" || stage === "cross_attention") {
    const entries = payload[stage].top_keys.map(([label, weight]) => [label, formatFixed(weight, 4)]);
    return createValueList(t("values.attention"), entries);
  }
  if (stage === "logits" || stage === "softmax") {
    const entries = payload.predictions.map(([, label, probability, logit]) => [
      label,
      stage === "logits" ? formatFixed(logit, 2) : formatPercent(probability),
    ]);
    return createValueList(t("values.top", { count: payload.output_count }), entries);
  }
  const vectors = getStageVectors(stage, payload);
  return h(
    "div.vector-details",
    vectors.map(([name, vector]) => createVectorDetail(name, vector, vectors.length === 1)),
  );
}

/** Some sentences describe a structure that only some models are known to have. */
function getDescriptionKey(stage, payload, model) {
  const { vectors } = payload;
  const isGeneric = {
    position: !vectors.position_embedding,
    attention_sum: !vectors.mlp_input,
    mlp_output: !vectors.mlp_hidden,
    block_output: !vectors.attention_sum,
    logits: model.output_type === "labels",
    softmax: model.output_type === "labels" || model.architecture === "encoder",
  }[stage];
  return `stage_text.${stage}${isGeneric ? ".generic" : ""}`;
}

/** Returns the nodes for `stage`, or an introduction if it is null. */
export function createStageDetail(stage, payloads) {
  if (stage === null) {
    const legend = t("stage_text.legend", { count: PREVIEW_LENGTH });
    return [h("p", translateWithTerms("stage_text.none")), h("p.secondary-text", legend)];
  }
  const payload = payloads[`model_${getPart(stage)}`];
  const description = translateWithTerms(getDescriptionKey(stage, payload, payloads.text.model), {
    count: payload.vocab_size ?? payload.output_count ?? payload.head_count,
    activation: payload.activation,
  });
  const title = h("b", { testid: "stage-title" }, t(`stage_title.${stage}`));
  return [h("p", title, " ", description), createValues(stage, payload)];
}

/** `excerpt` is a `SourceExcerpt`. */
export function createSourceExcerpt(excerpt) {
  const lines = excerpt.lines.map(([line, isHighlighted]) => h(isHighlighted ? "mark" : "span", `${line}\n`));
  const title = `${excerpt.path} · ${excerpt.function}`;
  return [h("p.secondary-text", h("code", title)), createScrollContainer(title, h("pre", h("code", lines)))];
}
