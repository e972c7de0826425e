// The sense test's conclusion, its evidence, and what to try next.
import { findModel } from "../../../api/server-config.js";
import { translateWithTerms } from "../../../components/terms.js";
import { getModelTitle, getModelTitleWithSize, t } from "../../../i18n/index.js";
import { getModelChanges } from "../../../state/transitions.js";
import { h, setChildren, setText } from "../../../utils/dom.js";
import { formatFixed } from "../../../utils/format.js";
import { containsHangul } from "../../../utils/hangul.js";
import { findPreset } from "../presets.js";

const XLM_R_MODEL = "FacebookAI/xlm-roberta-base";

const formatPValue = (pValue) => (pValue < 0.001 ? "p < 0.001" : `p = ${formatFixed(pValue)}`);

function createEvidence({ test, gaps, min_sentence_count: minimum }) {
  if (!test) return t("senses.evidence.too_few", { minimum });
  const values = {
    count: Math.round(test.p_value * test.split_count),
    total: test.split_count,
    gap: formatFixed(gaps[0]),
    pValue: formatPValue(test.p_value),
  };
  return [
    test.verdict === "control" && `${t("senses.evidence.control", values)} `,
    translateWithTerms(test.is_exact ? "senses.evidence.exact" : "senses.evidence.sampled", values),
  ];
}

function isKoreanPreset({ word, first_texts: firstTexts, second_texts: secondTexts }) {
  const presetTexts = findPreset(word)?.senses.map(({ texts }) => texts);
  return containsHangul(word) && JSON.stringify(presetTexts) === JSON.stringify([firstTexts, secondTexts]);
}

export function createVerdictPanel(store) {
  const verdict = h("p.verdict", { role: "status", testid: "verdict" });
  const evidence = h("p", { testid: "evidence" });
  const presetNote = h("p.secondary-text", { testid: "preset-note" }, t("senses.korean_preset"));
  const selectModel = () => store.navigate(getModelChanges(XLM_R_MODEL));
  const modelButton = h("button.primary", { testid: "compare-xlm-r", onclick: selectModel });
  const element = h(
    "section.panel.verdict-panel",
    h("div", verdict, evidence),
    h("div.suggestion", presetNote, modelButton),
  );

  element.render = (response, request) => {
    const verdictName = response.test?.verdict ?? "none";
    const values = { model: getModelTitle(findModel(request.model)), word: response.word };
    const suggestedModel = findModel(XLM_R_MODEL);
    const isSuggestionUseful =
      containsHangul(response.word) && verdictName !== "separated" && request.model !== XLM_R_MODEL;
    element.dataset.verdict = verdictName;
    setText(verdict, t(`senses.verdict.${verdictName}`, values));
    setChildren(evidence, createEvidence(response));
    presetNote.hidden = !isKoreanPreset(request);
    modelButton.hidden = !(suggestedModel && isSuggestionUseful && response.test);
    if (suggestedModel) setText(modelButton, t("senses.use_model", { model: getModelTitleWithSize(suggestedModel) }));
  };
  return element;
}
