// The live page's notices about the selected model, including those for a text that it does not support.
import { findModel, MULTILINGUAL_BERT_MODEL } from "../../api/server-config.js";
import { getModelTitle, getModelTitleWithSize, t } from "../../i18n/index.js";
import { getModelChanges, getTextChanges } from "../../state/transitions.js";
import { containsHangul } from "../../utils/hangul.js";

const KOREAN_MODELS = [MULTILINGUAL_BERT_MODEL, "korean-tied"];
const DATE_EXAMPLES = ["2027년 1월 4일", "4 January 2027"];
const T5_EXAMPLE = "translate English to German: The house is small.";

const createNotice = (name, actions = [], values = {}) => ({ name, actions, text: t(`notice.${name}`, values) });

function createModelAction(model) {
  return { label: getModelTitleWithSize(model), changes: getModelChanges(model.name), testid: `use-${model.group}` };
}

/** Returns notices in the format of `createNotices`. */
export function getModelNotices(state, { architecture }) {
  const model = findModel(state.model);
  const createTextAction = (text) => ({ label: text, changes: getTextChanges(state, text) });
  const notices = [];
  if (model.name === "untrained") {
    notices.push(createNotice("untrained"));
  } else if (containsHangul(state.text) && !model.korean) {
    const actions = KOREAN_MODELS.map(findModel).filter(Boolean).map(createModelAction);
    notices.push(createNotice("english", actions, { model: getModelTitle(model) }));
  }
  if (model.license) notices.push(createNotice("license", [], model));
  if (model.name === "dates") {
    notices.push(createNotice("dates", DATE_EXAMPLES.map(createTextAction)));
  } else if (architecture === "encoder-decoder" && /t5/i.test(model.name) && !state.text.includes(":")) {
    notices.push(createNotice("task", [createTextAction(T5_EXAMPLE)]));
  }
  return notices;
}
