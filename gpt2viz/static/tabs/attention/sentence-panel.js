// The panel around the sentence picture: its result in words, its controls and the legend of overlaid heads.
import { createHeadSelectors } from "../../components/attention-view.js";
import { createSegmentedControl } from "../../components/controls.js";
import { formatHeadName, t } from "../../i18n/index.js";
import { findTopIndexes } from "../../state/selection.js";
import { getOverlayChanges, getSectionChanges } from "../../state/transitions.js";
import { getHeadColor, getTheme, onThemeChange } from "../../utils/colors.js";
import { h, setAttribute, setChildren, setText } from "../../utils/dom.js";
import { formatFixed, formatPercent } from "../../utils/format.js";
import { memoizeRender } from "../../utils/memoize.js";
import { createWordSearch } from "./word-search.js";

// Above this weight on the first word, a causal head is treated as an attention sink.
const SINK_THRESHOLD = 0.5;

function formatSummary({ series, position, originAxis, targetAxis, isReverse }, { payloads, state }) {
  const { values } = series[0];
  const [topIndex] = findTopIndexes(values, 1);
  if (topIndex === undefined) return "";
  const word = originAxis.labels[position];
  const target = targetAxis.labels[targetAxis.first_position + topIndex];
  const weight = state.measure === "value-norm" ? formatFixed(values[topIndex]) : formatPercent(values[topIndex]);
  if (isReverse) return t("summary.reverse", { word, target, weight });
  const { is_causal: isCausal } = payloads.text;
  if (isCausal && payloads.text.anomalies.length === 0 && position === originAxis.first_position)
    return t("summary.first", { word });
  const isSink = isCausal && !state.drop && state.measure === "weight" && topIndex === 0 && values[0] > SINK_THRESHOLD;
  return t(isSink ? "summary.sink" : "summary", { word, target, weight });
}

/** `view` is the result of `createAttentionView`, and `options` is the element that the More button expands. */
export function createSentencePanel(store, source, view, options) {
  const hint = h("p.hint");
  const summary = h("p.summary", { testid: "meaning" });
  const directionOptions = [
    [false, t("direction.forward")],
    [true, t("direction.reverse")],
  ];
  const directionControl = createSegmentedControl(
    t("direction"),
    directionOptions,
    (reverse) => store.update({ reverse }),
    "direction",
  );
  const toggleOptions = () => store.update(getSectionChanges(store.state, "more", options.hidden));
  const optionsButton = h(
    "button.quiet.has-caret.more-button",
    { testid: "more", onclick: toggleOptions },
    t("options.toggle"),
  );
  // The projector mode hides the heatmap's panel, which has the same selects.
  const headSelectors = createHeadSelectors(store, source, "present-");
  const wordSearch = createWordSearch(store, view);
  const legend = h("div.row.overlay-legend", { testid: "overlay-legend" });
  const toolbar = h(
    "div.row.sentence-toolbar",
    h("div.row.head-selectors", headSelectors.layer, headSelectors.head),
    wordSearch,
    view.controls.kind,
    directionControl,
    view.controls.level,
    optionsButton,
  );
  const element = h(
    "section.panel.sentence-panel",
    h("div.card-header", h("div.sentence-caption", hint, summary), toolbar),
    options,
    view.sentence,
    legend,
  );
  let snapshot = null;

  // Takes JSON, so that memoization compares the heads by value.
  const renderLegend = memoizeRender((headsJson, theme) => {
    const heads = JSON.parse(headsJson);
    const items = heads.map(([layer, head, colorIndex]) => {
      const name = formatHeadName(layer, head);
      const swatch = h("i.swatch", { style: `background:${getHeadColor(colorIndex, theme)}` });
      if (colorIndex === 0) return h("span.legend-item", swatch, name);
      const onclick = () => store.update(getOverlayChanges(store.state, [layer, head]));
      return h(
        "button.quiet.legend-item",
        { "aria-label": t("overlay.release", { head: name }), onclick },
        swatch,
        `${name} ✕`,
      );
    });
    setChildren(legend, items);
    legend.hidden = heads.length < 2;
  });

  function renderOverlayLegend() {
    const heads = snapshot.selection.series.map(({ layer, head, colorIndex }) => [layer, head, colorIndex]);
    renderLegend(JSON.stringify(heads), getTheme());
  }

  onThemeChange(element, () => snapshot && renderOverlayLegend());
  store.subscribe((state) => {
    options.hidden = !state.open.includes("more");
    setAttribute(optionsButton, "aria-expanded", !options.hidden);
  });

  element.renderSummary = (selection) => setText(summary, formatSummary(selection, snapshot));
  element.render = (nextSnapshot) => {
    snapshot = nextSnapshot;
    const { payloads, state, selection } = snapshot;
    setText(hint, t(state.reverse ? "sentence.hint.reverse" : "sentence.hint"));
    element.renderSummary(selection);
    directionControl.setValue(state.reverse);
    headSelectors.render(state, payloads.text);
    wordSearch.render(snapshot);
    hint.hidden = !wordSearch.hidden || !view.controls.kind.hidden; // These controls take its space.
    renderOverlayLegend();
  };
  return element;
}
