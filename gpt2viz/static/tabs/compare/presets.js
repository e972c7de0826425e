// The presets, and the sentences that a state selects. The server reads presets.json too.
import { selectTranslation } from "../../i18n/index.js";

const presetResponse = await fetch(new URL("presets.json", import.meta.url));
export const { words: PRESETS, pairs: PAIR_PRESETS } = await presetResponse.json();

export const SENSE_FIELDS = ["sense1", "sense2"];
export const SLOTS = ["a", "b", "c"];
// The [sense, sentence] indexes that fill each slot. The baseline C has the sense of A.
export const SLOT_SOURCES = { a: [0, 0], b: [1, 0], c: [0, 1] };
const SLOT_FIELDS = SLOTS.flatMap((slot) => [slot, `q${slot}`]);

export const getWord = (state) => state.word ?? PRESETS[0].word;

export const findPreset = (word) => PRESETS.find((preset) => preset.word === word.trim().normalize());

export const findPresetOfText = (text) =>
  PRESETS.find(({ senses }) => senses.some(({ texts }) => texts.includes(text)));

/** Returns a sense's sentences, one a line. A preset's sentences are the default only for the preset's word. */
export function getSenseText(state, senseIndex) {
  return state[SENSE_FIELDS[senseIndex]] ?? findPreset(getWord(state))?.senses[senseIndex].texts.join("\n") ?? "";
}

export function getSenseSentences(state, senseIndex) {
  const lines = getSenseText(state, senseIndex).split("\n");
  return lines.map((line) => line.trim()).filter(Boolean);
}

/** Returns the preset's name for a sense that has only the preset's sentences and the user's, or else null. */
export function getSenseTitle(word, sentences, senseIndex) {
  const senses = findPreset(word)?.senses;
  const hasSentenceOf = ({ texts }) => texts.some((text) => sentences.includes(text));
  if (!senses || !hasSentenceOf(senses[senseIndex]) || hasSentenceOf(senses[1 - senseIndex])) return null;
  return selectTranslation(senses[senseIndex].title);
}

export const isPresetSelected = (state, preset) =>
  findPreset(getWord(state)) === preset && SENSE_FIELDS.every((field) => state[field] === null);

export const getPresetChanges = ({ word }) => ({ word, sense1: null, sense2: null, sense_layer: null });

export const isSentenceViewOpen = (state) => SLOT_FIELDS.some((field) => state[field] !== null);

export const getClosedSentenceViewChanges = () => Object.fromEntries(SLOT_FIELDS.map((field) => [field, null]));

/** Returns the sentence in `slot` of the three-sentence view, which defaults to the first preset's. */
export function getSlotSentence(state, slot) {
  const [senseIndex, sentenceIndex] = SLOT_SOURCES[slot];
  return state[slot] ?? PRESETS[0].senses[senseIndex].texts[sentenceIndex];
}
