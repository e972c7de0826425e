// Language selection and translation. Every string is an [English, Korean] pair, so neither language can lack one.
import { formatInteger } from "../utils/format.js";
import attentionStrings from "./strings/attention.js";
import errorStrings from "./strings/errors.js";
import modelErrorStrings from "./strings/model-errors.js";
import pageStrings from "./strings/page.js";
import termStrings from "./strings/terms.js";
import detailStrings from "./strings/details.js";

const LANGUAGES = ["en", "ko"]; // In the order of each string pair.
const STORAGE_KEY = "gpt2viz-language";
const strings = {
  ...pageStrings,
  ...errorStrings,
  ...modelErrorStrings,
  ...attentionStrings,
  ...detailStrings,
  ...termStrings,
};

function readStoredLanguage() {
  try {
    return localStorage.getItem(STORAGE_KEY);
  } catch {
    return null; // A sandboxed iframe has no localStorage.
  }
}

function detectLanguage(linkLanguage) {
  const preferredTags = [linkLanguage, readStoredLanguage(), ...navigator.languages];
  return preferredTags.map((tag) => tag?.slice(0, 2)).find((code) => LANGUAGES.includes(code)) ?? "en";
}

let currentLanguage = detectLanguage(new URLSearchParams(location.hash.slice(1)).get("lang"));

export const getLanguage = () => currentLanguage;

/** A link's language applies to this visit only. Null restores the user's own. */
export function applyLinkLanguage(language) {
  currentLanguage = detectLanguage(language);
}

export function setLanguage(language) {
  currentLanguage = language;
  try {
    localStorage.setItem(STORAGE_KEY, language);
  } catch {
    // Without localStorage, the language persists only until a reload.
  }
}

/** Adds the strings of a lazily loaded tab. */
export function registerStrings(tabStrings) {
  Object.assign(strings, tabStrings);
}

export const hasString = (key) => Object.hasOwn(strings, key);

export const selectTranslation = (translations) => translations[LANGUAGES.indexOf(currentLanguage)];

/** Returns the translation of `key`, with each `{name}` placeholder replaced by `values[name]`. */
export function t(key, values = {}) {
  return fillPlaceholders(getTemplate(key), values);
}

export function getTemplate(key) {
  if (!hasString(key)) throw new Error(`Unknown translation key: ${key}`);
  return selectTranslation(strings[key]);
}

export function fillPlaceholders(template, values) {
  return template.replace(/\{(\w+)\}/g, (_, name) =>
    Number.isInteger(values[name]) ? formatInteger(values[name]) : values[name],
  );
}

export function getModelTitle(model) {
  const key = `model.${model.name}`;
  return hasString(key) ? t(key) : model.title;
}

/** Appends the download size if the server has not downloaded `model` yet. */
export function getModelTitleWithSize(model) {
  const title = getModelTitle(model);
  return model.is_ready ? title : `${title} (↓ ${model.megabytes} MB)`;
}

/** Formats a head as "L0 H11". A null `layer` or `head` is the mean over them. */
export function formatHeadName(layer, head) {
  if (layer === null && head === null) return t("head.mean_of_all");
  if (layer === null) return t("head.mean_of_layers", { head });
  return head === null ? t("head.mean_of_heads", { layer }) : `L${layer} H${head}`;
}
