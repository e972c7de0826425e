import assert from "node:assert/strict";
import { test } from "node:test";
import { formatFragment, parseFragment } from "../../gpt2viz/static/state/link.js";
import { getDefaultState, setViewSchema } from "../../gpt2viz/static/state/schema.js";
import { loadViewSchema } from "./load-schema.js";

const schema = loadViewSchema();
setViewSchema(schema);

const ALL_KEYS_FRAGMENT =
  "#text=The+cat+sat&model=openai-community%2Fgpt2&layer=mean&head=11&level=token&query=2&tying=untied&untied=copy" +
  "&tab=learn&open=more%2Clens&bos=1&drop=1&append=464%2C13&ablate=10.7%2C11.10&zoom=0&target=Der&kind=cross" +
  "&measure=value-norm&sort=induction&toward=1&token=5335&versus=1757&temperature=0.7&sample=1&top_k=40&top_p=0.9" +
  "&seed=7&experiment=twins&scale=0.02&swap=tuned&pair=korean&lesson=8&a=%EC%9D%80%ED%96%89&b=bank&c=&qa=0&qb=1&qc=2";
const ALL_KEYS_STATE = {
  text: "The cat sat",
  model: "openai-community/gpt2",
  layer: null,
  head: 11,
  level: "token",
  query: 2,
  anchor: 2,
  tying: "untied",
  untied: "copy",
  tab: "learn",
  open: ["more", "lens"],
  bos: true,
  drop: true,
  append: [464, 13],
  ablate: [
    [10, 7],
    [11, 10],
  ],
  zoom: 0,
  target: "Der",
  kind: "cross",
  measure: "value-norm",
  sort: "induction",
  toward: 1,
  token: 5335,
  versus: 1757,
  temperature: 0.7,
  sample: true,
  top_k: 40,
  top_p: 0.9,
  seed: 7,
  experiment: "twins",
  scale: 0.02,
  swap: "tuned",
  pair: "korean",
  lesson: 8,
  a: "은행",
  b: "bank",
  c: "",
  qa: 0,
  qb: 1,
  qc: 2,
};

const createResult = (state, invalidKeys = []) => ({
  state: { anchor: null, ...state },
  invalidKeys,
  isTruncated: false,
});

test("a hand-written link is parsed", () => {
  const expected = { text: "The cat sat", model: "gpt2", layer: 4, head: 11, level: "word", query: 2, anchor: 2 };
  assert.deepEqual(
    parseFragment("#text=The+cat+sat&model=gpt2&layer=4&head=11&level=word&query=2"),
    createResult(expected),
  );
});

test("every released key is parsed", () => {
  assert.deepEqual(parseFragment(ALL_KEYS_FRAGMENT), createResult(ALL_KEYS_STATE));
});

test("a written link has markers, %20 for spaces, and no default values except for five keys", () => {
  const fragment = formatFragment({ ...getDefaultState(), text: "a b." });
  assert.equal(fragment, "#v=1&text=a%20b.&model=&layer=0&head=0&level=word&end=1");
});

test("every proper prefix of a written link that includes the start marker is truncated", () => {
  const fragment = formatFragment({ ...getDefaultState(), ...ALL_KEYS_STATE, text: "나는 &end=1 간다" });
  for (let length = "#v=1".length; length < fragment.length; length++) {
    assert.ok(parseFragment(fragment.slice(0, length)).isTruncated, fragment.slice(0, length));
  }
  assert.equal(parseFragment(fragment).isTruncated, false);
});

test("an empty fragment sets no link key", () => {
  for (const fragment of ["", "#", "#?"]) assert.deepEqual(parseFragment(fragment), createResult({}));
});

test("line endings are normalized", () => {
  assert.equal(parseFragment("#text=a%0D%0Ab%0Dc").state.text, "a\nb\nc");
});

test("the lang key accepts a language tag, and ignores an unknown language", () => {
  assert.deepEqual(parseFragment("#lang=ko-KR"), createResult({ lang: "ko" }));
  assert.deepEqual(parseFragment("#lang=fr"), createResult({}));
});

const INVALID_PARAMETERS = [
  "layer=-1",
  "head=1.5",
  "query=mean",
  "query=1234567890",
  "level=letter",
  "bos=true",
  "zoom=13",
  "scale=1.0",
  "lesson=9",
  "top_k=0",
  "temperature=5",
  "temperature=",
  "top_p=0",
  "top_p=NaN",
  "ablate=1",
  "append=1,,2",
  "open=more,other",
  "anchor=mean",
  "constructor=1",
  "__proto__=1",
];
for (const parameter of INVALID_PARAMETERS) {
  test(`${parameter} is reported as invalid and the other keys are kept`, () => {
    const [key] = parameter.split("=");
    assert.deepEqual(parseFragment(`#${parameter}&text=a`), createResult({ text: "a" }, [key]));
  });
}

test("numeric bounds are inclusive", () => {
  assert.deepEqual(parseFragment("#temperature=0.1&temperature=2&top_p=0.01&top_p=1&top_k=1").invalidKeys, []);
});

test("a list has at most 2048 items", () => {
  const createFragment = (itemCount) => `#append=${Array(itemCount).fill(1).join(",")}`;
  assert.equal(parseFragment(createFragment(2048)).state.append.length, 2048);
  assert.deepEqual(parseFragment(createFragment(2049)).invalidKeys, ["append"]);
});

test("text that is truncated inside a character is kept and reported", () => {
  const { state, invalidKeys } = parseFragment("#text=%EB%82%98%EB%8A");
  assert.equal(state.text, "나\uFFFD");
  assert.deepEqual(invalidKeys, ["text"]);
});

test("a reported key is truncated to 20 characters", () => {
  assert.deepEqual(parseFragment(`#${"k".repeat(30)}=1`).invalidKeys, ["k".repeat(20)]);
});

/** Returns a function that generates integers in [0, limit) with the Park-Miller generator. */
function createRandomGenerator(seed) {
  let generatorState = seed;
  return (limit) => {
    generatorState = (generatorState * 48271) % 2147483647;
    return generatorState % limit;
  };
}

function generateState(generateInteger) {
  const characters = [..."aZ0 &=#%+,.?/\n\t<\"'간다😀"];
  const selectItem = (items) => items[generateInteger(items.length)];
  const generateList = (generateItem) => Array.from({ length: generateInteger(8) }, generateItem);
  const generators = {
    text: () => generateList(() => selectItem(characters)).join(""),
    boolean: () => selectItem([false, true]),
    integer: ({ minimum, maximum }) => (minimum ?? 0) + generateInteger(maximum ?? 999_999_999),
    integer_or_last: () => selectItem([null, generateInteger(1024)]),
    integer_or_mean: () => selectItem([null, generateInteger(48)]),
    number: ({ minimum, maximum }) => minimum + ((maximum - minimum) * generateInteger(1000)) / 1000,
    choice: ({ choices }) => selectItem(choices),
    head_index: () => [generateInteger(1000), generateInteger(1000)],
  };
  const state = { ...getDefaultState() };
  for (const [name, { link }] of Object.entries(schema.fields)) {
    const keepsDefault = generateInteger(3) === 0;
    if (keepsDefault) continue;
    const generateValue = () => generators[link.format](link);
    state[name] = link.is_list ? generateList(generateValue) : generateValue();
  }
  return state;
}

test("parsing a written link restores the state", () => {
  const generateInteger = createRandomGenerator(20270108);
  for (let iteration = 0; iteration < 1000; iteration++) {
    const expected = generateState(generateInteger);
    const { hash } = new URL(formatFragment(expected), "http://localhost/");
    const { state, invalidKeys } = parseFragment(hash);
    assert.deepEqual({ ...getDefaultState(), ...state }, expected, hash);
    assert.deepEqual(invalidKeys, [], hash);
  }
});
