// State transitions that several controls share. Each returns the changes to pass to `store.update`.
import { getDefaultState, getFieldSchemas } from "./schema.js";

const MAX_OVERLAY_HEADS = 3;

export const isSameHead = (left, right) => left[0] === right[0] && left[1] === right[1];

function getDefaults(fieldNames) {
  return Object.fromEntries(fieldNames.map((name) => [name, getDefaultState()[name]]));
}

/** Selects `model`, and resets the fields whose values may be invalid for it. */
export function getModelChanges(model) {
  const fields = getFieldSchemas();
  const resetFieldNames = Object.keys(fields).filter((name) => fields[name].reset_on_model_change);
  return { model, ...getDefaults(resetFieldNames) };
}

/** Sets `text` in place of the typed and the generated text. A new first character also resets the ranked tokens. */
export function getTextChanges(state, text) {
  const resetFieldNames = text[0] === state.text[0] ? ["append", "pick"] : ["append", "pick", "token", "versus"];
  return { text, ...getDefaults(resetFieldNames) };
}

/** Opens or closes the collapsible section `sectionName`. */
export function getSectionChanges(state, sectionName, isOpen) {
  const otherSections = state.open.filter((name) => name !== sectionName);
  return { open: isOpen ? [...otherSections, sectionName] : otherSections };
}

/** Adds the head to the picture, replacing the oldest one at the limit, or removes it if it is already there. */
export function getOverlayChanges(state, headIndex) {
  const otherHeads = state.overlay.filter((other) => !isSameHead(other, headIndex));
  const isRemoval = otherHeads.length < state.overlay.length;
  return { overlay: isRemoval ? otherHeads : [...otherHeads, headIndex].slice(-MAX_OVERLAY_HEADS) };
}

/** Returns the overlay heads that the picture draws. Rollout has no heads. */
export const getOverlayHeads = (state) =>
  state.measure === "rollout" ? [] : state.overlay.slice(0, MAX_OVERLAY_HEADS);
