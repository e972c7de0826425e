// The tab list and its panels. Every tab except Attention is loaded, with its style sheet, when first selected.
import { sendRequest } from "../api/client.js";
import { runWithRetries } from "../api/coalescing-runner.js";
import { createErrorReporter } from "../components/error-reporter.js";
import { enableArrowKeyNavigation } from "../components/navigation.js";
import { t } from "../i18n/index.js";
import { getFieldChoices } from "../state/schema.js";
import { reloadPage } from "../state/url.js";
import { h, setAttribute, setChildren } from "../utils/dom.js";
import { readSessionValue, writeSessionValue } from "../utils/session-storage.js";
import { loadStylesheet } from "../utils/stylesheet.js";

const RELOADED_TAB_KEY = "reloaded-tab";

/**
 * A browser never repeats a failed module import, so this waits for the server first. If the import still fails,
 * it reloads the page once, which restores the state from the URL.
 */
async function importTab(name) {
  await sendRequest("server");
  try {
    const [tabModule] = await Promise.all([import(`./${name}/index.js`), loadStylesheet(name)]);
    writeSessionValue(RELOADED_TAB_KEY, "");
    return tabModule;
  } catch {
    await sendRequest("server");
    const hasReloaded = readSessionValue(RELOADED_TAB_KEY) === name;
    writeSessionValue(RELOADED_TAB_KEY, name);
    if (!hasReloaded && readSessionValue(RELOADED_TAB_KEY) === name) reloadPage();
    return null;
  }
}

/** Returns `{ tabList, panels }`. A failure to load a tab is reported in its panel. */
export function createTabs(store, attentionTab) {
  const tabs = getFieldChoices("tab").map((name) => {
    const id = `tab-${name}`;
    const isLoaded = name === "attention";
    return {
      name,
      isLoaded,
      button: h(
        "button",
        { role: "tab", id, testid: id, onclick: () => store.navigate({ tab: name }) },
        t(`tab.${name}`),
      ),
      panel: h("div", { role: "tabpanel", "aria-labelledby": id }, isLoaded && attentionTab),
    };
  });
  const buttons = tabs.map((tab) => tab.button);
  const tabList = h("div.tabs", { role: "tablist" }, buttons);
  enableArrowKeyNavigation(tabList, () => buttons);

  function loadTab(tab) {
    const message = h("p.message", { role: "status", testid: `${tab.name}-tab-message` });
    tab.isLoaded = true;
    setChildren(tab.panel, message);
    runWithRetries(async () => {
      const tabModule = await importTab(tab.name);
      // The page may have been replaced during the import.
      if (tab.panel.isConnected)
        setChildren(tab.panel, tabModule?.createTab(store) ?? h("p.message", t("error.reload")));
    }, createErrorReporter(message));
  }

  store.subscribe((state) => {
    for (const tab of tabs) {
      const isSelected = tab.name === state.tab;
      setAttribute(tab.button, "aria-selected", isSelected);
      tab.button.tabIndex = isSelected ? 0 : -1;
      tab.panel.hidden = !isSelected;
      if (isSelected && !tab.isLoaded) loadTab(tab);
    }
  });
  return { tabList, panels: tabs.map((tab) => tab.panel) };
}
