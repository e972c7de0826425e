// Assembles the live page: header, input bar, messages and tabs.
import { postRequest } from "../api/client.js";
import { cancelAllRunners } from "../api/coalescing-runner.js";
import { findModel, serverConfig } from "../api/server-config.js";
import { createServerSource } from "../api/server-source.js";
import { createAppHeader } from "../components/app-header.js";
import { createExportItems } from "../components/export-item.js";
import { createInputBar, getUsedInputs } from "../components/input-bar.js";
import { createLinkRecovery } from "../components/link-recovery.js";
import { createShareMenu } from "../components/share-menu.js";
import { getModelTitle, t } from "../i18n/index.js";
import { createStore } from "../state/store.js";
import { getModelChanges } from "../state/transitions.js";
import { connectHistory } from "../state/url.js";
import { createAttentionTab } from "../tabs/attention/index.js";
import { createLogitLens } from "../tabs/attention/logit-lens.js";
import { getModelNotices } from "../tabs/attention/model-notices.js";
import { createWorksheet } from "../tabs/attention/worksheet.js";
import { createTabs } from "../tabs/index.js";
import { clearThemeListeners } from "../utils/colors.js";
import { h, setChildren } from "../utils/dom.js";

const CLASSIC_EXPERIMENT = { text: "Hello, my name is", tying: "untied", untied: "fresh", query: null };

/**
 * Replaces the content of `root` with a new page that has its own store.
 *
 * @param link.warning Displayed until the text or the model changes.
 * @param link.missingModel A model that the link names and the server does not list.
 * @param link.linkState The link's state, which is applied if the user loads `missingModel`.
 */
export function renderPage(root, examples, initialState, { warning = "", missingModel = null, linkState } = {}) {
  cancelAllRunners();
  clearThemeListeners();
  const store = createStore(initialState);
  const errorMessage = h("span.message", { role: "alert" });
  const statusMessage = h("span.message", { role: "status" }, warning);
  const inputBar = createInputBar(store, examples);
  const linkRecovery = createLinkRecovery(store, statusMessage);
  connectHistory(store);
  store.subscribe((state) => {
    errorMessage.hidden = !getUsedInputs(state).usesText; // A tab without the text input reports its own errors.
  });

  // A link never loads a model by itself, because that would download and read files that its author chose.
  if (missingModel && serverConfig.can_add_models) {
    const onclick = () => inputBar.openModelForm(missingModel, linkState);
    statusMessage.append(h("button.link", { testid: "load-link-model", onclick }, t("link.load_model")));
  }

  /** While another tab is active, requests only the outline, so that the tab does not wait for a forward pass. */
  function interceptRender(state) {
    if (state.tab === "attention") return null;
    if (!getUsedInputs(state).usesText) return Promise.resolve();
    const { text, model, bos, append } = state;
    return postRequest("outline", { text, model, bos, append }).then((outline) =>
      inputBar.renderOutline(outline, state),
    );
  }

  function onRender(snapshot) {
    inputBar.renderOutline(snapshot.payloads.text, snapshot.state);
    linkRecovery.onRender(snapshot);
  }

  function handleError(error) {
    if (!error.retryDelayMs) inputBar.clearTokenCount();
    return linkRecovery.handleError(error);
  }

  const openClassicExperiment = () => store.navigate({ ...getModelChanges("untrained"), ...CLASSIC_EXPERIMENT });
  const source = createServerSource();
  const attentionTab = createAttentionTab(store, source, {
    errorMessage,
    detailSections: [createWorksheet(store, source), createLogitLens(store, source)],
    getModelNotices,
    getModelTitle: (state) => getModelTitle(findModel(state.model)),
    onClassicExperiment: findModel("untrained") ? openClassicExperiment : undefined,
    interceptRender,
    onRender,
    handleError,
  });
  const { tabList, panels } = createTabs(store, attentionTab);
  const header = createAppHeader(root, store, {
    navigation: tabList,
    shareMenu: createShareMenu(store, statusMessage, createExportItems(store, statusMessage)),
    rebuildPage: () => renderPage(root, examples, store.state),
  });
  const messages = h("div.messages", { testid: "message" }, errorMessage, statusMessage);
  setChildren(root, header, h("div.content", inputBar, messages, panels));
}
