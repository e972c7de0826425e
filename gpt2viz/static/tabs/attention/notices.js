// One-line notices above the results. A notice is `{ name, text, isWarning, actions }`, and an action is
// `{ label, changes, testid }`, where `changes` is passed to `store.navigate`.
import { formatHeadName, t } from "../../i18n/index.js";
import { h, setChildren } from "../../utils/dom.js";
import { memoizeRender } from "../../utils/memoize.js";

function createWarning(name, actionLabel, changes, values) {
  const action = { label: actionLabel, changes, testid: `reset-${name}` };
  return { name, text: t(`notice.${name}`, values), isWarning: true, actions: [action] };
}

/** Returns a warning for each active setting that alters the displayed values. */
function getSettingWarnings(state, { model }) {
  const warnings = [];
  if (state.ablate.length > 0) {
    const heads = state.ablate.map(([layer, head]) => formatHeadName(layer, head)).join(", ");
    warnings.push(createWarning("ablate", t("ablation.reset"), { ablate: [] }, { heads }));
  }
  if (state.drop) warnings.push(createWarning("drop", t("undo"), { drop: false }));
  if (state.measure !== "weight") warnings.push(createWarning(state.measure, t("undo"), { measure: "weight" }));
  if (model.architecture === "decoder" && state.append.length > 0) {
    warnings.push(createWarning("append", t("generation.clear"), { append: [], query: null, anchor: null }));
  }
  return warnings;
}

export function createNotices(store, source, getModelNotices = () => []) {
  const element = h("div.notices");

  function createActionButton({ label, changes, testid }) {
    return h("button.link", { testid, onclick: () => store.navigate(changes) }, label);
  }

  function createNoticeElement({ name, text, isWarning, actions }) {
    const buttons = source.isLive && actions.map(createActionButton);
    return h(isWarning ? "p.warning-text" : "p", { testid: `notice-${name}` }, text, buttons);
  }

  // Takes JSON, so that memoization compares the notices by value.
  const renderNotices = memoizeRender((noticesJson) => {
    setChildren(element, JSON.parse(noticesJson).map(createNoticeElement));
  });

  element.render = (state, textPayload) => {
    const anomalies = textPayload.anomalies.map((name) => ({
      name,
      text: t(`notice.${name}`),
      isWarning: true,
      actions: [],
    }));
    const notices = [
      ...anomalies,
      ...getSettingWarnings(state, textPayload),
      ...getModelNotices(state, textPayload.model),
    ];
    renderNotices(JSON.stringify(notices));
  };
  return element;
}
