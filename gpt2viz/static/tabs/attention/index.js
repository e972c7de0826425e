// The Attention tab, which is also the content of an export and of the Gradio component.
import { createCoalescingRunner } from "../../api/coalescing-runner.js";
import { createAttentionView } from "../../components/attention-view.js";
import { createErrorReporter } from "../../components/error-reporter.js";
import { describeSnapshot, downloadFigure, formatFileStem } from "../../components/figure-file.js";
import { createHeatmapFigure } from "../../components/heatmap/figure.js";
import { createSentenceFigure } from "../../components/sentence/figure.js";
import { t } from "../../i18n/index.js";
import { getSectionChanges } from "../../state/transitions.js";
import { h, setAttribute, setChildren } from "../../utils/dom.js";
import { downloadFile } from "../../utils/download.js";
import { createHeadRankingPanel } from "./head-ranking.js";
import { createHeatmapPanel } from "./heatmap-panel.js";
import { createNotices } from "./notices.js";
import { createExportOptions, createLiveOptions } from "./options.js";
import { createPredictionsPanel } from "./predictions.js";
import { createSentencePanel } from "./sentence-panel.js";

const PANEL_NAMES = ["sentence", "heads", "heatmap", "table", "predictions"];

/**
 * @param store The page's store.
 * @param source A server or embedded payload source.
 * @param host.errorMessage The element that displays request errors.
 * @param host.getModelTitle Returns the title of a state's model. The other properties are optional.
 * @param host.panelNames A subset of `PANEL_NAMES`. The payloads of the other panels are not requested.
 * @param host.detailSections The collapsible sections below the panels, starting with the worksheet.
 * @param host.onRender As in `createAttentionView`.
 * @param host.interceptRender As in `createAttentionView`.
 * @param host.handleError Receives a RequestError, and returns true to suppress its display.
 * @param host.getModelNotices Returns additional notices for `(state, model)`.
 * @param host.onClassicExperiment The click handler of the classic experiment's button.
 */
export function createAttentionTab(store, source, host) {
  const { panelNames = PANEL_NAMES, detailSections = [] } = host;
  const [worksheet] = detailSections;
  const ifIncluded = (name, createValue) => (panelNames.includes(name) ? createValue() : null);
  const view = createAttentionView(store, source, {
    extraPayloadNames: panelNames.includes("heads") ? ["thumbnails"] : [],
    hasHeatmap: panelNames.includes("heatmap"),
    interceptRender: host.interceptRender,
    onRender,
    onPreview: (selection) => sentencePanel.renderSummary(selection),
    onSettled,
  });
  const onDownloadCsv = createCoalescingRunner(downloadCsv, createErrorReporter(host.errorMessage));
  const options = source.isLive
    ? createLiveOptions(store, { onDownloadCsv, onDownloadImage: downloadImage })
    : createExportOptions(downloadImage);
  const sentencePanel = createSentencePanel(store, source, view, options);
  const headRankingPanel = ifIncluded("heads", () => createHeadRankingPanel(store, source));
  const heatmapPanel = ifIncluded("heatmap", () => createHeatmapPanel(store, source, view));
  const predictionsPanel = ifIncluded("predictions", () =>
    createPredictionsPanel(store, source, {
      onClassicExperiment: host.onClassicExperiment,
      onColumnsRendered: (count) => panels.classList.toggle("has-columns", count > 1),
    }),
  );
  const notices = createNotices(store, source, host.getModelNotices);
  const worksheetButton = h("button.link", { testid: "how", onclick: openWorksheet }, t("worksheet.link"));
  const reportError = createErrorReporter(host.errorMessage, view.root);

  const weightsPanel = h(
    "section.panel.weights-panel",
    h("div.card-header", view.selectionHeading, worksheetButton),
    view.weightTable,
  );
  const panels = h(
    "div.results.panels",
    headRankingPanel,
    heatmapPanel,
    h(
      "div.side-column",
      ifIncluded("table", () => weightsPanel),
      predictionsPanel,
    ),
  );
  sentencePanel.classList.toggle("has-head-selectors", !heatmapPanel);
  setChildren(
    view.root,
    h(
      "div.first-screen",
      ifIncluded("sentence", () => sentencePanel),
      notices,
      panels,
    ),
    h("div.results.details", detailSections),
  );

  function openWorksheet() {
    store.update(getSectionChanges(store.state, "worksheet", true));
    worksheet.open = true;
    worksheet.firstChild.focus({ preventScroll: true });
    worksheet.scrollIntoView();
  }

  // A download uses the rendered snapshot, so that its title and its values agree while a request is pending.
  async function downloadCsv() {
    const snapshot = view.getSnapshot();
    const { csv } = await source.getPayloads(snapshot.state, ["csv"]);
    downloadFile(`${formatFileStem("weights", snapshot)}.csv`, new Blob([csv], { type: "text/csv" }));
  }

  function downloadImage(figureName, format) {
    const snapshot = view.getSnapshot();
    const titleSegments = describeSnapshot(snapshot, host.getModelTitle(snapshot.state));
    const figure =
      figureName === "heatmap"
        ? createHeatmapFigure(snapshot, titleSegments)
        : createSentenceFigure(view.sentence.getDrawing(), titleSegments);
    return downloadFigure(figure, formatFileStem(figureName, snapshot), format);
  }

  function onRender(snapshot) {
    const { payloads, state } = snapshot;
    panels.classList.toggle("has-long-text", view.sentence.dataset.mode === "prose");
    sentencePanel.render(snapshot);
    headRankingPanel?.render(snapshot);
    predictionsPanel?.render(snapshot);
    notices.render(state, payloads.text);
    options.render(store.state, payloads.text);
    for (const section of detailSections) section.render(state, payloads.text);
    worksheetButton.hidden = !worksheet || worksheet.hidden;
    heatmapPanel?.render(snapshot);
    host.onRender?.(snapshot);
  }

  function onSettled(error) {
    if (error && !error.retryDelayMs) predictionsPanel?.stopGeneration();
    if (error && host.handleError?.(error)) return;
    reportError(error);
    const textPayload = view.getSnapshot()?.payloads.text;
    setAttribute(panels, "data-stale", error && textPayload && t("stale"));
    if (error && textPayload) {
      // Render the current state's controls, so that the user can revert the setting that caused the error.
      options.render(store.state, textPayload);
      notices.render(store.state, textPayload);
    }
  }

  view.startRendering();
  return view.root;
}
