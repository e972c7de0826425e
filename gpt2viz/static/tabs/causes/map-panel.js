// One mode of the Causes tab: runs its sweep, and displays the map beside the findings.
import { findModel, GPT2_MODEL } from "../../api/server-config.js";
import { createSegmentedControl, createTranslatedOptions } from "../../components/controls.js";
import { createErrorReporter } from "../../components/error-reporter.js";
import { downloadFigure } from "../../components/figure-file.js";
import { translateWithTerms } from "../../components/terms.js";
import { getModelTitle, t } from "../../i18n/index.js";
import { getFieldChoices } from "../../state/schema.js";
import { getModelChanges } from "../../state/transitions.js";
import { h, setChildren } from "../../utils/dom.js";
import { formatMetric, getCellChanges, listCells } from "./cells.js";
import { createFindings } from "./findings.js";
import { createSavedMap } from "./map-figure.js";
import { createMap } from "./map.js";
import { createSweep } from "./sweep.js";

// By mode: the request's key for the setting on the map's card.
const SETTING_NAMES = { ablation: "replacement", patching: "component" };
const MODEL_ERROR_CODES = ["needs_decoder", "unsupported_feature"];

function createRequest(mode, state) {
  const { model, causes_text: text, causes_token: token, causes_versus: versus, causes_bos: bos } = state;
  const settings =
    mode === "ablation"
      ? { replacement: state.causes_replacement }
      : { corrupted: state.causes_corrupted, component: state.causes_component };
  return { model, text, token, versus, bos, ...settings };
}

/** `mode` is "ablation" or "patching". `onResultChange` receives the current result, or null if there is none. */
export function createMapPanel(store, mode, onResultChange) {
  const settingName = SETTING_NAMES[mode];
  const settingField = `causes_${settingName}`;
  const settingControl = createSegmentedControl(
    t(`causes.${settingName}`),
    createTranslatedOptions(`causes.${settingName}`, getFieldChoices(settingField)),
    (value) => store.update({ [settingField]: value }),
    `causes-${settingName}`,
  );
  const saveButtons = ["svg", "png"].map((format) =>
    h("button.link", { testid: `${mode}-${format}`, onclick: () => saveMap(format) }, format.toUpperCase()),
  );
  const saveControls = h("div.row.save-controls", h("span.secondary-text", t("causes.save")), saveButtons);
  const title = h("h2", { testid: `${mode}-title` });
  const map = createMap(mode, openCell);
  const findings = createFindings(mode, openCell, map.highlightCell);
  const message = h("p.message", { role: "status", testid: `${mode}-message` });
  const selectGpt2 = () => store.navigate(getModelChanges(GPT2_MODEL));
  const gpt2Button = h("button.link", { hidden: true, onclick: selectGpt2 }, t("causes.use_gpt2"));
  const sweep = createSweep(mode, renderResult, reportError);
  const mapContent = h("div.map-content", title, map);
  const mapCard = h("section.panel", h("div.card-header", settingControl, sweep, saveControls), mapContent);
  const element = h("div.map-panel.empty", h("div.row.map-messages", message, gpt2Button), mapCard, findings);
  const reportMessage = createErrorReporter(message);
  let displayedResult = null;
  let currentResult = null;
  saveControls.hidden = true;

  function formatTitleArguments({ request, description }) {
    return [`causes.title.${request[settingName]}`, { metric: formatMetric(description) }];
  }

  function openCell(cell) {
    const modelChanges =
      displayedResult.request.model === store.state.model ? {} : getModelChanges(displayedResult.request.model);
    store.navigate({ ...modelChanges, ...getCellChanges(store.state, displayedResult, cell) });
  }

  async function saveMap(format) {
    const { request, description } = displayedResult;
    const titleSegments = [getModelTitle(findModel(request.model)), title.textContent];
    const appendedText = description.appended_labels.join(" ");
    const notes = [
      `${t(request.corrupted ? "causes.clean" : "causes.text")}: ${request.text}`,
      request.corrupted && `${t("causes.corrupted")}: ${request.corrupted}`,
      description.has_bos && t("causes.with_bos"),
      appendedText && t("causes.with_appended", { text: appendedText }),
    ];
    const figure = await createSavedMap(description, listCells(displayedResult));
    await downloadFigure({ ...figure, titleSegments, notes }, `${mode}-${request[settingName]}`, format);
  }

  function markStale(isStale) {
    for (const part of [mapContent, findings]) part.classList.toggle("stale", isStale && displayedResult !== null);
  }

  function reportError(error) {
    reportMessage(error);
    markStale(Boolean(error) || currentResult === null);
    gpt2Button.hidden = !(MODEL_ERROR_CODES.includes(error?.code) && findModel(GPT2_MODEL));
  }

  async function renderResult(result) {
    const isNewMap = result?.description !== currentResult?.description;
    currentResult = result;
    saveControls.hidden = !result?.isComplete;
    markStale(result === null);
    if (isNewMap) onResultChange();
    if (!result) return;
    displayedResult = result;
    const cells = listCells(result);
    element.classList.remove("empty");
    if (isNewMap) setChildren(title, translateWithTerms(...formatTitleArguments(result)));
    findings.render(result, cells);
    await map.render(result.description, cells);
  }

  element.getResult = () => currentResult;
  element.render = (state) => {
    const isActive = state.tab === "causes" && state.causes_mode === mode;
    element.hidden = state.causes_mode !== mode;
    settingControl.setValue(state[settingField]);
    sweep.setRequest(isActive ? createRequest(mode, state) : null);
  };
  return element;
}
