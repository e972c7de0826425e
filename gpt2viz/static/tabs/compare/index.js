// The Compare tab: one word in two senses, or one text in two models.
import { createSegmentedControl, createTranslatedOptions } from "../../components/controls.js";
import { createPageSwitcher } from "../../components/page-switcher.js";
import { registerStrings, t } from "../../i18n/index.js";
import compareErrorStrings from "../../i18n/strings/compare-errors.js";
import compareStrings from "../../i18n/strings/compare.js";
import { getFieldChoices } from "../../state/schema.js";
import { h } from "../../utils/dom.js";
import { createModelsPage } from "./models/index.js";
import { isSentenceViewOpen } from "./presets.js";
import { createSensesPage } from "./senses/index.js";
import { createSentencesPage } from "./sentences/index.js";

registerStrings({ ...compareStrings, ...compareErrorStrings });

// Each factory takes the store and returns an element with `toolbar` and `render(state)`.
const PAGE_FACTORIES = { models: createModelsPage, senses: createSensesPage, sentences: createSentencesPage };

const getPageName = (state) => (state.compare === "senses" && isSentenceViewOpen(state) ? "sentences" : state.compare);

export function createTab(store) {
  const options = createTranslatedOptions("compare.mode", getFieldChoices("compare"));
  const selectMode = (compare) => store.navigate({ compare });
  const modeControl = createSegmentedControl(t("compare.mode"), options, selectMode, "compare-mode");
  const inputRow = h("div.input-row", modeControl);
  const element = h("div.tab-page.compare", inputRow);
  const showPage = createPageSwitcher(element, (name) => PAGE_FACTORIES[name](store));
  const showToolbar = createPageSwitcher(inputRow, (name) => showPage(name).toolbar);
  store.subscribe((state) => {
    if (state.tab !== "compare") return;
    modeControl.setValue(state.compare);
    showToolbar(getPageName(state));
    showPage(getPageName(state)).render(state);
  });
  return element;
}
