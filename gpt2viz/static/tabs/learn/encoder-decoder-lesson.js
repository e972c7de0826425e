// Lesson 8: encoder, decoder and cross-attention in a small model that reformats dates.
import { createCompactView } from "../../components/compact-view.js";
import { createTextArea } from "../../components/controls.js";
import { createRequestPanel } from "../../components/request-panel.js";
import { t } from "../../i18n/index.js";
import { h, setChildren } from "../../utils/dom.js";
import { memoizeRender } from "../../utils/memoize.js";

const FIXED_STATE = { model: "dates", level: "token" };
const PARENT_FIELDS = {
  text: "date",
  kind: "date_kind",
  head: "date_head",
  query: "date_query",
  reverse: "date_reverse",
  toward: "date_toward",
};

function createAnswer({ expected, answer, years: [firstYear, lastYear] }) {
  if (expected === null)
    return h("p.warning-text", t("encoder_decoder.unknown_form", { first: String(firstYear), last: String(lastYear) }));
  if (answer !== expected) return h("p.warning-text", t("encoder_decoder.wrong", { answer, expected }));
  return h("p.statistic", `→ ${answer}`);
}

function createFormList(store, examplesByGroup) {
  const createButton = (date) =>
    h("button.example-text", { testid: "date-form", onclick: () => store.navigate({ date }) }, date);
  return Object.entries(examplesByGroup).map(([group, examples]) => [
    h("span.secondary-text", t(`encoder_decoder.forms.${group}`)),
    h("div.row.example-texts", examples.map(createButton)),
  ]);
}

export function createEncoderDecoderLesson(store) {
  const description = h("p", { testid: "kind-about" });
  const dateInput = createTextArea(t("encoder_decoder.date"), (date) => store.update({ date }), "date");
  const answerContainer = h("div.result", { testid: "date-answer", role: "status" });
  const formList = h("div.date-forms");
  const renderForms = memoizeRender((formsJson) => setChildren(formList, createFormList(store, JSON.parse(formsJson))));
  const answerPanel = createRequestPanel("date_answer", answerContainer, (response) => {
    setChildren(answerContainer, createAnswer(response));
    renderForms(JSON.stringify(response.forms));
  });

  function onRender({ payloads }) {
    description.textContent = t(`encoder_decoder.${payloads.text.attention_type}`);
  }

  const view = createCompactView(store, "dates", {
    parentFields: PARENT_FIELDS,
    // This lesson has no switch for the direction, so only a click on the input row of cross-attention reverses it.
    getOverrides: (state) => ({ ...FIXED_STATE, reverse: state.date_reverse && state.date_kind === "cross" }),
    isActive: (state) => state.tab === "learn" && state.lesson === 8,
    controlNames: ["kind", "head"],
    onRender,
  });
  const element = h(
    "div.stack.date-lesson",
    h("div.two-columns", dateInput, answerPanel),
    formList,
    h("p.secondary-text", t("encoder_decoder.forms")),
    h("div.section-heading", description),
    view,
  );
  element.render = ({ date }) => {
    dateInput.setValue(date);
    answerPanel.setRequest({ text: date });
  };
  element.getLink = (state) => {
    const entries = Object.entries(PARENT_FIELDS).map(([field, parentField]) => [field, state[parentField]]);
    return { changes: { ...Object.fromEntries(entries), ...FIXED_STATE } };
  };
  return element;
}
