// The entry point of an exported page: the Attention tab, rendered from the data embedded in the file.
import { cancelAllRunners } from "../api/coalescing-runner.js";
import { createEmbeddedSource } from "../api/embedded-source.js";
import { unpackExportData } from "../api/export-data.js";
import { useCompressedPlotly } from "../api/plotly-loader.js";
import { createAppHeader } from "../components/app-header.js";
import { getModelTitle } from "../i18n/index.js";
import { setViewSchema } from "../state/schema.js";
import { createStore } from "../state/store.js";
import { createAttentionTab } from "../tabs/attention/index.js";
import { syncColorScheme } from "../utils/color-scheme.js";
import { clearThemeListeners } from "../utils/colors.js";
import { h, setChildren } from "../utils/dom.js";

const root = Object.assign(document.querySelector("main"), { id: "gpt2viz" });
const exportData = await unpackExportData(document.getElementById("data").textContent);
const source = createEmbeddedSource(() => exportData, exportData.layers);

function renderPage(initialState) {
  cancelAllRunners();
  clearThemeListeners();
  const store = createStore(initialState);
  const modelTitle = getModelTitle(exportData.model);
  const errorMessage = h("p.message", { role: "alert", testid: "message" });
  const navigation = h("span.model-title", modelTitle);
  const header = createAppHeader(root, store, { navigation, rebuildPage: () => renderPage(store.state) });
  const attentionTab = createAttentionTab(store, source, { errorMessage, getModelTitle: () => modelTitle });
  setChildren(root, header, h("div.content.without-inputs", errorMessage, attentionTab));
}

useCompressedPlotly(() => document.getElementById("plotly").textContent);
setViewSchema(exportData.view_schema);
syncColorScheme();
renderPage(exportData.state);
