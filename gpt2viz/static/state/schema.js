// Access to the view schema, which `ViewState` in views/state.py declares.

let viewSchema = null;
let defaultState = null;

/** Must be called before any other function in state/. */
export function setViewSchema(schema) {
  viewSchema = schema;
  const entries = Object.entries(schema.fields).map(([name, field]) => [name, field.default]);
  defaultState = Object.freeze(Object.fromEntries(entries));
}

export const getDefaultState = () => defaultState;

/** Returns the schema of each field by name, in link order. */
export const getFieldSchemas = () => viewSchema.fields;

export const getFieldChoices = (fieldName) => viewSchema.fields[fieldName].link.choices;

export const getPayloadDependencies = (payloadName) => viewSchema.payload_dependencies[payloadName];

/** Returns a string that is equal for two states if and only if they give the same payload `payloadName`. */
export function getPayloadKey(state, payloadName) {
  return JSON.stringify(getPayloadDependencies(payloadName).map((field) => state[field]));
}
