// The whole model from left to right: tokens, embeddings, blocks, lm_head and probabilities.
import { createChips } from "../../components/chips.js";
import { createInlineSelect, createSegmentedControl, createTranslatedOptions } from "../../components/controls.js";
import { enableArrowKeyNavigation, scrollIntoContainer } from "../../components/navigation.js";
import { createTerm, translateWithTerms } from "../../components/terms.js";
import { formatHeadName, t } from "../../i18n/index.js";
import { getFieldChoices } from "../../state/schema.js";
import { getTheme } from "../../utils/colors.js";
import { h, setAttribute, setChildren } from "../../utils/dom.js";
import { memoizeRender } from "../../utils/memoize.js";
import { range } from "../../utils/range.js";
import { createGuess, replaceChildrenKeepingFocus } from "./elements.js";
import { createFlowGraph } from "./flow-graph.js";
import { createFollowChart, createLensGrid } from "./lens-views.js";
import {
  createLmHeadButton,
  createPredictionList,
  createTemperatureSlider,
  createTyingLine,
  formatPredictionNote,
} from "./output-column.js";
import { getOutputLayerTitle } from "./stage-panel.js";
import { getPart, listStages, resolveStage } from "./stages.js";
import { createColorScale } from "./strip.js";
import { createTokenColumn, listRows } from "./token-column.js";

const MAX_WIDE_COLUMNS = 16; // With more, the guesses are written vertically.

const createHeading = (number, ...content) => h("h2", h("span.step-number", number), h("span", content));

/** The lens views need the logit lens, which some models lack. */
const getMode = ({ state, payloads }) => (payloads[`model_${state.overview}`] ? state.overview : "flow");

function formatCaption(snapshot) {
  const { state, payloads, query } = snapshot;
  const { model_flow: flow, text } = payloads;
  const mode = getMode(snapshot);
  const attentionKey = text.attention_type === "encoder" || text.attention_types.length === 1 ? "attention" : "cross";
  const key = mode === "flow" && flow.measure === "attention" ? attentionKey : mode;
  return [
    t(`overview.${key}.caption`, { word: text.queries.labels[query] }),
    state.ablate.length > 0 &&
      t("overview.ablated", { heads: state.ablate.map((head) => formatHeadName(...head)).join(", ") }),
  ];
}

export function createOverview(store) {
  const createControl = (field, testid) =>
    createSegmentedControl(
      t(field),
      createTranslatedOptions(field, getFieldChoices(field)),
      (value) => store.update({ [field]: value }),
      testid,
    );
  const modeControl = createControl("overview", "overview-mode");
  const levelControl = createControl("level", "model-level");
  const thresholdOptions = getFieldChoices("flow_threshold").map((value) => [value, `${Math.round(value * 100)}%`]);
  const thresholdSelect = createInlineSelect(
    t("flow.threshold"),
    (value) => store.update({ flow_threshold: value }),
    "flow-threshold",
    (label) => t("flow.over", { share: label }),
  );
  const followInput = h("input.follow-input", {
    testid: "follow-input",
    maxlength: 200,
    spellcheck: "false",
    placeholder: t("follow.placeholder"),
    "aria-label": t("follow.placeholder"),
    oninput: () => store.update({ follow: followInput.value, follow_id: null }),
  });
  const blocksHeading = h("span");
  const caption = h("p.secondary-text", { testid: "overview-caption" });
  const embeddingScale = h("div.embedding-scale");
  const tokenColumn = createTokenColumn((stack, query) => store.update({ ...getStackChanges(stack), query }));
  const columnButtons = h("div.block-columns", { role: "toolbar", "aria-label": t("overview.blocks.label") });
  const flowGraph = createFlowGraph(openEdge);
  const graphArea = h("div.graph-area");
  const guessLabel = h("span.guess-label.secondary-text", t("overview.guess"));
  const lmHeadHeading = h("span");
  const lmHeadButton = createLmHeadButton(store);
  const predictionHeading = h("span");
  const predictionList = createPredictionList((id, canFollow) =>
    store.update(canFollow ? { overview: "follow", follow_id: id, follow: "" } : { model_stage: "softmax" }),
  );
  const predictionNote = h("p.secondary-text", { testid: "prediction-note" });
  const temperatureSlider = createTemperatureSlider(store);
  const tyingLine = createTyingLine(store);
  const chips = createChips((query) => store.update({ query }), "model-chip");
  const pickerNote = h("p.secondary-text", { testid: "picker-note" });
  const picker = h("div.position-picker", pickerNote, chips);
  const grid = h(
    "div.overview-grid",
    h(
      "div.input-headings",
      createHeading(1, translateWithTerms("overview.tokens")),
      createHeading(2, translateWithTerms("overview.embeddings")),
    ),
    h("div.input-legend", h("small", t("row.id")), embeddingScale),
    tokenColumn,
    h("div.input-footer", levelControl, guessLabel),
    h(
      "div.blocks-heading",
      createHeading(3, blocksHeading),
      caption,
      h("div.row", thresholdSelect, followInput, modeControl),
    ),
    h("div.blocks", columnButtons, graphArea),
    h("div.lm-head-heading.output-part", createHeading(4, lmHeadHeading)),
    h("div.lm-head-area.output-part", lmHeadButton),
    h("div.prediction-heading.output-part", createHeading(5, predictionHeading)),
    h("div.prediction-area.output-part", predictionList, predictionNote, temperatureSlider),
    tyingLine,
  );
  const element = h("section.panel.overview", { testid: "overview" }, picker, grid);
  let snapshot = null;
  enableArrowKeyNavigation(columnButtons, () => [...columnButtons.children]);

  /** In an encoder-decoder, `kind` selects the stack that `query` and `layer` refer to. Their sizes can differ. */
  function getStackChanges(stack) {
    if (stack.name === snapshot.payloads.model_block.stack) return {};
    const layer = Math.min(store.state.layer ?? 0, stack.layer_count - 1);
    return {
      kind: stack.name === "encoder" ? "encoder" : "cross",
      query: null,
      layer,
      head: 0,
      anchor: null,
      toward: null,
    };
  }

  /** Keeps the selected stage, so that it can be compared between blocks. */
  function openBlock(stack, layer) {
    const stages = listStages("block", snapshot.payloads);
    const stage = stages.includes(store.state.model_stage) ? store.state.model_stage : stages[0];
    store.update({ ...getStackChanges(stack), layer, model_stage: stage });
  }

  function openEdge({ attention_type: attentionType, layer, heads, target }) {
    const kind = snapshot.payloads.text.attention_types.length > 1 ? attentionType : null;
    const options = { reverse: false, drop: false, measure: "weight", overlay: [], anchor: target };
    store.navigate({ tab: "attention", kind, layer, head: heads[0][0], query: target, ...options });
  }

  function createColumnButton({ stack, layer }, hasTwoStacks, guess) {
    const label = hasTwoStacks ? t(`overview.column.${stack.name}`, { layer }) : [h("span.layer-prefix", "L"), layer];
    const attributes = {
      "data-key": `${stack.name} ${layer}`,
      testid: "block-column",
      title: t("overview.open_block", { layer }),
    };
    return h(
      "button",
      { ...attributes, onclick: () => openBlock(stack, layer) },
      h("span.layer-label", label),
      guess && createGuess(guess),
    );
  }

  const getColumns = (stacks) =>
    stacks.flatMap((stack) => range(0, stack.layer_count).map((layer) => ({ stack, layer })));

  const renderColumns = memoizeRender((stacks, guesses) => {
    const columns = getColumns(stacks);
    grid.style.setProperty("--column-count", columns.length);
    grid.classList.toggle("has-narrow-columns", columns.length > MAX_WIDE_COLUMNS);
    replaceChildrenKeepingFocus(
      columnButtons,
      columns.map((column) => createColumnButton(column, stacks.length > 1, guesses[column.layer])),
    );
    const counts = stacks.map((stack) => stack.layer_count);
    setChildren(
      blocksHeading,
      translateWithTerms(`overview.blocks${stacks.length > 1 ? ".two_stacks" : ""}`, { count: counts[0] }),
    );
    setChildren(embeddingScale, stacks[0].embeddings && createColorScale(stacks[0].color_limit));
    guessLabel.hidden = guesses.length === 0;
  });

  const renderRows = memoizeRender((stacks, mode, modePayload, flow, stackName, query) => {
    const positions = mode === "lens" ? { [stackName]: modePayload.positions } : flow.positions;
    const rows = listRows(stacks, positions);
    const selectedIndex = rows.findIndex((row) => row.stack.name === stackName && row.position === query);
    grid.style.setProperty("--row-count", rows.length);
    grid.classList.toggle("is-encoder-selected", stackName !== stacks.at(-1).name);
    grid.style.setProperty("--selected-row", selectedIndex);
    tokenColumn.render(rows, selectedIndex);
    if (mode === "flow") flowGraph.render(flow, { rows, columns: getColumns(stacks), selectedIndex });
    if (mode === "flow" && !flowGraph.isConnected) setChildren(graphArea, flowGraph);
    if (mode === "follow") setChildren(graphArea, createFollowChart(modePayload));
    if (mode === "lens")
      setChildren(
        graphArea,
        createLensGrid(modePayload, (position, layer) => store.update({ query: position, layer })),
      );

    const { queries } = snapshot.payloads.text;
    picker.hidden = positions[stackName].length === queries.labels.length;
    if (picker.hidden) return;
    const omittedNote = mode !== "lens" && flow.omitted_count > 0 ? t("picker.omitted", flow) : "";
    pickerNote.textContent = `${t(mode === "lens" ? "picker.lens" : "picker.flow")} ${omittedNote}`;
    chips.render(queries, query);
    scrollIntoContainer(chips, chips.chips[query]);
  });

  function renderOutput({ model_output: output, text: { model } }, state, part) {
    const isLabels = model.output_type === "labels";
    grid.classList.toggle("has-no-output", output.predictions.length === 0);
    setAttribute(grid, "data-tying", output.tying);
    setChildren(lmHeadHeading, isLabels ? getOutputLayerTitle(model) : createTerm("lm_head", "lm_head"));
    predictionHeading.textContent = t(`overview.prediction.${isLabels ? "labels" : model.architecture}`);
    lmHeadButton.render(output, part === "output");
    predictionList.render(output.predictions, output.guesses.length > 0);
    predictionNote.textContent = formatPredictionNote(output, model);
    temperatureSlider.setValue(store.state.temperature);
    tyingLine.render(output, state);
  }

  element.render = (nextSnapshot) => {
    snapshot = nextSnapshot;
    const { state, payloads, query } = snapshot;
    const { model_tokens: stacks, model_block: block, model_flow: flow } = payloads;
    const mode = getMode(snapshot);
    const part = getPart(resolveStage(state.model_stage, payloads));
    grid.dataset.mode = mode;
    grid.dataset.part = part;
    renderColumns(stacks, payloads.model_output.guesses, getTheme());
    renderRows(stacks, mode, payloads[`model_${mode}`], flow, block.stack, query, getTheme());
    renderOutput(payloads, state, part);
    for (const button of columnButtons.children) {
      const isOpen = button.dataset.key === `${block.stack} ${block.layer}`;
      setAttribute(button, "aria-pressed", isOpen && part === "block");
      button.tabIndex = isOpen ? 0 : -1;
    }
    const [sentence, ablationNote] = formatCaption(snapshot);
    setChildren(caption, sentence, ablationNote && h("b.warning-text", ` ${ablationNote}`));
    modeControl.setValue(mode).hidden = !payloads.text.model.features.includes("lens");
    levelControl.setValue(state.level);
    thresholdSelect.setValue(flow.threshold, thresholdOptions).hidden = mode !== "flow" || flow.measure !== "flow";
    followInput.hidden = mode !== "follow";
    if (followInput.value !== store.state.follow) followInput.value = store.state.follow;
  };
  return element;
}
