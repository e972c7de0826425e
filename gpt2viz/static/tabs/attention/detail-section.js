import { createCoalescingRunner } from "../../api/coalescing-runner.js";
import { createErrorReporter } from "../../components/error-reporter.js";
import { t } from "../../i18n/index.js";
import { getSectionChanges } from "../../state/transitions.js";
import { h } from "../../utils/dom.js";

/**
 * A collapsible section around `content`, visible if the model has the feature `name`. While it is open, each render requests
 * the payload `name` and calls `renderPayload(payload, state)`.
 */
export function createDetailSection(store, source, name, content, renderPayload) {
  const message = h("p.message", { role: "status" });
  const element = h("details.panel", { testid: name }, h("summary", t(name)), message, content);
  let latestState = null;
  content.classList.add("detail-content");

  async function loadPayload() {
    const state = latestState;
    content.ariaBusy = true;
    const payloads = await source.getPayloads(state, [name]).finally(() => (content.ariaBusy = null));
    await renderPayload(payloads[name], state);
  }

  const runLoad = createCoalescingRunner(loadPayload, createErrorReporter(message, content));
  const isOpenInStore = () => store.state.open.includes(name);
  element.addEventListener("toggle", () => {
    if (element.open !== isOpenInStore()) store.update(getSectionChanges(store.state, name, element.open));
  });
  element.render = (state, textPayload) => {
    latestState = state;
    element.hidden = !textPayload.model.features.includes(name);
    element.open = isOpenInStore();
    if (element.open && !element.hidden) runLoad();
  };
  return element;
}
