// The logit lens: the top prediction after each layer, at the selected position.
import { createBar, createTable, createTokenLabel } from "../../components/tables.js";
import { t } from "../../i18n/index.js";
import { h, setChildren } from "../../utils/dom.js";
import { formatPercent } from "../../utils/format.js";
import { createDetailSection } from "./detail-section.js";

export function createLogitLens(store, source) {
  const content = h("div.limited-width");
  return createDetailSection(store, source, "lens", content, (lens, { temperature }) => {
    const headings = [t("lens.layer"), t("lens.top_prediction"), t("column.probability")];
    const rows = lens.rows.map(([, label, probability], layer) => [
      layer,
      createTokenLabel(label),
      createBar(probability, formatPercent(probability)),
    ]);
    const sentences = [
      t("lens.lead", lens),
      temperature !== 1 && t("lens.temperature", { temperature }),
      t(lens.is_last_token ? "lens.last_token" : "lens.earlier_token"),
    ];
    const introduction = h("p", { testid: "lens-lead" }, sentences.filter(Boolean).join(" "));
    setChildren(content, introduction, createTable(headings, rows, "lens-table"));
  });
}
