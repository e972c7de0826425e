// The selected word's weights, as the sentence picture and the weight table display them.
import { getOverlayHeads, isSameHead } from "./transitions.js";

const isOnAxis = (position, axis) =>
  position !== null && position >= axis.first_position && position < axis.labels.length;

/** Returns `query` if it is a position in the text, and the default position otherwise. */
export const resolveQuery = (query, text) => (isOnAxis(query, text.queries) ? query : text.default_query);

/** Reversed cross-attention selects an input word, which is a key. Every other view selects a query. */
export function resolveSelectedPosition(state, text) {
  if (!(state.reverse && text.keys)) return resolveQuery(state.query, text);
  return isOnAxis(state.toward, text.keys) ? state.toward : text.keys.first_position;
}

/** Returns the row or, if `isReverse`, the column at `position`. Returns null if a zoomed matrix lacks it. */
export function sliceVector({ text, frame, matrix }, position, isReverse) {
  if (!isReverse) return matrix[position - frame.rows[0]] ?? null;
  if (matrix.length < text.queries.labels.length - text.queries.first_position) return null;
  const column = position - (text.keys ?? text.queries).first_position;
  return Float32Array.from(matrix, (row) => row[column]);
}

/** Ignores NaN, which marks a masked cell. */
export function findMaxValue(vectors) {
  let maxValue = 0;
  for (const vector of vectors) {
    for (const value of vector) {
      if (value > maxValue) maxValue = value;
    }
  }
  return maxValue;
}

/** Returns the value that gets the full color. Weights have a fixed scale; value norms have no upper bound. */
export const getScaleMaximum = (measure, vectors) => (measure === "value-norm" ? findMaxValue(vectors) || 1 : 1);

/**
 * Resolves to `{ position, isReverse, originAxis, targetAxis, series, scaleMaximum }`. `position` is on `originAxis`.
 * Each series is `{ layer, head, colorIndex, values }`, with one value for each displayed position of `targetAxis`.
 */
export async function loadSelection(source, payloads, state, position) {
  const { text } = payloads;
  const heads = [[state.layer, state.head], ...getOverlayHeads(state)];
  let vectors = [heads.length === 1 && sliceVector(payloads, position, state.reverse)];
  if (!vectors[0]) {
    const positionField = state.reverse && text.keys ? "toward" : "query";
    ({ vectors } = await source.getPayloads({ ...state, [positionField]: position }, ["vectors"]));
  }
  const series = heads
    .map(([layer, head], index) => ({ layer, head, colorIndex: index, values: vectors[index] }))
    .filter((_, index) => index === 0 || !isSameHead(heads[index], heads[0]));
  const keys = text.keys ?? text.queries;
  return {
    position,
    isReverse: state.reverse,
    originAxis: state.reverse ? keys : text.queries,
    targetAxis: state.reverse ? text.queries : keys,
    series,
    scaleMaximum: getScaleMaximum(state.measure, [...payloads.matrix, ...vectors]),
  };
}

/** Returns the indexes of the `count` largest unmasked values, largest first. */
export function findTopIndexes(values, count) {
  const unmaskedIndexes = [...values.keys()].filter((index) => !Number.isNaN(values[index]));
  return unmaskedIndexes.sort((left, right) => values[right] - values[left]).slice(0, count);
}
