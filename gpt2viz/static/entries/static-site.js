// The entry point of a static site: the Attention tab with a model and a sentence picker. Data is loaded on demand.
import { cancelAllRunners } from "../api/coalescing-runner.js";
import { createEmbeddedSource } from "../api/embedded-source.js";
import { unpackExportData } from "../api/export-data.js";
import { useCompressedPlotly } from "../api/plotly-loader.js";
import { RequestError } from "../api/request-error.js";
import { GPT2_MODEL } from "../api/server-config.js";
import { createAppHeader } from "../components/app-header.js";
import { createInlineSelect } from "../components/controls.js";
import { createLinkRecovery, readLink } from "../components/link-recovery.js";
import { createShareMenu } from "../components/share-menu.js";
import { getModelTitle, t } from "../i18n/index.js";
import { getDefaultState, setViewSchema } from "../state/schema.js";
import { createStore } from "../state/store.js";
import { getModelChanges } from "../state/transitions.js";
import { connectHistory, watchFragment } from "../state/url.js";
import { createAttentionTab } from "../tabs/attention/index.js";
import { syncColorScheme } from "../utils/color-scheme.js";
import { clearThemeListeners } from "../utils/colors.js";
import { h, setChildren } from "../utils/dom.js";

// The link keys that need no model. The others keep their defaults, with which the data was computed.
const SUPPORTED_FIELDS =
  "text model layer head level query anchor tying kind reverse overlay order expand find present lang sort toward open".split(
    " ",
  );

const root = document.getElementById("gpt2viz");
const manifest = JSON.parse(document.getElementById("manifest").textContent); // `SiteManifest` in static_site.py
const modelNames = manifest.models.map((model) => model.name);
const dataByPath = new Map();
const source = createEmbeddedSource(loadData);

async function fetchText(path) {
  const response = await fetch(path).catch(() => null);
  if (!response?.ok) throw new RequestError({ code: "offline" });
  return response.text();
}

async function loadData({ model, text }) {
  const path = `data/${modelNames.indexOf(model)}-${manifest.texts.indexOf(text)}.txt`;
  if (!dataByPath.has(path)) dataByPath.set(path, await unpackExportData(await fetchText(path)));
  return dataByPath.get(path);
}

const getTitle = (state) => getModelTitle(manifest.models[modelNames.indexOf(state.model)]);

/** Returns the layer, head and query that GPT-2 opens an example on. */
const getInitialSelection = (model, text) =>
  (model === GPT2_MODEL && manifest.gpt2_selections[manifest.texts.indexOf(text)]) || {};

function createPickers(store) {
  const selectModel = (model) => store.navigate(getModelChanges(model));
  const selectText = (text) =>
    store.navigate({ text, query: null, toward: null, ...getInitialSelection(store.state.model, text) });
  const modelSelect = createInlineSelect(t("model"), selectModel, "model", (label) => label);
  const textSelect = createInlineSelect(t("sentence"), selectText, "sentence-select", (label) => label);
  const modelOptions = manifest.models.map((model) => [model.name, getModelTitle(model)]);
  const textOptions = manifest.texts.map((text) => [text, text]);
  modelSelect.classList.add("card-button", "model-select");
  textSelect.classList.add("card-button", "sentence-select");
  store.subscribe((state) => {
    modelSelect.setValue(state.model, modelOptions);
    textSelect.setValue(state.text, textOptions);
  });
  return h("div.input-row", modelSelect, textSelect);
}

function renderPage(initialState, warning = "") {
  cancelAllRunners();
  clearThemeListeners();
  const store = createStore(initialState);
  const errorMessage = h("span.message", { role: "alert" });
  const statusMessage = h("span.message", { role: "status" }, warning);
  const linkRecovery = createLinkRecovery(store, statusMessage);
  connectHistory(store);
  const shareMenu = createShareMenu(store, statusMessage);
  const header = createAppHeader(root, store, { shareMenu, rebuildPage: () => renderPage(store.state) });
  const attentionTab = createAttentionTab(store, source, { errorMessage, getModelTitle: getTitle, ...linkRecovery });
  const messages = h("div.messages", { testid: "message" }, errorMessage, statusMessage);
  setChildren(root, header, h("div.content", createPickers(store), messages, attentionTab));
}

function openLink(fragment) {
  const { state: linkState, warnings } = readLink(fragment);
  const model = modelNames.find((name) => name === linkState.model || name.endsWith(`/${linkState.model}`));
  const text = manifest.texts.find((siteText) => siteText === linkState.text);
  const isCustomized = (field) => JSON.stringify(linkState[field]) !== JSON.stringify(getDefaultState()[field]);
  const ignoredFields = Object.keys(linkState).filter(
    (field) => !SUPPORTED_FIELDS.includes(field) && isCustomized(field),
  );
  if (linkState.model && !model) ignoredFields.push("model");
  if (linkState.text !== undefined && !text) ignoredFields.push("text");
  if (ignoredFields.length > 0) warnings.push(t("link.static_site", { keys: ignoredFields.join(", ") }));

  const dataState = { model: model ?? modelNames[0], text: text ?? manifest.texts[0] };
  const supportedEntries = Object.entries(linkState).filter(([field]) => SUPPORTED_FIELDS.includes(field));
  const selection = linkState.layer === undefined ? getInitialSelection(dataState.model, dataState.text) : {};
  renderPage({ ...selection, ...Object.fromEntries(supportedEntries), ...dataState }, warnings.join(" "));
}

useCompressedPlotly(() => fetchText("plotly.txt"));
setViewSchema(manifest.view_schema);
syncColorScheme();
watchFragment(openLink);
