// The stages of the forward pass that a model's payloads support, and the order in which Step visits them.

// By part and stage: the names of the vectors that the stage's detail displays.
const VECTOR_NAMES = {
  input: { token: [], embedding: ["token_embedding"], position: ["position_embedding", "embedding_sum"] },
  block: {
    block_input: ["residual_input"],
    attention_normalize: ["attention_normalized"],
    attention_norm: ["attention_input"],
    qkv: ["query", "key", "value"],
    attention: [],
    cross_attention: [],
    head_outputs: ["head_outputs"],
    projection: ["attention_output"],
    attention_sum: ["attention_sum"],
    mlp_normalize: ["mlp_normalized"],
    mlp_norm: ["mlp_input"],
    mlp_expand: ["mlp_expanded"],
    mlp_activation: ["mlp_hidden"],
    mlp_output: ["mlp_output"],
    block_output: ["residual_output"],
  },
  output: { final_norm: ["final_norm"], logits: [], softmax: [] },
};
const PARTS = Object.keys(VECTOR_NAMES);

/** By part: every stage that some model has, in order. */
export const STAGES_BY_PART = Object.fromEntries(PARTS.map((part) => [part, Object.keys(VECTOR_NAMES[part])]));

/** Returns "input", "block" or "output". With no stage, the block is displayed. */
export const getPart = (stage) => PARTS.find((part) => stage in VECTOR_NAMES[part]) ?? "block";

/** Returns the [name, vector] pairs of `stage` that `payload`, the payload of its part, has. */
export function getStageVectors(stage, payload) {
  const names = VECTOR_NAMES[getPart(stage)][stage].filter((name) => name in payload.vectors);
  return names.map((name) => [name, payload.vectors[name]]);
}

/** Returns the stages of `part` in order. It has none if its payload was not requested. */
export function listStages(part, payloads) {
  const payload = payloads[`model_${part}`];

  function isSupported(stage) {
    if (stage === "cross_attention") return payload.cross_attention !== null;
    if (part === "output" && payload.predictions.length === 0) return false;
    return VECTOR_NAMES[part][stage].length === 0 || getStageVectors(stage, payload).length > 0;
  }

  return payload ? STAGES_BY_PART[part].filter(isSupported) : [];
}

/** Returns `stage` if the model has it, and null otherwise. */
export const resolveStage = (stage, payloads) => (listStages(getPart(stage), payloads).includes(stage) ? stage : null);

/** Returns the state changes that select each step, in order. `layers` are the blocks to pass through. */
export function listSteps(payloads, layers) {
  const createSteps = (part, changes) =>
    listStages(part, payloads).map((stage) => ({ model_stage: stage, ...changes }));
  return [
    ...createSteps("input"),
    ...layers.flatMap((layer) => createSteps("block", { layer })),
    ...createSteps("output"),
  ];
}

/** Returns the index in `steps` of the selected stage, or -1. */
export const findStepIndex = (steps, { model_stage: stage, layer }) =>
  steps.findIndex((step) => step.model_stage === stage && (!("layer" in step) || step.layer === (layer ?? 0)));
