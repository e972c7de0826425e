// Converts between the view state and a URL fragment. The format is released, and documented in docs/guide.md.
import { getFieldSchemas } from "./schema.js";

const MAX_LIST_LENGTH = 2048;
const MAX_REPORTED_KEY_LENGTH = 20;
const START_MARKER = "v=1";
const END_MARKER = "end=1";

function parseNumber(text, { minimum, maximum }) {
  const value = Number(text);
  const isInRange = text.trim() !== "" && value >= (minimum ?? -Infinity) && value <= (maximum ?? Infinity);
  return isInRange ? value : undefined;
}

function parseInteger(text, linkSchema) {
  return /^\d{1,9}$/.test(text) ? parseNumber(text, linkSchema) : undefined;
}

// One parser for each `LinkFormat` in views/state.py. A parser returns undefined if `text` is invalid.
const PARSERS = {
  text: (text) => text.replace(/\r\n?/g, "\n"),
  boolean: (text) => (text === "0" || text === "1" ? text === "1" : undefined),
  integer: parseInteger,
  integer_or_mean: (text, linkSchema) => (text === "mean" ? null : parseInteger(text, linkSchema)),
  integer_or_last: (text, linkSchema) => (text === "last" ? null : parseInteger(text, linkSchema)),
  number: parseNumber,
  choice: (text, { choices }) => choices.find((choice) => String(choice) === text),
  head_index: (text) => (/^\d{1,3}\.\d{1,3}$/.test(text) ? text.split(".").map(Number) : undefined),
};

/** Returns undefined if `key` is not a link key or `text` is invalid for it. */
function parseValue(key, text) {
  const fields = getFieldSchemas();
  if (!Object.hasOwn(fields, key)) return undefined;
  const linkSchema = fields[key].link;
  const parseItem = (itemText) => PARSERS[linkSchema.format](itemText, linkSchema);
  if (!linkSchema.is_list) return parseItem(text);
  const items = text ? text.split(",").map(parseItem) : [];
  return items.includes(undefined) || items.length > MAX_LIST_LENGTH ? undefined : items;
}

/** Returns false if `parameter` has malformed percent-encoding, as when a link is truncated inside a character. */
function isDecodable(parameter) {
  try {
    decodeURIComponent(parameter);
    return true;
  } catch {
    return false;
  }
}

/**
 * Returns the state fields that `fragment` sets, its unknown or malformed keys, and whether it has a start marker
 * without an end marker. A link without markers, such as a hand-written one, is never truncated.
 */
export function parseFragment(fragment) {
  const parameters = fragment.replace(/^#?\??/, "").split("&");
  const state = {};
  const invalidKeys = [];
  for (const parameter of parameters) {
    if (["", START_MARKER, END_MARKER].includes(parameter)) continue;
    const [[key, text]] = new URLSearchParams(`&${parameter}`); // The prefix keeps a leading "?" in the key.
    const value = parseValue(key, key === "lang" ? text.slice(0, 2) : text);
    if (value !== undefined) state[key] = value;
    const isAccepted = value !== undefined || key === "lang";
    if (!isAccepted || !isDecodable(parameter)) invalidKeys.push(key.slice(0, MAX_REPORTED_KEY_LENGTH));
  }
  for (const [key, { link }] of Object.entries(getFieldSchemas())) {
    if (link.default_field && !(key in state)) state[key] = state[link.default_field] ?? null;
  }
  return { state, invalidKeys, isTruncated: parameters.includes(START_MARKER) && !parameters.includes(END_MARKER) };
}

function formatValue(value, format) {
  if (value === null) return format === "integer_or_last" ? "last" : "mean";
  if (typeof value === "boolean") return value ? "1" : "0";
  if (Array.isArray(value)) return value.map((item) => (Array.isArray(item) ? item.join(".") : item)).join(",");
  return String(value);
}

/** Also escapes the characters that chat apps treat as formatting or as the end of a link. */
function encodeValue(text) {
  const escapeCharacter = (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
  return encodeURIComponent(text.toWellFormed()).replace(/[!'()*_~]/g, escapeCharacter);
}

/** Returns the fragment for `state`, including the "#". Optional keys with default values are omitted. */
export function formatFragment(state) {
  const parameters = [];
  for (const [key, { link, default: defaultValue }] of Object.entries(getFieldSchemas())) {
    const omittedValue = link.default_field ? state[link.default_field] : defaultValue;
    if (link.always_written || JSON.stringify(state[key]) !== JSON.stringify(omittedValue)) {
      parameters.push(`${key}=${encodeValue(formatValue(state[key], link.format))}`);
    }
  }
  return `#${[START_MARKER, ...parameters, END_MARKER].join("&")}`;
}
