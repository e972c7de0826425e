// The result components that the experiments share. A variant is "tied" or "untied".
import { createPredictionTable } from "../../components/tables.js";
import { translateWithTerms } from "../../components/terms.js";
import { t } from "../../i18n/index.js";
import { h, setChildren } from "../../utils/dom.js";

export const VARIANTS = ["tied", "untied"];

export function createStatistic(label, value, testid) {
  return h("div.statistic-tile", h("div.statistic", { testid }, value), h("div.secondary-text", label));
}

export const createLossStatistic = (value, testid) => createStatistic(translateWithTerms("loss.mean"), value, testid);

export const createStatisticRow = (...statistics) => h("div.statistics", statistics);

export function createTopPredictions(variant, result) {
  return h(
    "div",
    h("h3", t("variant.predictions")),
    createPredictionTable(result.predictions, { testid: `top-${variant}` }),
  );
}

export function getLossChartLabels() {
  return { xTitle: t("loss_curves.step_axis"), yTitle: t("loss_curves.loss_axis"), seriesKeyPrefix: "loss_curves" };
}

/** Depicts whether the embedding and lm_head are one matrix or two. */
export function createVariantDiagram(variant) {
  const createMatrixLabel = (label, name) => h("span.matrix-label", { "data-matrix": name }, label, h("b", name));
  const lmHead = createMatrixLabel("lm_head", variant === "tied" ? "E" : "W");
  const attributes = { role: "img", "aria-label": t(`variant.${variant}.description`) };
  const embedding = createMatrixLabel(t("variant.embedding"), "E");
  return h("div.variant-diagram", attributes, embedding, `→ ${t("variant.layers")} →`, lmHead);
}

export const createCard = (title, ...children) => h("section.panel", h("div.card-header", h("h2", title)), children);

/**
 * A card for each variant, side by side. `render(createContent)` replaces each card's content with
 * `createContent(variant)`, and keeps the element in `footersByVariant` below it.
 */
export function createVariantPanels(footersByVariant = {}) {
  const contentContainers = { tied: h("div.stack"), untied: h("div.stack") };
  const panels = VARIANTS.map((variant) =>
    h(
      "section.panel",
      h("div.card-header", h("h2", t(`variant.${variant}`)), createVariantDiagram(variant)),
      contentContainers[variant],
      footersByVariant[variant],
    ),
  );
  const element = h("div.card-columns", panels);
  element.render = (createContent) => {
    for (const variant of VARIANTS) setChildren(contentContainers[variant], createContent(variant));
  };
  return element;
}
