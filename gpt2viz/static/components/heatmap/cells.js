// The cells that the heatmap displays, on the page and in a saved figure.
import { t } from "../../i18n/index.js";
import { getScaleMaximum } from "../../state/selection.js";
import { getWeightColorStops } from "../../utils/colors.js";

/** Returns NaN if every value is masked. */
function sumUnmasked(values) {
  let total = NaN;
  for (const value of values) {
    if (!Number.isNaN(value)) total = (total || 0) + value;
  }
  return total;
}

/**
 * A zoomed heatmap gets an extra column on each side that has weight outside the window, holding its sum.
 * Returns the `rows`, their labels, the color scale, and the labels of any `earlierColumn` and `laterColumn`.
 */
export function computeCells({ text, frame, matrix }, measure) {
  const keys = text.keys ?? text.queries;
  const [startColumn, stopColumn] = frame.columns.map((position) => position - keys.first_position);
  const laterCount = matrix[0].length - stopColumn;
  const earlierColumn = startColumn > 0 && t("heatmap.earlier", { count: startColumn });
  const laterColumn = laterCount > 0 && !text.is_causal && t("heatmap.later", { count: laterCount });

  function cropRow(row) {
    const visibleValues = row.subarray(startColumn, stopColumn);
    if (!earlierColumn && !laterColumn) return visibleValues;
    const earlierSum = earlierColumn ? [sumUnmasked(row.subarray(0, startColumn))] : [];
    const laterSum = laterColumn ? [sumUnmasked(row.subarray(stopColumn))] : [];
    return Float32Array.of(...earlierSum, ...visibleValues, ...laterSum);
  }

  return {
    rows: matrix.map(cropRow),
    rowLabels: text.queries.labels.slice(...frame.rows),
    keyLabels: keys.labels.slice(...frame.columns),
    earlierColumn,
    laterColumn,
    scaleMinimum: 0,
    getColorStops: getWeightColorStops,
    scaleMaximum: getScaleMaximum(measure, matrix),
  };
}

/** Returns the [x, y] vertices, in cells, of the causal mask's staircase. */
export function getMaskPolygon({ rows, earlierColumn }) {
  const columnOffset = earlierColumn ? 1 : 0;
  const steps = rows.flatMap((_, row) => [
    [row + 1 + columnOffset, row],
    [row + 1 + columnOffset, row + 1],
  ]);
  return [...steps, [rows[0].length, 0]];
}

/** Returns how many digits fit in a cell, or 0 if no number does. */
export function getDigitCount(cellWidth, cellHeight) {
  if (cellWidth < 27 || cellHeight < 15) return 0;
  return cellWidth >= 48 ? 3 : 2;
}

export const getAxisTitles = (level) => ({ xTitle: t(`axis.key.${level}`), yTitle: t(`axis.query.${level}`) });
