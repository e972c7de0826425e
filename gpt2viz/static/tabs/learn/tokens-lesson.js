// The tokens lesson: the text split into tokens with their ids, by two vocabularies.
import { findModel } from "../../api/server-config.js";
import { createRequestPanel } from "../../components/request-panel.js";
import { createTokenLabel } from "../../components/tables.js";
import { translateWithTerms } from "../../components/terms.js";
import { getModelTitle, t } from "../../i18n/index.js";
import { h, setChildren } from "../../utils/dom.js";

function createTokenization(tokenization, index) {
  const { model, vocabulary_size: vocabularySize, labels, ids, word_indices: wordIndexes } = tokenization;
  const title = index === 0 ? getModelTitle(findModel(model)) : t(`tokens.${model}`);
  const tokens = labels.map((label, position) =>
    h("span.token-piece", createTokenLabel(label), h("span.number", { testid: "token-id" }, ids[position])),
  );
  const words = Object.values(Object.groupBy(tokens, (_, position) => wordIndexes[position]));
  const vocabulary = translateWithTerms("tokens.vocabulary", { count: vocabularySize });
  return h(
    "div.stack.tokenization",
    { testid: "tokenization" },
    h("div.row.picture-heading", h("h3", title), h("span.hint", vocabulary)),
    h(
      "div.token-words",
      words.map((wordTokens) => h("span", wordTokens)),
    ),
    h("p.conclusion", t("tokens.count", { words: words.length, tokens: tokens.length })),
  );
}

export function createTokensLesson() {
  const tokenizations = h("div.stack");
  const content = h("div.result.stack", tokenizations, h("p.hint.section-heading", t("tokens.legend")));
  const panel = createRequestPanel("tokens", content, (response) =>
    setChildren(tokenizations, response.map(createTokenization)),
  );
  panel.render = ({ text }, model) => panel.setRequest({ text, model });
  panel.getLink = () => ({ changes: { level: "token", query: null } });
  return panel;
}
