// The Attention tab's panels inside another page. It uses no URL, and a page may have several.
import { createEmbeddedSource } from "../api/embedded-source.js";
import { unpackExportData } from "../api/export-data.js";
import { getLanguage, getModelTitle } from "../i18n/index.js";
import { setViewSchema } from "../state/schema.js";
import { createStore } from "../state/store.js";
import { createAttentionTab } from "../tabs/attention/index.js";
import { h, setChildren } from "../utils/dom.js";

const SELECTION_FIELDS = ["query", "layer", "head", "level", "kind"];
// The fields that the user sets in the view, which new data leaves as they are.
const KEPT_FIELDS = ["query", "layer", "head", "level", "reverse", "toward", "overlay", "order", "expand", "sort"];

/** Returns the changes that replace the layer, head and overlay heads of `state` that `data` lacks. */
function getHeadCorrections(state, data) {
  const { levels } = data.attention_types[data.state.kind];
  const { getMatrix } = Object.values(levels)[0];
  const layer = getMatrix(state.layer, 0) ? state.layer : (data.layers?.[0] ?? 0);
  const head = getMatrix(layer, state.head) ? state.head : 0;
  return { layer, head, overlay: state.overlay.filter((headIndex) => getMatrix(...headIndex)) };
}

/**
 * Renders into `container`, and returns `{ setData, setSelection }`.
 *
 * @param options.onSelect Receives `{ position, label, layer, head, level }` after the user has changed any of them.
 * @param options.onRender Receives the `ExportData` after each render.
 */
export function createEmbeddedView(container, { onSelect, onRender }) {
  const root = h("div.gpt2viz-view", { lang: getLanguage() });
  let store = null;
  let pendingSelection = {};
  let dataVersion = 0;
  let reportedRevisions = null;
  let renderedData = null;
  setChildren(container, h("div.gpt2viz-container", root));

  const getSelectionRevisions = () => SELECTION_FIELDS.map(store.getRevision).join();

  function handleRender({ state, query, payloads }) {
    if (state !== store?.state) return; // A newer state is about to be rendered.
    const isUserChange = state.exportData === renderedData && getSelectionRevisions() !== reportedRevisions;
    renderedData = state.exportData;
    reportedRevisions = getSelectionRevisions();
    const { layer, head, level } = state;
    if (isUserChange) onSelect?.({ position: query, label: payloads.text.queries.labels[query], layer, head, level });
    onRender?.(renderedData);
  }

  function createPanels(state) {
    const { layers, panels } = state.exportData;
    const errorMessage = h("p.message", { role: "alert", testid: "message" });
    store = createStore(state);
    const source = createEmbeddedSource(({ exportData }) => exportData, layers);
    const tab = createAttentionTab(store, source, {
      errorMessage,
      panelNames: panels,
      getModelTitle: ({ exportData }) => getModelTitle(exportData.model),
      onRender: handleRender,
    });
    setChildren(root, errorMessage, tab);
  }

  const getKeptState = () => store && Object.fromEntries(KEPT_FIELDS.map((field) => [field, store.state[field]]));
  const getLayoutKey = (data) => JSON.stringify([data?.layers, data?.panels]);

  /** Displays a result of `pack_export_data`, or nothing if `packedData` is null. */
  async function setData(packedData) {
    const version = (dataVersion += 1);
    const data = packedData && (await unpackExportData(packedData));
    if (version !== dataVersion) return;
    root.hidden = !data;
    if (!data) return;
    setViewSchema(data.view_schema);
    // Every payload depends on `model`, so a new value of it invalidates all that the panels have cached.
    const dataState = { ...data.state, exportData: data, model: String(version) };
    const state = { ...dataState, ...getKeptState(), ...pendingSelection };
    Object.assign(state, getHeadCorrections(state, data));
    pendingSelection = {};
    if (getLayoutKey(store?.state.exportData) !== getLayoutKey(data)) return createPanels(state);
    // An assigned position would not follow its word into the new text.
    store.update(Object.fromEntries(Object.entries(state).filter(([field]) => !["query", "toward"].includes(field))));
  }

  /** Applies `changes` of layer, head or level without calling `onSelect`. */
  function setSelection(changes) {
    if (!store) return Object.assign(pendingSelection, changes);
    renderedData = null;
    store.update({ ...changes, ...getHeadCorrections({ ...store.state, ...changes }, store.state.exportData) });
  }

  return { setData, setSelection };
}
