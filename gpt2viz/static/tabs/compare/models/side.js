// One model of the two-model mode: its sentence picture, heatmap and predictions.
import { findModel } from "../../../api/server-config.js";
import { createHeadSelectors } from "../../../components/attention-view.js";
import { createHeatmap } from "../../../components/heatmap/index.js";
import { createSentence } from "../../../components/sentence/index.js";
import { formatHeadName, getModelTitle, t } from "../../../i18n/index.js";
import { h, setText } from "../../../utils/dom.js";
import { createModelPicker } from "../model-picker.js";
import { createPredictionList } from "./predictions.js";

export const createSideBadge = (sideName) => h(`b.badge.side-${sideName}`, sideName.toUpperCase());

function createSelection({ text, matrix, layer, head }, position) {
  const series = [{ layer, head, colorIndex: 0, values: matrix[position] }];
  return { position, isReverse: false, originAxis: text.queries, targetAxis: text.queries, series, scaleMaximum: 1 };
}

/**
 * @param sideName "a" or "b".
 * @param options.onHeadChange Receives `{ layer }` or `{ head }`.
 * @param options.onSelect Receives a clicked position of this model.
 * @param options.onPreview Receives the position under the mouse, or null.
 * @param options.extraControl Displayed before the layer and head selects.
 */
export function createSide(store, sideName, options) {
  const { getModelName, onModelChange, onHeadChange, onSelect, onPreview, extraControl } = options;
  const viewId = `model-${sideName}`;
  const label = t("models.model", { side: sideName.toUpperCase() });
  const picker = createModelPicker(store, { getModelName, onSelect: onModelChange, testid: viewId, label });
  const headSelectors = createHeadSelectors({ update: onHeadChange }, {}, `${viewId}-`);
  const headControls = h(
    "div.row.head-controls",
    { hidden: true },
    extraControl,
    headSelectors.layer,
    headSelectors.head,
  );
  const sentence = createSentence({ onSelect, onPreview, testidPrefix: `${viewId}-` });
  const heatmap = createHeatmap(onSelect, `${viewId}-heatmap`);
  const heatmapTitle = h("span", { testid: `${viewId}-title` });
  const predictions = createPredictionList(viewId);
  let side = null;

  const sentenceCard = h(
    "section.panel",
    h("div.card-header", h("div.row.model-choice", createSideBadge(sideName), picker.select), headControls),
    picker.form,
    h("div.measured", sentence),
  );
  const resultCard = h(
    "section.panel",
    h("h2.side-title", createSideBadge(sideName), heatmapTitle),
    heatmap,
    predictions,
  );

  /** `nextSide` is the `SidePayload` for the model `modelName` on `text`. */
  function renderSide(nextSide, { modelName, text, level, position }) {
    side = nextSide;
    const selection = createSelection(side, position);
    headControls.hidden = false;
    headSelectors.render(side, side.text);
    setText(heatmapTitle, `${getModelTitle(findModel(modelName))} · ${formatHeadName(side.layer, side.head)}`);
    predictions.render(side, { modelName, text, level });
    sentence.setSelection(side.text, selection);
    sentence.drawPinnedSelection();
    return heatmap.render({ payloads: side, state: { level, measure: "weight" }, selection });
  }

  function drawPreview(position) {
    if (position === null) sentence.drawPinnedSelection();
    else sentence.drawPreview(createSelection(side, position));
  }

  return { sentenceCard, resultCard, render: renderSide, drawPreview };
}
