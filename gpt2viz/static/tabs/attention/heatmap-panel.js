// The panel around the heatmap: layer, head and zoom selectors, the ablation button and the legend.
import { createNumberOptions, createSelect } from "../../components/controls.js";
import { t } from "../../i18n/index.js";
import { getFieldChoices } from "../../state/schema.js";
import { h, setText } from "../../utils/dom.js";

const ZOOM_ALL_ROWS = 0;
const MAX_ROWS_WITHOUT_ZOOM_SELECT = 24;

/** `view` is the result of `createAttentionView`. */
export function createHeatmapPanel(store, source, view) {
  const zoomSelect = createSelect(t("zoom"), (zoom) => store.update({ zoom, anchor: store.state.query }), "zoom");
  const ablationButton = h("button.link", { testid: "ablate", onclick: toggleAblation });
  const legend = h("p.secondary-text");
  const toolbar = h(
    "div.card-header",
    h("div.row.head-selectors", view.controls.layer, view.controls.head),
    zoomSelect,
    ablationButton,
  );
  const element = h("section.panel.heatmap-panel", toolbar, view.heatmap, legend);
  const isSelectedHead = ([layer, head]) => layer === store.state.layer && head === store.state.head;

  function toggleAblation() {
    const { ablate, layer, head } = store.state;
    if (ablate.some(isSelectedHead)) store.update({ ablate: ablate.filter((headIndex) => !isSelectedHead(headIndex)) });
    else store.update({ ablate: [...ablate, [layer, head]] });
  }

  function renderZoomSelect({ text, frame }) {
    const totalRowCount = text.queries.labels.length - text.queries.first_position;
    const visibleRowCount = frame.rows[1] - frame.rows[0];
    const isZoomed = visibleRowCount !== totalRowCount;
    const rowCounts = getFieldChoices("zoom").filter((count) => count !== ZOOM_ALL_ROWS && count < totalRowCount);
    const options = [...createNumberOptions(rowCounts), [ZOOM_ALL_ROWS, t("zoom.all")]];
    zoomSelect.setValue(isZoomed ? visibleRowCount : ZOOM_ALL_ROWS, options);
    zoomSelect.hidden = !source.isLive || (totalRowCount <= MAX_ROWS_WITHOUT_ZOOM_SELECT && !isZoomed);
  }

  element.render = ({ payloads, state }) => {
    const { model, attention_type: attentionType } = payloads.text;
    renderZoomSelect(payloads);
    const isSingleHead = state.layer !== null && state.head !== null && state.measure !== "rollout";
    ablationButton.hidden = !source.isLive || !isSingleHead || !model.supports_ablation;
    setText(ablationButton, t(state.ablate.some(isSelectedHead) ? "ablation.remove" : "ablation.add"));
    const isZoomed =
      payloads.frame.rows[1] - payloads.frame.rows[0] <
      payloads.text.queries.labels.length - payloads.text.queries.first_position;
    setText(legend, t(isZoomed ? "heatmap.outside_note" : `legend.${attentionType}`));
    const isFirstRowOne = state.measure !== "value-norm" && payloads.text.anomalies.length === 0;
    legend.hidden = !isZoomed && attentionType === "decoder" && !isFirstRowOne;
  };
  return element;
}
