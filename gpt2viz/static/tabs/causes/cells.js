// The cells of a sweep's result: their names, their order by strength, and the views that they open.
import { formatHeadName, t } from "../../i18n/index.js";
import { getTextChanges } from "../../state/transitions.js";
import { getDefaultState } from "../../state/schema.js";

// A smaller value is displayed as 0.00, and is not reported as a finding.
export const MIN_REPORTED_VALUE = 0.005;
// A map of negligible values must look pale.
const MIN_SCALE_MAXIMUM = 0.1;
const MODEL_STAGES = { residual: "block_input", attention: "projection", mlp: "mlp_output" };

export const hasPositionColumns = (result) => result.description.has_position_columns;

/** Returns `{ id, name, layer, column, component, value }` for each cell, in row-major order. */
export function listCells(result) {
  const { column_labels: labels, has_mlp_column: hasMlpColumn } = result.description;
  return result.values.map((value, index) => {
    const layer = Math.floor(index / labels.length);
    const column = index % labels.length;
    const cell = { id: `${layer}.${column}`, layer, column, value };
    if (hasPositionColumns(result))
      return { ...cell, component: result.request.component, name: `L${layer} ${labels[column]}` };
    if (hasMlpColumn && column === labels.length - 1)
      return { ...cell, id: `${layer}.mlp`, component: "mlp", name: `L${layer} MLP` };
    return { ...cell, component: "head", name: formatHeadName(layer, column) };
  });
}

/** Returns the cells whose value is worth reporting, from the largest magnitude down. */
export function rankCells(cells) {
  const reportedCells = cells.filter((cell) => Math.abs(cell.value) >= MIN_REPORTED_VALUE);
  return reportedCells.toSorted((left, right) => Math.abs(right.value) - Math.abs(left.value));
}

/** An MLP can outweigh every head many times over, so it does not set the scale beside them. */
export const getScaledCells = (cells) => cells.filter((cell) => cell.component === cells[0].component);

export function getScaleMaximum(cells) {
  return Math.max(MIN_SCALE_MAXIMUM, ...getScaledCells(cells).map((cell) => Math.abs(cell.value)));
}

export function formatMetric({ tokens: [token, versus] }) {
  return versus
    ? t("causes.metric.difference", { token: token.label, versus: versus.label })
    : t("causes.metric.log_probability", { token: token.label });
}

/** Returns the state changes that open a head in the Attention tab, or any other cell in the Model tab. */
export function getCellChanges(state, result, cell) {
  const { request, description } = result;
  const { ablate, overlay, reverse, measure, drop, tying, anchor } = getDefaultState();
  const changes = {
    ...getTextChanges(state, request.text),
    ...{ ablate, overlay, reverse, measure, drop, tying, anchor },
    bos: description.has_bos,
    append: description.appended_ids,
    level: "token",
    layer: cell.layer,
    query: hasPositionColumns(result) ? cell.column : description.token_count - 1,
  };
  if (cell.component === "head") return { ...changes, tab: "attention", head: cell.column };
  return { ...changes, tab: "model", head: state.head ?? 0, model_stage: MODEL_STAGES[cell.component] };
}
