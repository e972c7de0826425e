// The Model tab: the whole model for one sentence, and below it one token at one stage.
import { createServerSource } from "../../api/server-source.js";
import { h } from "../../utils/dom.js";
import { createLoader } from "./loader.js";
import { createOverview } from "./overview.js";
import { createStagePanel } from "./stage-panel.js";

// The flow comes first, because its forward pass also records what the others need.
const PAYLOAD_NAMES = ["model_flow", "model_tokens", "model_input", "model_block", "model_output", "model_source"];

export function createTab(store) {
  const source = createServerSource();
  const getPayloadNames = ({ overview }) =>
    overview === "flow" ? PAYLOAD_NAMES : [...PAYLOAD_NAMES, `model_${overview}`];
  const content = h("div.stack");
  const loader = createLoader(store, source, content, { getPayloadNames, render: renderTab, testid: "model-view" });
  const overview = createOverview(store);
  const stagePanel = createStagePanel(store, source);
  stagePanel.worksheet.classList.add("panel");
  content.append(h("div.model-screen", overview, h("section.panel", stagePanel)), stagePanel.worksheet);

  function renderTab(snapshot) {
    overview.render(snapshot);
    stagePanel.render(snapshot);
  }

  store.subscribe((state) => {
    if (state.tab === "model") loader.load();
  });
  return h("div.tab-page.model-tab", loader);
}
