// A compact attention view for the Compare tab and the lessons.
import { createServerSource } from "../api/server-source.js";
import { createDerivedStore } from "../state/store.js";
import { h, setChildren } from "../utils/dom.js";
import { createAttentionView } from "./attention-view.js";
import { createErrorReporter } from "./error-reporter.js";

const SHARED_TABLE_FIELDS = { order: "order", expand: "expand" };

/**
 * @param pageStore The page's store, which holds the view's state.
 * @param viewId Distinguishes the view from the others on the page, and prefixes its test ids.
 * @param options.parentFields As in `createDerivedStore`, like `getOverrides` and `isActive`.
 * @param options.controlNames A subset of kind, level, layer and head.
 * @param options.sentenceOnly Omits the heatmap and the weight table.
 * @param options.onRender As in `createAttentionView`, like `onSelect`.
 */
export function createCompactView(pageStore, viewId, options) {
  const { parentFields, getOverrides, isActive, controlNames = [], sentenceOnly = false, onRender, onSelect } = options;
  const store = createDerivedStore(pageStore, {
    parentFields: { ...SHARED_TABLE_FIELDS, ...parentFields },
    getOverrides,
    isActive,
  });
  const message = h("p.message", { role: "status", testid: `${viewId}-message` });
  const view = createAttentionView(store, createServerSource(viewId), {
    testidPrefix: `${viewId}-`,
    onRender,
    onSelect,
    onSettled,
  });
  const reportError = createErrorReporter(message, view.root);

  /** A link can name a layer or head that the model lacks, while the selects are not rendered yet. */
  function onSettled(error) {
    reportError(error);
    if (error?.code === "no_layer" || error?.code === "no_head") store.update({ layer: 0, head: 0 });
  }

  const controls = controlNames.map((name) => view.controls[name]);
  const toolbar = controls.length > 0 && h("div.row.view-toolbar", controls);
  const results =
    !sentenceOnly &&
    h("div.results.two-columns", view.heatmap, h("div.stack", view.selectionHeading, view.weightTable));
  setChildren(view.root, message, toolbar, view.sentence, results);
  view.root.classList.add("compact-view");
  view.startRendering();
  return view.root;
}
