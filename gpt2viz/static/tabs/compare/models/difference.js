// The difference between the two models' heads, and the heads ranked by it.
import { createHeatmap } from "../../../components/heatmap/index.js";
import { enableArrowKeyNavigation } from "../../../components/navigation.js";
import { createBar } from "../../../components/tables.js";
import { createTerm } from "../../../components/terms.js";
import { formatHeadName, t } from "../../../i18n/index.js";
import { findMaxValue } from "../../../state/selection.js";
import { h, setAttribute, setChildren, setText } from "../../../utils/dom.js";
import { formatFixed } from "../../../utils/format.js";
import { memoizeRender } from "../../../utils/memoize.js";
import { getSignedColorStops } from "../../../utils/signed-colors.js";
import { createSideBadge } from "./side.js";

const MIN_SCALE_MAXIMUM = 0.1; // Keeps a negligible difference pale.
const MIN_REPORTED_DIFFERENCE = 0.0005; // The smallest value that three digits display as nonzero.

/** Returns the `{ row, column, value }` of the largest absolute value. Masked cells are NaN, and never chosen. */
function findLargestCell(matrix, firstRow = 0) {
  let largest = { row: 0, column: 0, value: 0 };
  matrix.forEach((values, row) =>
    values.forEach((value, column) => {
      if (row >= firstRow && Math.abs(value) > Math.abs(largest.value)) largest = { row, column, value };
    }),
  );
  return largest;
}

/** One sentence about the cell that differs most. A causal model's first row is always 1, so it is passed over. */
export function formatSummary({ sides, difference }) {
  const hasOneCausalSide = sides[0].text.is_causal !== sides[1].text.is_causal;
  const firstRow = hasOneCausalSide && difference.matrix.length > 1 ? 1 : 0;
  const { row, column, value } = findLargestCell(difference.matrix, firstRow);
  if (Math.abs(value) < MIN_REPORTED_DIFFERENCE) return t("models.no_difference");
  const [firstWeight, secondWeight] = sides.map(({ matrix, common_positions: positions }) =>
    formatFixed(matrix[positions[row]][positions[column]] || 0),
  );
  const getLabel = (index) => sides[0].text.queries.labels[sides[0].common_positions[index]];
  const values = { query: getLabel(row), key: getLabel(column), firstWeight, secondWeight };
  return t(firstRow ? "models.largest_later_difference" : "models.largest_difference", values);
}

function createHeadRanking(onSelect) {
  const title = h("h3");
  const list = h("div.head-differences", { role: "toolbar", testid: "head-differences" });
  const element = h("div.prediction-list", title, list);
  enableArrowKeyNavigation(
    list,
    () => [...list.children],
    () => 2,
  );

  // The distances are passed as JSON, so that an equal ranking keeps its scroll position and focus.
  const renderButtons = memoizeRender((distancesJson, isDescending) => {
    const rows = JSON.parse(distancesJson);
    const maxDistance = findMaxValue(rows) || 1;
    const heads = rows.flatMap((distances, layer) => distances.map((distance, head) => ({ layer, head, distance })));
    heads.sort((left, right) => (isDescending ? -1 : 1) * (left.distance - right.distance));
    const buttons = heads.map(({ layer, head, distance }) =>
      h(
        "button",
        { "data-head": `${layer}.${head}`, onclick: () => onSelect({ layer, head }) },
        h("span", `${formatHeadName(layer, head)} `),
        createBar(distance / maxDistance, formatFixed(distance)),
      ),
    );
    setChildren(list, buttons);
  });

  element.render = ({ sides: [first, second], difference, has_paired_heads: isPaired }) => {
    const heading = isPaired
      ? t("models.ranking.paired")
      : t("models.ranking.nearest", { head: formatHeadName(first.layer, first.head) });
    setText(title, heading);
    list.ariaLabel = heading;
    renderButtons(JSON.stringify(difference.head_distances.map((row) => [...row])), isPaired);
    const selectedButton = list.querySelector(`[data-head="${second.layer}.${second.head}"]`);
    for (const button of list.children) {
      setAttribute(button, "aria-pressed", button === selectedButton);
      button.tabIndex = button === (selectedButton ?? list.firstChild) ? 0 : -1;
    }
  };
  return element;
}

/** `onSelect` receives an index into the common positions, and `onHeadSelect` receives `{ layer, head }`. */
export function createDifferenceCard({ onSelect, onHeadSelect }) {
  const heatmap = createHeatmap(onSelect, "difference-heatmap");
  const distance = h("b.number", { testid: "difference-distance" });
  const ranking = createHeadRanking(onHeadSelect);
  const element = h(
    "section.panel",
    h(
      "div.card-header",
      h("h2.side-title", t("models.difference"), createSideBadge("b"), "−", createSideBadge("a")),
      h("span.hint", createTerm("attention_distance", t("models.distance")), " ", distance),
    ),
    heatmap,
    ranking,
  );
  let renderedResponse = null;
  let snapshot = null;

  function createSnapshot({ sides, difference, level }) {
    const labels = sides[0].common_positions.map((position) => sides[0].text.queries.labels[position]);
    const limit = Math.max(MIN_SCALE_MAXIMUM, Math.abs(findLargestCell(difference.matrix).value));
    const positionRange = [0, labels.length];
    return {
      payloads: {
        text: { queries: { labels, first_position: 0 }, is_causal: sides.every((side) => side.text.is_causal) },
        frame: { spec: difference.spec, rows: positionRange, columns: positionRange },
        matrix: difference.matrix,
      },
      state: { level, measure: "weight" },
      scale: { scaleMinimum: -limit, scaleMaximum: limit, getColorStops: getSignedColorStops },
    };
  }

  element.render = (response, commonIndex) => {
    if (response !== renderedResponse) {
      renderedResponse = response;
      snapshot = createSnapshot(response);
      setText(distance, formatFixed(response.difference.distance));
      ranking.render(response);
    }
    return heatmap.render({ ...snapshot, selection: { position: commonIndex, isReverse: false } });
  };
  return element;
}
