// The payload source of an export, a static site or the Gradio component, which reads precomputed data.
import { getOverlayHeads } from "../state/transitions.js";
import { resolveQuery, resolveSelectedPosition, sliceVector } from "../state/selection.js";
import { range } from "../utils/range.js";
import { RequestError } from "./request-error.js";

function requireMatrix({ text, getMatrix }, layer, head) {
  const [layerCount, headCount] = text.shape;
  if (head >= headCount) throw new RequestError({ code: "no_head", value: head, last: headCount - 1 });
  const matrix = getMatrix(layer, head);
  if (!matrix) throw new RequestError({ code: "no_layer", value: layer, last: layerCount - 1 });
  return matrix;
}

/** Returns the weight from the selected query to the key `state.toward`, for each head. */
function computeKeyWeights(state, { text, getMatrix }) {
  const [layerCount, headCount] = text.shape;
  const keys = text.keys ?? text.queries;
  const row = resolveQuery(state.query, text) - text.queries.first_position;
  const column = state.toward < keys.labels.length ? Math.max(0, state.toward - keys.first_position) : 0;
  return range(0, layerCount * headCount).map((index) => {
    const matrix = getMatrix(Math.floor(index / headCount), index % headCount);
    return matrix?.[row][column] || 0;
  });
}

function computeVectors(state, levelData) {
  const position = resolveSelectedPosition(state, levelData.text);
  return [[state.layer, state.head], ...getOverlayHeads(state)].map(([layer, head]) =>
    sliceVector({ ...levelData, matrix: requireMatrix(levelData, layer, head) }, position, state.reverse),
  );
}

/**
 * `loadData(state)` returns, or resolves to, the result of `unpackExportData` for that state's model and text.
 * `layers` lists the exported layers, or is null if all were exported.
 */
export function createEmbeddedSource(loadData, layers = null) {
  let latestData = null;

  async function getPayloads(state, payloadNames) {
    const data = await loadData(state);
    latestData = data;
    const typeData = data.attention_types[state.kind ?? data.state.kind];
    if (!typeData) throw new RequestError({ code: "invalid_value", name: "kind", value: state.kind });
    const levelData = typeData.levels[state.level];
    const tying = data.state.tying ? (state.tying ?? data.state.tying) : "default";
    const computedPayloads = {
      scores: () => typeData.scores,
      matrix: () => requireMatrix(levelData, state.layer, state.head),
      predictions: () => data.predictions[tying],
      characters: () => data.characters[tying],
      key_weights: () => computeKeyWeights(state, levelData),
      vectors: () => computeVectors(state, levelData),
    };
    return Object.fromEntries(payloadNames.map((name) => [name, levelData[name] ?? computedPayloads[name]()]));
  }

  const getAttentionTypeChanges = (kind) => latestData.attention_types[kind].fixed_state;
  const hasLevel = (level) => level in Object.values(latestData.attention_types)[0].levels;
  return { isLive: false, layers, hasLevel, getPayloads, getAttentionTypeChanges };
}
