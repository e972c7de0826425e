// One model's predictions. By word, tokens that end inside a character are completed by a second request.
import { createCoalescingRunner } from "../../../api/coalescing-runner.js";
import { createServerSource } from "../../../api/server-source.js";
import { createErrorReporter } from "../../../components/error-reporter.js";
import { createPredictionTable } from "../../../components/tables.js";
import { t } from "../../../i18n/index.js";
import { getDefaultState } from "../../../state/schema.js";
import { h, setAttribute, setChildren, setText } from "../../../utils/dom.js";

const CHARACTER_DEBOUNCE_MS = 120;

/** An untied model's payload also has a column for a tied lm_head. */
const findOwnColumn = ({ columns }) => columns.find((column) => column.is_active);

function formatTitle({ architecture, output_type: outputType, mask_token: mask }) {
  if (outputType !== "tokens") return t(`predictions.${outputType}`);
  return architecture === "encoder" ? t("predictions.fill_mask", { mask }) : t("predictions.next");
}

function formatMissingNote({ output_type: outputType, mask_token: mask }) {
  return outputType === "none" ? t("predictions.none.hint") : t("predictions.mask_hint", { mask });
}

export function createPredictionList(viewId) {
  const source = createServerSource(viewId);
  const title = h("h3");
  const tableContainer = h("div.predictions", { testid: `${viewId}-predictions` });
  const message = h("p.message", { role: "status" });
  const element = h("div.prediction-list", title, tableContainer, message);
  const reportError = createErrorReporter(message);
  const runSearch = createCoalescingRunner(loadCharacters, handleSettled);
  let renderedKey = null;
  let pendingState = null; // The state whose whole characters are still to be displayed.
  let timerId = null;

  async function loadCharacters() {
    const state = pendingState;
    if (!state) return;
    const { characters } = await source.getPayloads(state, ["characters"]);
    if (state !== pendingState) return;
    pendingState = null;
    setChildren(tableContainer, createPredictionTable(findOwnColumn(characters).rows, {}));
  }

  function handleSettled(error) {
    reportError(pendingState && !error?.retryDelayMs ? error : null);
    if (!pendingState || (error && !error.retryDelayMs)) setAttribute(tableContainer, "aria-busy", null);
  }

  element.render = ({ predictions, text: { model } }, { modelName, text, level }) => {
    const key = JSON.stringify([predictions, modelName, text, level]);
    if (key === renderedKey) return;
    renderedKey = key;
    const column = findOwnColumn(predictions);
    setText(title, formatTitle(model));
    setChildren(
      tableContainer,
      column ? createPredictionTable(column.rows, {}) : h("p.secondary-text", formatMissingNote(model)),
    );
    const needsCharacters = level === "word" && column?.has_fragments;
    pendingState = needsCharacters ? { ...getDefaultState(), model: modelName, text } : null;
    setAttribute(tableContainer, "aria-busy", needsCharacters || null);
    reportError(null);
    clearTimeout(timerId);
    if (needsCharacters) timerId = setTimeout(runSearch, CHARACTER_DEBOUNCE_MS);
  };
  return element;
}
