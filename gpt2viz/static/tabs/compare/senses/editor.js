// One sense's sentences. A copy of the text lies behind the text area, with the numbers and the compared words.
import { createTextArea } from "../../../components/controls.js";
import { t } from "../../../i18n/index.js";
import { h, setChildren, setText } from "../../../utils/dom.js";
import { getSenseSentences, getSenseText, getSenseTitle, getWord, SENSE_FIELDS } from "../presets.js";

export function formatSenseName(word, sentences, senseIndex) {
  const title = getSenseTitle(word, sentences, senseIndex);
  const name = t("senses.name", { number: senseIndex + 1 });
  return title ? `${name}: ${title}` : name;
}

/** `entry` is `{ sentence, number }` for a compared line, `{ skipReason }` for a skipped one, or undefined. */
function createLine(line, entry) {
  if (entry?.skipReason) {
    return h("div.line.skipped", line, h("span.line-note", t(`senses.skipped.${entry.skipReason}`)));
  }
  if (!entry) return h("div.line", line);
  const { prefix, word, token_labels: tokenLabels } = entry.sentence;
  const start = line.length - line.trimStart().length + prefix.length;
  const stop = start + word.length;
  // The server's text is normalized, so its offsets may not apply to the typed line.
  const content = line.slice(start, stop) === word ? [line.slice(0, start), h("mark", word), line.slice(stop)] : line;
  const note = t(tokenLabels.length === 1 ? "senses.one_token" : "senses.tokens", { word, count: tokenLabels.length });
  return h("div.line", h("b.badge", entry.number), content, h("span.line-note", { testid: "compared-word" }, note));
}

export function createSenseEditor(store, senseIndex) {
  const field = SENSE_FIELDS[senseIndex];
  const label = t("senses.input", { number: senseIndex + 1 });
  const input = createTextArea(label, (text) => store.update({ [field]: text }), field, t("senses.placeholder"));
  const lineList = h("div.lines", { "aria-hidden": true, testid: `${field}-lines` });
  const title = h("h2");
  const status = h("span.secondary-text", { testid: `${field}-count` });
  const element = h(
    `section.panel.sense-${senseIndex + 1}`,
    h("div.card-header", title, status),
    h("div.sense-editor", lineList, input),
  );
  input.dir = "ltr"; // The copy's gutters do not follow the text's direction.

  /** `entries` pairs each sentence of the latest response with its entry. An edited line has none. */
  element.render = (state, entries) => {
    const text = getSenseText(state, senseIndex);
    const unusedEntries = [...entries];
    const lines = text.split("\n").map((line) => {
      const index = unusedEntries.findIndex((entry) => entry.text === line.trim());
      return createLine(line, index < 0 ? undefined : unusedEntries.splice(index, 1)[0]);
    });
    const skippedCount = entries.filter((entry) => entry.skipReason).length;
    const counts = { count: entries.length - skippedCount, skippedCount };
    input.setValue(text);
    setChildren(lineList, lines);
    setText(title, formatSenseName(getWord(state), getSenseSentences(state, senseIndex), senseIndex));
    setText(status, entries.length === 0 ? "" : t(skippedCount ? "senses.count.skipped" : "senses.count", counts));
  };
  return element;
}
