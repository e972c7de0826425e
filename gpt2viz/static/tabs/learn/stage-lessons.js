// The lessons that embed one part of the Model tab's picture.
import { createStagePicture } from "../model/stage-picture.js";
import { STAGES_BY_PART } from "../model/stages.js";

// By the picture's field: the page's field that stores it.
const PAGE_FIELDS = {
  query: "lesson_token",
  layer: "block",
  head: "block_head",
  model_stage: "stage",
  temperature: "lesson_temperature",
};

/** Displays the stage `getDefaultStage(state)` while the selected stage belongs to another part. */
export function createStageFigure(store, part, getDefaultStage) {
  function storeChanges(changes) {
    const entries = Object.entries(changes).filter(([field]) => field in PAGE_FIELDS);
    store.update(Object.fromEntries(entries.map(([field, value]) => [PAGE_FIELDS[field], value])));
  }

  const picture = createStagePicture(part, storeChanges);
  const renderPicture = picture.render;
  const getStage = (state) => (STAGES_BY_PART[part].includes(state.stage) ? state.stage : getDefaultStage(state));

  function getValues(state) {
    const entries = Object.entries(PAGE_FIELDS).map(([field, pageField]) => [field, state[pageField]]);
    return { ...Object.fromEntries(entries), model_stage: getStage(state) };
  }

  return Object.assign(picture, {
    getStage,
    render: (state, model) => renderPicture({ ...getValues(state), text: state.text, model }),
    getLink: (state) => ({ changes: { ...getValues(state), tab: "model", level: "token" } }),
  });
}

export const createEmbeddingsLesson = (store) => createStageFigure(store, "input", () => "embedding");

export const createLogitsLesson = (store) => createStageFigure(store, "output", () => "softmax");
