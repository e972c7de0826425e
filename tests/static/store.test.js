import assert from "node:assert/strict";
import { test } from "node:test";
import {
  getDefaultState,
  getFieldChoices,
  getPayloadDependencies,
  setViewSchema,
} from "../../gpt2viz/static/state/schema.js";
import { createStore } from "../../gpt2viz/static/state/store.js";
import { getModelChanges, getSectionChanges, getTextChanges } from "../../gpt2viz/static/state/transitions.js";
import { loadViewSchema } from "./load-schema.js";

const schema = loadViewSchema();
setViewSchema(schema);

test("the initial state overrides the defaults", () => {
  const { state } = createStore({ layer: 4 });
  assert.equal(state.layer, 4);
  assert.equal(state.text, "나는 오늘 SSAFY에 간다");
  assert.deepEqual(Object.keys(state), Object.keys(schema.fields));
});

test("an update replaces the state object and leaves the previous one unchanged", () => {
  const store = createStore({ layer: 4 });
  const previousState = store.state;
  store.update({ head: 11 });
  assert.deepEqual(store.state, { ...previousState, head: 11 });
  assert.equal(previousState.head, 0);
  assert.equal(getDefaultState().head, 0);
});

test("a listener is called on subscription and after every update", () => {
  const store = createStore({});
  const layers = [];
  store.subscribe((state) => layers.push(state.layer));
  store.update({ layer: 3 });
  store.update({});
  assert.deepEqual(layers, [0, 3, 3]);
});

test("a later listener never receives a state that an earlier listener has replaced", () => {
  const store = createStore({});
  const layers = [];
  store.subscribe((state) => {
    if (state.layer > 11) store.update({ layer: 11 });
  });
  store.subscribe((state) => layers.push(state.layer));
  store.update({ layer: 99 });
  assert.deepEqual(layers, [0, 11, 11]);
});

test("a change of model resets exactly the model-specific fields", () => {
  assert.deepEqual(getModelChanges("dates"), {
    model: "dates",
    target: "",
    bos: false,
    append: [],
    ablate: [],
    tying: null,
    kind: null,
    drop: false,
    measure: "weight",
    layer: 0,
    head: 0,
    anchor: null,
    overlay: [],
    sort: "none",
    toward: null,
    token: null,
    versus: null,
    off: [0],
    block: 0,
    block_head: 0,
    lesson_heads: [],
    lesson_token: null,
    follow_id: null,
    sense_layer: null,
    sentences_head: null,
    sentences_layer: null,
  });
});

test("an edit keeps the selection and discards generated tokens", () => {
  assert.deepEqual(getTextChanges({ text: "The cat" }, "The cat sat"), { text: "The cat sat", append: [], pick: null });
});

test("replacing the first character of the text resets the ranked tokens", () => {
  const expected = { text: "A dog", append: [], pick: null, token: null, versus: null };
  assert.deepEqual(getTextChanges({ text: "The cat" }, "A dog"), expected);
});

test("opening or closing a section keeps the other sections", () => {
  assert.deepEqual(getSectionChanges({ open: ["more"] }, "lens", true), { open: ["more", "lens"] });
  assert.deepEqual(getSectionChanges({ open: ["more", "lens"] }, "more", false), { open: ["lens"] });
});

test("choices come from Literal types and from explicit lists", () => {
  assert.deepEqual(getFieldChoices("kind"), ["encoder", "decoder", "cross"]);
  assert.deepEqual(getFieldChoices("open"), ["more", "worksheet", "lens"]);
  assert.deepEqual(getFieldChoices("scale"), [1, 0.5, 0.2, 0.1, 0.05, 0.02]);
});

test("every payload dependency is a state field", () => {
  for (const payloadName of Object.keys(schema.payload_dependencies)) {
    const unknownFields = getPayloadDependencies(payloadName).filter((name) => !Object.hasOwn(schema.fields, name));
    assert.deepEqual(unknownFields, [], payloadName);
  }
});
