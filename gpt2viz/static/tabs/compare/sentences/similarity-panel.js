// The cosine similarity of the selected words' vectors after each layer.
import { createChart } from "../../../components/chart.js";
import { createRequestPanel } from "../../../components/request-panel.js";
import { createTable } from "../../../components/tables.js";
import { t } from "../../../i18n/index.js";
import { h, setChildren, setText } from "../../../utils/dom.js";
import { formatFixed } from "../../../utils/format.js";
import { SLOTS } from "../presets.js";

function createLastLayerTable(similarities) {
  const seriesNames = ["pair", "same"].filter((name) => name in similarities);
  const rows = seriesNames.map((name) => [
    t(`series.${name}`),
    formatFixed(similarities[name]),
    formatFixed(similarities[`${name}.raw`]),
  ]);
  return createTable([t("compare.last_layer"), t("compare.standardized"), t("compare.raw")], rows, "cosine-table");
}

function createNotes(response) {
  const notes = [t("compare.standardization")];
  if (response.has_first_word) notes.push(t("compare.first_word"));
  response.masked_words.forEach((maskedWords, index) => {
    if (maskedWords.length === 0) return;
    notes.push(t("compare.masked_words", { word: response.words[index], words: maskedWords.join(" ") }));
  });
  return notes.map((note) => h("p.secondary-text", note));
}

export function createSimilarityPanel() {
  const chart = createChart(t("compare.cosine"), "cosines");
  const tableContainer = h("div");
  const noteList = h("div.stack");
  const wordList = h("p", { testid: "compared-words" });
  const content = h("div.result.two-columns", chart, h("div.stack", wordList, tableContainer, noteList));
  return createRequestPanel("compare", content, (response) => {
    const words = response.words.map((word, index) => `${t(`sentence.${SLOTS[index]}`)} “${word}”`);
    setText(wordList, t("compare.sentences.compared_words", { words: words.join(", ") }));
    setChildren(tableContainer, createLastLayerTable(response.final_cosines));
    setChildren(noteList, createNotes(response));
    return chart.render(response.chart, {
      xTitle: t("compare.layer_axis"),
      yTitle: t("compare.cosine"),
      seriesKeyPrefix: "series",
    });
  });
}
