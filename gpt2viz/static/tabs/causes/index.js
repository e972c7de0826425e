// The Causes tab: an ablation map and activation patching, which share their inputs, and scores over many sentences.
import { t } from "../../i18n/index.js";
import { getFieldChoices } from "../../state/schema.js";
import { h, setAttribute } from "../../utils/dom.js";
import { memoizeRender } from "../../utils/memoize.js";
import { createInputs } from "./inputs.js";
import { createSentencesPanel } from "./many-sentences.js";
import { createMapPanel } from "./map-panel.js";

function createModeButtons(store) {
  const buttons = getFieldChoices("causes_mode").map((mode) => {
    const attributes = { "data-value": mode, onclick: () => store.navigate({ causes_mode: mode }) };
    const button = h("button", attributes, t(`causes.mode.${mode}`));
    store.subscribe((state) => setAttribute(button, "aria-pressed", state.causes_mode === mode));
    return button;
  });
  return h("div.causes-modes", { role: "group", "aria-label": t("causes.mode"), testid: "causes-mode" }, buttons);
}

export function createTab(store) {
  const inputs = createInputs(store);
  const renderInputResult = memoizeRender((description) => inputs.renderResult(description && getCurrentResult()));
  const mapPanels = {
    ablation: createMapPanel(store, "ablation", updateInputResult),
    patching: createMapPanel(store, "patching", updateInputResult),
  };
  const sentencesPanel = createSentencesPanel(store);

  function getCurrentResult() {
    return mapPanels[store.state.causes_mode]?.getResult();
  }

  function updateInputResult() {
    renderInputResult(getCurrentResult()?.description ?? null);
  }

  store.subscribe((state) => {
    for (const panel of Object.values(mapPanels)) panel.render(state);
    if (state.tab !== "causes") return;
    inputs.hidden = !(state.causes_mode in mapPanels);
    if (!inputs.hidden) inputs.render(state);
    sentencesPanel.hidden = state.causes_mode !== "sentences";
    if (!sentencesPanel.hidden) sentencesPanel.render(state);
    updateInputResult();
  });
  return h("div.tab-page.causes", createModeButtons(store), inputs, Object.values(mapPanels), sentencesPanel);
}
