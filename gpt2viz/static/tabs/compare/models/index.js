// The Compare tab's two-model mode: the page's text in model A and model B, and the difference between them.
import { postRequest } from "../../../api/client.js";
import { createCoalescingRunner } from "../../../api/coalescing-runner.js";
import { findModel } from "../../../api/server-config.js";
import {
  createCheckbox,
  createSegmentedControl,
  createTextArea,
  createTranslatedOptions,
} from "../../../components/controls.js";
import { createErrorReporter } from "../../../components/error-reporter.js";
import { getModelTitle, t } from "../../../i18n/index.js";
import { getFieldChoices } from "../../../state/schema.js";
import { createSelectionTracker } from "../../../state/selection-tracking.js";
import { resolveQuery } from "../../../state/selection.js";
import { getModelChanges, getTextChanges } from "../../../state/transitions.js";
import { h, setAttribute, setText } from "../../../utils/dom.js";
import { createDifferenceCard, formatSummary } from "./difference.js";
import { createPresetMenu, getOtherModelName } from "./presets.js";
import { createSide } from "./side.js";

const MAX_REPORTED_MODEL_LENGTH = 80;
const MAX_LISTED_LABELS = 6;

function createRequest(state) {
  const fields = ["text", "model", "level", "layer", "head", "other_layer", "other_head", "same_head"];
  return { ...Object.fromEntries(fields.map((field) => [field, state[field]])), other: getOtherModelName(state) };
}

const getRequestKey = (state) => JSON.stringify(createRequest(state));

/** States what limits the comparison. */
function formatNotes({ sides, has_same_tokens: hasSameTokens, has_paired_heads: hasPairedHeads }) {
  const omittedLabels = sides.flatMap(({ text, common_positions: positions }) =>
    text.queries.labels.filter((_, position) => !positions.includes(position)),
  );
  const notes = [
    !hasSameTokens && t("models.note.by_word"),
    omittedLabels.length > 0 &&
      t("models.note.omitted", { labels: [...new Set(omittedLabels)].slice(0, MAX_LISTED_LABELS).join(" ") }),
    sides[0].text.is_causal !== sides[1].text.is_causal && t("models.note.mask"),
    sides.some(({ text }) => text.model.architecture === "encoder-decoder") && t("models.note.encoder"),
    hasPairedHeads && t("models.note.paired"),
  ];
  return notes.filter(Boolean).join(" ");
}

export function createModelsPage(store) {
  const tracker = createSelectionTracker(store);
  const updateText = (text) => store.update(getTextChanges(store.state, text));
  const textInput = createTextArea(t("input.text"), updateText, "text", t("input.text"));
  const levelOptions = createTranslatedOptions("level", getFieldChoices("level"));
  const levelControl = createSegmentedControl(t("level"), levelOptions, setLevel, "models-level");
  const sameHeadCheckbox = createCheckbox(t("models.same_head"), setHeadLinked, "same-head");
  const sides = [
    createSide(store, "a", {
      getModelName: (state) => state.model,
      onModelChange: (model) => store.navigate(getModelChanges(model)),
      onHeadChange: (changes) => store.update(changes),
      onSelect: (position) => selectPosition(0, position),
      onPreview: (position) => previewPosition(0, position),
    }),
    createSide(store, "b", {
      getModelName: getOtherModelName,
      onModelChange: (other) => store.navigate({ other, other_layer: 0, other_head: 0 }),
      onHeadChange: selectSecondHead,
      onSelect: (position) => selectPosition(1, position),
      onPreview: (position) => previewPosition(1, position),
      extraControl: sameHeadCheckbox,
    }),
  ];
  const differenceCard = createDifferenceCard({
    onSelect: (index) => selectPosition(0, rendered.response.sides[0].common_positions[index]),
    onHeadSelect: (head) =>
      rendered.response.has_paired_heads ? store.update({ ...head, same_head: true }) : selectSecondHead(head),
  });
  const summary = h("p", { testid: "models-summary" });
  const notes = h("p.secondary-text", { testid: "models-notes" });
  const linkWarning = h("p.message", { role: "status", testid: "other-message" });
  const message = h("p.message", { role: "status", testid: "compare-models-message" });
  const results = h(
    "div.stack.measured",
    { hidden: true },
    h("div.card-header.summary-row", summary, levelControl),
    h("div.result-cards", sides[0].resultCard, sides[1].resultCard, differenceCard),
    notes,
  );
  const element = h(
    "div.stack.model-comparison",
    { testid: "compare-models" },
    linkWarning,
    message,
    h("div.card-columns", sides[0].sentenceCard, sides[1].sentenceCard),
    results,
  );
  const reportError = createErrorReporter(message);
  const runRender = createCoalescingRunner(renderState, handleSettled);
  let rendered = null; // `{ key, request, response }`

  const isCurrent = () => rendered?.key === getRequestKey(store.state);

  function setLevel(level) {
    if (level !== store.state.level) store.update({ level, anchor: null });
  }

  function setHeadLinked(isLinked) {
    const { layer, head } = rendered.response.sides[0];
    store.update({ same_head: isLinked, other_layer: isLinked ? 0 : layer, other_head: isLinked ? 0 : head });
  }

  function selectSecondHead(changes) {
    if (rendered.response.has_paired_heads && store.state.same_head) store.update(changes);
    else store.update(Object.fromEntries(Object.entries(changes).map(([field, index]) => [`other_${field}`, index])));
  }

  /** Returns the position in each model of `position` in the model `sideIndex`, or null where it has none. */
  function alignPosition(sideIndex, position) {
    const sidePayloads = rendered.response.sides;
    const commonIndex = sidePayloads[sideIndex].common_positions.indexOf(position);
    return sidePayloads.map((side, index) =>
      index === sideIndex ? position : (side.common_positions[commonIndex] ?? null),
    );
  }

  function selectPosition(sideIndex, position) {
    const positions = alignPosition(sideIndex, position);
    if (rendered.request.text === store.state.text && !positions.includes(null)) store.update({ query: positions[0] });
  }

  function previewPosition(sideIndex, position) {
    if (!rendered) return;
    alignPosition(sideIndex, position).forEach((sidePosition, index) => sides[index].drawPreview(sidePosition));
  }

  function renderResponse({ request, response }, query) {
    const commonPositions = response.sides[0].common_positions;
    const position = resolveQuery(query, response.sides[0].text);
    const commonIndex = commonPositions.includes(position)
      ? commonPositions.indexOf(position)
      : commonPositions.length - 1;
    results.hidden = false;
    levelControl.setValue(response.level).hidden = !response.has_same_tokens;
    sameHeadCheckbox.setValue(request.same_head).hidden = !response.has_paired_heads;
    setText(summary, formatSummary(response));
    setText(notes, formatNotes(response));
    const sideRenders = response.sides.map((side, index) =>
      sides[index].render(side, {
        modelName: [request.model, request.other][index],
        text: request.text,
        level: response.level,
        position: side.common_positions[commonIndex],
      }),
    );
    return Promise.all([...sideRenders, differenceCard.render(response, commonIndex)]);
  }

  async function renderState() {
    const { state } = store;
    if (state.tab !== "compare" || state.compare !== "models") return;
    const revisions = tracker.captureRevisions();
    if (!isCurrent()) {
      const request = createRequest(state);
      setAttribute(element, "aria-busy", true);
      const response = await postRequest("compare-models", request);
      rendered = { key: JSON.stringify(request), request, response };
    }
    const { query } = tracker.trackSelection(state, rendered.response.sides[0].text, revisions);
    await renderResponse(rendered, query);
    element.dataset.shownText = state.text;
    // Different tokenizers are compared by word, and `query` is a position at the state's level.
    if (isCurrent() && rendered.response.level !== state.level) setLevel(rendered.response.level);
  }

  function handleSettled(error) {
    reportError(error);
    for (const part of element.querySelectorAll(".measured")) part.classList.toggle("stale", Boolean(error));
    if (error ? !error.retryDelayMs : isCurrent()) setAttribute(element, "aria-busy", null);
  }

  const textCard = h("div.text-card", h("div.text-inputs", textInput));
  element.toolbar = h("div.toolbar", textCard, createPresetMenu(store));
  element.render = (state) => {
    const isOtherMissing = state.other && !findModel(state.other);
    const values = {
      model: state.other.slice(0, MAX_REPORTED_MODEL_LENGTH),
      replacement: getModelTitle(findModel(getOtherModelName(state))),
    };
    linkWarning.textContent = isOtherMissing ? t("models.unknown_model", values) : "";
    textInput.setValue(state.text);
    runRender();
  };
  return element;
}
