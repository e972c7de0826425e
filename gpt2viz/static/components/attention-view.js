// The sentence picture, heatmap, weight table and selectors that share one selection. The caller lays them out.
import { createCoalescingRunner } from "../api/coalescing-runner.js";
import { t } from "../i18n/index.js";
import { getFieldChoices, getPayloadKey } from "../state/schema.js";
import { createSelectionTracker } from "../state/selection-tracking.js";
import { loadSelection, resolveQuery, resolveSelectedPosition } from "../state/selection.js";
import { h, setAttribute, setChildren } from "../utils/dom.js";
import {
  createIndexOrMeanOptions,
  createIndexSelect,
  createNumberOptions,
  createSegmentedControl,
  createTranslatedOptions,
} from "./controls.js";
import { createHeatmap } from "./heatmap/index.js";
import { createSentence } from "./sentence/index.js";
import { createTokenLabel } from "./tables.js";
import { createWeightTable } from "./weight-table.js";

const BUSY_DELAY_MS = 150;

/** Returns the layer and head selects, keyed by their state field, with `render(state, textPayload)`. */
export function createHeadSelectors(store, source, testidPrefix) {
  const layer = createIndexSelect("layer", (value) => store.update({ layer: value }), `${testidPrefix}layer`);
  const head = createIndexSelect("head", (value) => store.update({ head: value }), `${testidPrefix}head`);

  function renderSelectors(state, { shape: [layerCount, headCount] }) {
    layer.setValue(
      state.layer,
      source.layers ? createNumberOptions(source.layers) : createIndexOrMeanOptions(layerCount),
    );
    head.setValue(state.head, createIndexOrMeanOptions(headCount));
    head.hidden = state.measure === "rollout";
  }

  return { layer, head, render: renderSelectors };
}

/**
 * @param store The store to render, after `startRendering()` is called.
 * @param source A server or embedded payload source.
 * @param options.extraPayloadNames The payloads that `onRender` needs, besides text, frame and matrix.
 * @param options.hasHeatmap If false, the heatmap is never rendered, and plotly.js is not loaded.
 * @param options.testidPrefix Prepended to each test id.
 * @param options.onRender Receives the snapshot `{ payloads, state, query, selection }` on each render.
 * @param options.onPreview Receives the selection that the picture displays, whenever the mouse changes it.
 * @param options.interceptRender After the first render, may return a promise that replaces rendering the state.
 * @param options.onSelect Receives a clicked query position. By default, sets `query` in `store`.
 * @param options.onSettled Receives a RequestError or null after each render attempt.
 */
export function createAttentionView(store, source, options) {
  const { extraPayloadNames = [], testidPrefix = "", onRender, onPreview, interceptRender, onSettled } = options;
  const selectQuery = options.onSelect ?? ((query) => store.update({ query }));
  const root = h("div.view.unrendered", { testid: `${testidPrefix}view` });
  const sentence = createSentence({ onSelect: selectWord, onPreview: requestPreview, testidPrefix });
  const heatmap = createHeatmap((position) => selectWord(position, isKeySelected()), `${testidPrefix}heatmap`);
  const weightTable = createWeightTable(store, `${testidPrefix}weight-table`);
  const selectionHeading = h("h2", { testid: `${testidPrefix}reads` });
  const headSelectors = createHeadSelectors(store, source, testidPrefix);
  const levelOptions = createTranslatedOptions("level", getFieldChoices("level"));
  const attentionTypeOptions = createTranslatedOptions("attention_type", getFieldChoices("kind"));
  // Keyed by the state field that each control sets.
  const controls = {
    layer: headSelectors.layer,
    head: headSelectors.head,
    level: createSegmentedControl(t("level"), levelOptions, setLevel, `${testidPrefix}level`),
    kind: createSegmentedControl(t("attention_type"), attentionTypeOptions, setAttentionType, `${testidPrefix}kind`),
  };
  const tracker = createSelectionTracker(store);
  // A failed preview leaves the pinned selection, and the next render reports any lasting error.
  const runPreview = createCoalescingRunner(
    () => renderPreview().catch(() => {}),
    () => {},
  );
  let snapshot = null;
  let preview = null;
  let busyTimerId = null;

  const isKeySelected = () => snapshot.selection.isReverse && Boolean(snapshot.payloads.text.keys);

  /** Returns whether the rendered payload `payloadName` is the one for the store's latest state. */
  function isCurrent(payloadName) {
    return snapshot !== null && getPayloadKey(snapshot.state, payloadName) === getPayloadKey(store.state, payloadName);
  }

  /** In cross-attention, the clicked row also determines the direction. */
  function selectWord(position, isKeyRow) {
    if (!isCurrent("text")) return;
    if (isKeyRow) store.update({ toward: position, reverse: true });
    else if (isKeySelected()) store.update({ query: position, reverse: false });
    else selectQuery(position);
  }

  function setLevel(level) {
    if (level !== store.state.level) store.update({ level, anchor: null });
  }

  function setAttentionType(kind) {
    store.update({ kind, query: null, anchor: null, toward: null, ...source.getAttentionTypeChanges(kind) });
  }

  function requestPreview(position, isKeyRow) {
    preview = position === null ? null : { position, isKeyRow };
    runPreview();
  }

  async function renderPreview() {
    const previewedSnapshot = snapshot;
    if (!isCurrent("matrix")) return;
    let { selection } = snapshot;
    if (preview) {
      const { payloads, state } = snapshot;
      const reverse = payloads.text.keys ? preview.isKeyRow : state.reverse;
      selection = await loadSelection(source, payloads, { ...state, reverse }, preview.position);
    }
    if (snapshot !== previewedSnapshot) return;
    sentence.drawPreview(selection);
    onPreview?.(selection);
  }

  function renderSnapshot() {
    const { payloads, state, selection } = snapshot;
    const headingKey = selection.isReverse ? "selection_heading.reverse" : "selection_heading";
    const label = createTokenLabel(selection.originAxis.labels[selection.position]);
    root.classList.remove("unrendered");
    headSelectors.render(state, payloads.text);
    controls.level.setValue(state.level).hidden = !source.isLive && !getFieldChoices("level").every(source.hasLevel);
    controls.kind.setValue(payloads.text.attention_type).hidden = payloads.text.attention_types.length === 1;
    setChildren(selectionHeading, t(`${headingKey}.prefix`), label, t(`${headingKey}.suffix`));
    sentence.setSelection(payloads.text, selection);
    weightTable.render(snapshot);
    onRender?.(snapshot);
    sentence.drawPinnedSelection();
    return options.hasHeatmap === false ? undefined : heatmap.render(snapshot);
  }

  async function renderState() {
    let { state } = store;
    const revisions = tracker.captureRevisions();
    const payloads = await source.getPayloads(state, ["text", "frame", "matrix", ...extraPayloadNames]);
    state = tracker.trackSelection(state, payloads.text, revisions);
    const query = resolveQuery(state.query, payloads.text);
    const [startRow, stopRow] = payloads.frame.rows;
    if (query < startRow || query >= stopRow) {
      // The query is outside the zoomed rows. Moving the anchor triggers another render.
      store.update({ anchor: query === payloads.text.default_query ? null : query });
      return;
    }
    const selection = await loadSelection(source, payloads, state, resolveSelectedPosition(state, payloads.text));
    snapshot = { payloads, state, query, selection };
    preview = null;
    await renderSnapshot();
    root.dataset.shownText = state.text;
  }

  function renderLatestState() {
    const interceptedRender = snapshot && interceptRender?.(store.state);
    if (interceptedRender) return interceptedRender;
    busyTimerId ??= setTimeout(() => setAttribute(root, "aria-busy", true), BUSY_DELAY_MS);
    return renderState();
  }

  /** The view stays busy while a newer state is waiting to be rendered. */
  function handleSettled(error) {
    if (error ? !error.retryDelayMs : isCurrent("matrix")) {
      clearTimeout(busyTimerId);
      busyTimerId = null;
      setAttribute(root, "aria-busy", null);
    }
    onSettled(error);
  }

  const startRendering = () => store.subscribe(createCoalescingRunner(renderLatestState, handleSettled));
  const getSnapshot = () => snapshot;
  return { root, sentence, heatmap, weightTable, selectionHeading, controls, isCurrent, getSnapshot, startRendering };
}
