// The predictions, with a column for each lm_head, ablation state or mask token.
import { createCoalescingRunner } from "../../api/coalescing-runner.js";
import { createErrorReporter } from "../../components/error-reporter.js";
import { createPredictionTable } from "../../components/tables.js";
import { t } from "../../i18n/index.js";
import { getPayloadKey } from "../../state/schema.js";
import { h, setAttribute, setChildren, setText } from "../../utils/dom.js";
import { memoizeRender } from "../../utils/memoize.js";
import { createGenerationController } from "./generation.js";
import { createTyingControls, hasMultipleLmHeads } from "./tying-controls.js";

// Delays the search for whole characters while the user is typing.
const CHARACTER_DEBOUNCE_MS = 120;

const getKey = (state) => getPayloadKey(state, "predictions");

const hasFragments = ({ columns }) => columns.some((column) => column.has_fragments);

function formatOutputName(model, labeledToken) {
  if (labeledToken) return t("predictions.token_labels", { token: labeledToken });
  if (model.output_type !== "tokens") return t(`predictions.${model.output_type}`);
  return model.architecture === "encoder"
    ? t("predictions.fill_mask", { mask: model.mask_token })
    : t("predictions.next");
}

function formatTitle(model, labeledToken, temperature) {
  const title = formatOutputName(model, labeledToken);
  return temperature === 1 ? title : `${title} · ${t("temperature")} ${temperature}`;
}

/** Names what distinguishes `column` from the other columns. Empty if there is only one. */
function formatColumnHeading(column, columns, maskToken) {
  const segments = [
    column.mask_index !== null && `${maskToken} ${column.mask_index + 1}`,
    hasMultipleLmHeads(columns) && t(`lm_head.${column.lm_head_type}`),
    columns.some((other) => other.is_ablated) && t(column.is_ablated ? "ablation.after" : "ablation.before"),
  ];
  return segments.filter(Boolean).join(" · ");
}

function formatNote(predictions) {
  const multiTokenRow = predictions.columns.flatMap((column) => column.rows).find(([tokenIds]) => tokenIds.length > 1);
  if (predictions.omitted_mask_count > 0)
    return t("predictions.omitted_masks", { count: predictions.omitted_mask_count });
  if (hasFragments(predictions)) return t("predictions.byte_fragments");
  return multiTokenRow ? t("predictions.joint", { label: multiTokenRow[1], count: multiTokenRow[0].length }) : "";
}

/**
 * Requests its own payloads after each render, so that they never delay the heatmap.
 *
 * @param options.onClassicExperiment The classic experiment's button is omitted if this is undefined.
 * @param options.onColumnsRendered Receives the number of columns.
 */
export function createPredictionsPanel(store, source, { onClassicExperiment, onColumnsRendered }) {
  const generation = createGenerationController(store, source, renderPredictions);
  const title = h("h2");
  const columnContainer = h("div.columns", { testid: "predictions" });
  const note = h("p.secondary-text", { testid: "predictions-note" });
  const message = h("p.message", { role: "status" });
  const trailingSpaceNote = h("p.secondary-text", { testid: "trailing-space" }, t("predictions.trailing_space"));
  const tying = createTyingControls(store, source, onClassicExperiment, () =>
    element.scrollIntoView({ block: "nearest" }),
  );
  const element = h(
    "section.panel.predictions-panel",
    h("div.card-header", title, tying.toggle),
    columnContainer,
    h("div.card-footer", note, generation.button),
    tying.details,
    trailingSpaceNote,
    generation.message,
    message,
  );
  const reportError = createErrorReporter(message);
  const runTokenRequest = createCoalescingRunner(loadTokens, onTokensSettled);
  const runCharacterSearch = createCoalescingRunner(loadCharacters, onSearchSettled);
  let snapshot = null;
  let displayedKey = null;
  let tokens = {}; // The latest `predictions` payload, and its key.
  let characters = {}; // The same for the `characters` payload.
  let timerId = null;

  const hasCurrentTokens = () => tokens.key === getKey(snapshot.state);
  const needsCharacters = () =>
    hasCurrentTokens() && snapshot.state.level === "word" && hasFragments(tokens.payload) && !generation.isGenerating();

  function appendIfCurrent(tokenIds) {
    if (displayedKey === getKey(store.state)) generation.appendTokens(tokenIds);
  }

  const renderColumns = memoizeRender((predictions, model, canAppend, temperature) => {
    const { columns } = predictions;
    const focusedIndex = [...columnContainer.querySelectorAll("button")].indexOf(document.activeElement);

    function createColumn(column) {
      const heading = formatColumnHeading(column, columns, model.mask_token);
      const isSelectable = canAppend && (column.is_active || hasMultipleLmHeads(columns));
      return h(
        column.is_active ? "div.active" : "div",
        { "data-head": column.lm_head_type, "data-ablated": column.is_ablated },
        heading && h("h3", heading),
        createPredictionTable(column.rows, {
          onSelect: isSelectable && appendIfCurrent,
          tooltip: t("predictions.append"),
        }),
      );
    }

    const emptyKey = model.output_type === "none" ? "predictions.none.hint" : "predictions.mask_hint";
    if (columns.length > 0) setChildren(columnContainer, columns.map(createColumn));
    else setChildren(columnContainer, h("p.secondary-text", t(emptyKey, { mask: model.mask_token })));
    columnContainer.querySelectorAll("button")[focusedIndex]?.focus({ preventScroll: true });
    setText(title, formatTitle(model, predictions.labeled_token, temperature));
    columnContainer.classList.toggle("multiple", columns.length > 1);
    setText(note, formatNote(predictions));
    onColumnsRendered(columns.length);
    tying.renderDetails(columns, model);
  });

  function displayPredictions(predictions) {
    const { payloads, state } = snapshot;
    displayedKey = getKey(state);
    setAttribute(columnContainer, "aria-busy", null);
    renderColumns(predictions, payloads.text.model, !generation.button.hidden, state.temperature);
  }

  async function loadTokens() {
    if (hasCurrentTokens()) return;
    const { state } = snapshot;
    tokens = { payload: (await source.getPayloads(state, ["predictions"])).predictions, key: getKey(state) };
    if (hasCurrentTokens()) renderPredictions();
  }

  function onTokensSettled(error) {
    reportError(error?.code === "superseded" ? null : error);
    if (!error || error.retryDelayMs) return;
    setAttribute(columnContainer, "aria-busy", null);
    setChildren(columnContainer);
  }

  async function loadCharacters() {
    if (!needsCharacters()) return;
    const { state } = snapshot;
    characters = { payload: (await source.getPayloads(state, ["characters"])).characters, key: getKey(state) };
    if (needsCharacters() && characters.key === getKey(snapshot.state)) displayPredictions(characters.payload);
  }

  function onSearchSettled(error) {
    reportError(error?.code === "superseded" ? null : error);
    if (error && !error.retryDelayMs && hasCurrentTokens()) displayPredictions(tokens.payload);
  }

  function renderPredictions() {
    clearTimeout(timerId);
    if (!hasCurrentTokens()) {
      setAttribute(columnContainer, "aria-busy", true);
      requestAnimationFrame(() => setTimeout(runTokenRequest)); // After the heatmap is painted.
      return;
    }
    if (!needsCharacters()) return displayPredictions(tokens.payload);
    if (characters.key === getKey(snapshot.state)) return displayPredictions(characters.payload);
    if (displayedKey === null) displayPredictions(tokens.payload);
    setAttribute(columnContainer, "aria-busy", true);
    timerId = setTimeout(runCharacterSearch, source.isLive ? CHARACTER_DEBOUNCE_MS : 0);
  }

  element.render = (nextSnapshot) => {
    snapshot = nextSnapshot;
    const { payloads, state } = snapshot;
    const { model, token_count: tokenCount } = payloads.text;
    const isDecoder = model.architecture === "decoder" && model.output_type === "tokens";
    generation.button.hidden = !(source.isLive && isDecoder && tokenCount < model.context_length);
    trailingSpaceNote.hidden = !(isDecoder && state.append.length === 0 && state.text.endsWith(" "));
    tying.render(state, model);
    generation.onRender(snapshot);
    renderPredictions();
  };
  element.stopGeneration = generation.stopGeneration;
  return element;
}
