// The server's configuration, and lookups in its model list.

export const GPT2_MODEL = "openai-community/gpt2";
export const MULTILINGUAL_BERT_MODEL = "google-bert/bert-base-multilingual-cased";

/** The response of the `server` route: `ServerConfigPayload` in server/routers/page.py. */
export const serverConfig = {};

export const findModel = (name) => serverConfig.models.find((model) => model.name === name);

/** Returns the model `name` if it supports `feature`, and otherwise the first that does. The twins support all. */
export function findModelWithFeature(name, feature) {
  return [findModel(name), ...serverConfig.models].find((model) => model.features.includes(feature));
}
