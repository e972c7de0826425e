// The card beside a map: what it found, the metric before any change, and the strongest cells.
import { translateWithTerms } from "../../components/terms.js";
import { t } from "../../i18n/index.js";
import { getTheme, onThemeChange } from "../../utils/colors.js";
import { h, setChildren } from "../../utils/dom.js";
import { formatPercent, formatSigned } from "../../utils/format.js";
import { getSignedColors } from "../../utils/signed-colors.js";
import { formatMetric, getScaledCells, getScaleMaximum, hasPositionColumns, rankCells } from "./cells.js";

const LISTED_CELL_COUNT = 10;
const MIN_NOTABLE_CHANGE = 0.05; // 5% of the probability or the odds

const formatShare = (score) => `${Math.round(100 * Math.abs(score))}%`;

function describeAblation({ description }, cells) {
  const notableCells = rankCells(cells).filter((cell) => Math.abs(cell.value) >= MIN_NOTABLE_CHANGE);
  const heads = notableCells.filter((cell) => cell.component === "head");
  const mlp = notableCells.find((cell) => cell.component === "mlp");
  const [token, versus] = description.tokens.map(({ label }) => label);
  const subject = t(versus ? "causes.subject.versus" : "causes.subject.token", { token, versus });
  const describeCell = (key, cell) => cell && t(key, { name: cell.name, value: formatSigned(cell.value), subject });
  return [
    describeCell(
      "causes.found.supports",
      heads.find((cell) => cell.value < 0),
    ),
    describeCell(
      "causes.found.opposes",
      heads.find((cell) => cell.value > 0),
    ),
    heads.length === 0 && t("causes.found.no_head"),
    describeCell("causes.found.mlp", mlp),
  ];
}

function describePatching(result, cells) {
  const rankedCells = rankCells(cells);
  const formatName = ({ name, layer, column }) =>
    hasPositionColumns(result)
      ? t("causes.site", { layer, position: column, token: result.description.column_labels[column] })
      : name;
  const describeCell = (key, cell) => cell && t(key, { name: formatName(cell), share: formatShare(cell.value) });
  return [
    describeCell(
      "causes.found.restores",
      rankedCells.find((cell) => cell.value > 0),
    ),
    describeCell(
      "causes.found.widens",
      rankedCells.find((cell) => cell.value < 0),
    ),
    rankedCells.length === 0 && t("causes.found.no_cell"),
  ];
}

/** Follows the position that restores the most, from the first layer to the last. */
function describeResidual({ description }, cells) {
  const rows = Object.values(Object.groupBy(cells, (cell) => cell.layer));
  const peaks = rows.map((row) => row.reduce((peak, cell) => (cell.value > peak.value ? cell : peak)));
  const arrival = peaks[peaks.findLastIndex((peak) => peak.column !== peaks.at(-1).column) + 1];
  const describeCell = (key, { layer, column, value }) =>
    t(key, { layer, position: column, token: description.column_labels[column], share: formatShare(value) });
  if (arrival.layer === 0) return [describeCell("causes.found.stays", arrival)];
  return [
    describeCell("causes.found.starts", peaks[0]),
    describeCell("causes.found.moves", arrival),
    !description.differing_positions.includes(arrival.column) && t("causes.found.by_attention"),
  ];
}

function describeResult(mode, result, cells) {
  if (!result.isComplete) return t("causes.found.incomplete");
  const describePatches = result.request.component === "residual" ? describeResidual : describePatching;
  return (mode === "ablation" ? describeAblation : describePatches)(result, cells).filter(Boolean).join(" ");
}

function createBaselineTable(mode, { tokens, baselines }) {
  const rowNames = mode === "ablation" ? ["causes.all_on"] : ["causes.clean", "causes.corrupted"];
  const metricTerm = translateWithTerms(
    tokens.length > 1 ? "causes.column.difference" : "causes.column.log_probability",
  );
  const createRow = (name, index) =>
    h(
      "tr",
      h("th", { scope: "row" }, t(name)),
      tokens.map((token) => h("td.number", formatPercent(token.probabilities[index]))),
      h("td.number", h("b", formatSigned(baselines[index]))),
    );
  const headers = [...tokens.map((token) => h("bdi.token", token.label)), metricTerm];
  return h(
    "table.baselines",
    { testid: `${mode}-baselines` },
    h(
      "thead",
      h(
        "tr",
        h("td"),
        headers.map((header) => h("th", { scope: "col" }, header)),
      ),
    ),
    h("tbody", rowNames.map(createRow)),
  );
}

/** Calls `onOpen(cell)` on a click, and `onHighlight(id or null)` as the pointer or the focus moves. */
export function createFindings(mode, onOpen, onHighlight) {
  const sentence = h("p.finding", { testid: `${mode}-finding` });
  const baselines = h("div");
  const listTitle = h("h3");
  const list = h("div.strongest", { testid: `${mode}-strongest` });
  const note = h("p.secondary-text");
  const element = h("section.panel.findings", h("h2", t("causes.found")), sentence, baselines, listTitle, list, note);

  function createListItem(cell, maximum) {
    const bar = h("i", { "data-negative": cell.value < 0 });
    bar.style.width = `${(50 * Math.abs(cell.value)) / maximum}%`;
    const listeners = {
      onclick: () => onOpen(cell),
      onpointerenter: () => onHighlight(cell.id),
      onfocus: () => onHighlight(cell.id),
      onpointerleave: () => onHighlight(null),
      onblur: () => onHighlight(null),
    };
    const value = h("span.number", formatSigned(cell.value));
    return h("button", listeners, h("bdi.token", cell.name), h("span.signed-bar", bar), value);
  }

  function applyColors() {
    const [negativeColor, , positiveColor] = getSignedColors(getTheme());
    list.style.setProperty("--negative-color", negativeColor);
    list.style.setProperty("--positive-color", positiveColor);
  }

  applyColors();
  onThemeChange(element, applyColors);
  element.render = (result, cells) => {
    const strongestCells = rankCells(getScaledCells(cells)).slice(0, LISTED_CELL_COUNT);
    const maximum = getScaleMaximum(cells);
    sentence.textContent = describeResult(mode, result, cells);
    setChildren(baselines, createBaselineTable(mode, result.description));
    listTitle.textContent = t(hasPositionColumns(result) ? "causes.strongest_cells" : "causes.strongest_heads");
    listTitle.hidden = strongestCells.length === 0;
    setChildren(
      list,
      strongestCells.map((cell) => createListItem(cell, maximum)),
    );
    onHighlight(null);
    setChildren(note, translateWithTerms(`causes.note.${mode}`, { metric: formatMetric(result.description) }));
  };
  return element;
}
