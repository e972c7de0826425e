// The logit lens in place of the flow graph: every position's guesses, or one token's probability by layer.
import { createTokenLabel } from "../../components/tables.js";
import { t } from "../../i18n/index.js";
import { h } from "../../utils/dom.js";
import { formatPercent } from "../../utils/format.js";
import { createSvgElement } from "../../utils/svg.js";
import { createGuess } from "./elements.js";

/** `lens` is a `LensPayload`. A click on a cell calls `onSelect(position, layer)`. */
export function createLensGrid(lens, onSelect) {
  const rows = lens.guesses.map((guesses, row) => {
    const cells = guesses.map((guess, layer) =>
      createGuess(guess, { role: "cell", onclick: () => onSelect(lens.positions[row], layer) }),
    );
    return h("div", { role: "row" }, cells);
  });
  return h("div.lens-grid", { role: "table", "aria-label": t("overview.lens.label"), testid: "lens-grid" }, rows);
}

/** `follow` is a `FollowPayload`. Bars are probabilities, and the line is the rank on a logarithmic scale. */
export function createFollowChart(follow) {
  const depths = follow.ranks.map((rank) => Math.log(rank) / Math.log(follow.vocab_size)); // 0 is the top.
  const columns = follow.probabilities.map((probability, layer) => {
    const rank = follow.ranks[layer];
    const plot = h("div", h("i"), h("b.number", t("follow.rank", { rank })));
    const element = h("div", { role: "listitem" }, plot, h("span.number", formatPercent(probability)));
    element.style.setProperty("--probability", probability);
    element.style.setProperty("--depth", depths[layer]);
    return element;
  });
  const line = createSvgElement(
    "svg",
    { viewBox: `0 0 ${depths.length} 1`, preserveAspectRatio: "none", "aria-hidden": true },
    createSvgElement("polyline", { points: depths.map((depth, layer) => `${layer + 0.5},${depth}`).join(" ") }),
  );
  const notes = [
    follow.typed_token_count > 1 && t("follow.first_token", { count: follow.typed_token_count }),
    t("follow.legend", { count: follow.vocab_size }),
  ];
  const title = h(
    "p",
    h("b", createTokenLabel(follow.token)),
    " ",
    h("span.secondary-text", notes.filter(Boolean).join(" ")),
  );
  const chart = h("div.follow-columns", { role: "list", "aria-label": t("overview.follow.label") }, columns);
  return h("div.follow-chart", { testid: "follow-chart" }, title, h("div.follow-plot", line, chart));
}
