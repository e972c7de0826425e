import { postRequest } from "../api/client.js";
import { createCoalescingRunner } from "../api/coalescing-runner.js";
import { registerStrings, t } from "../i18n/index.js";
import exportStrings from "../i18n/strings/export.js";
import { h, setAttribute, setChildren } from "../utils/dom.js";
import { downloadFile } from "../utils/download.js";
import { createErrorReporter } from "./error-reporter.js";
import { createMenuItem } from "./menu.js";

const EXPORT_FORMATS = [
  { compact: false, titleKey: "export", testid: "export", filename: "attention.html" },
  { compact: true, titleKey: "export.compact", testid: "export-compact", filename: "attention-compact.html" },
];

registerStrings(exportStrings);

function createExportItem(store, statusMessage, { compact, titleKey, testid, filename }) {
  const item = createMenuItem(t(titleKey), t(`${titleKey}.description`), { testid, onclick: () => startExport(null) });
  const reportError = createErrorReporter(statusMessage);
  const runExport = createCoalescingRunner(downloadExport, onExportSettled);
  let request = null;

  function setBusy(isBusy) {
    setAttribute(item, "aria-busy", isBusy);
    setChildren(item.firstChild, t(isBusy ? "export.busy" : titleKey));
  }

  /** Exports all layers if `layers` is null. */
  function startExport(layers) {
    if (item.ariaBusy === "true") return;
    request = { ...store.state, layers, compact };
    setBusy(true);
    statusMessage.classList.add("info");
    statusMessage.textContent = t("export.busy");
    runExport();
  }

  async function downloadExport() {
    const { html } = await postRequest("export", request, testid);
    downloadFile(filename, new Blob([html], { type: "text/html" }));
  }

  /** If the export exceeds the size limit, adds a button that exports only the selected layer. */
  function onExportSettled(error) {
    reportError(error);
    if (!error?.retryDelayMs) setBusy(false);
    if (error?.code !== "export_layers") return;
    const layer = store.state.layer ?? 0;
    const attributes = { testid: "export-layer", onclick: () => startExport([layer]) };
    statusMessage.append(h("button.link", attributes, t("export.layer", { layer })));
  }

  store.subscribe((state) => {
    item.hidden = state.tab !== "attention";
  });
  return item;
}

/** The Share menu's export items. They save the Attention tab, so the other tabs do not offer them. */
export const createExportItems = (store, statusMessage) =>
  EXPORT_FORMATS.map((format) => createExportItem(store, statusMessage, format));
