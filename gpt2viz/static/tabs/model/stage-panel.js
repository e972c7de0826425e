// One token at one stage: the diagram of that part of the model, the Step buttons and the stage's detail.
import { createCoalescingRunner } from "../../api/coalescing-runner.js";
import { createErrorReporter } from "../../components/error-reporter.js";
import { createWorksheet } from "../../components/worksheet.js";
import { t } from "../../i18n/index.js";
import { getTheme } from "../../utils/colors.js";
import { h, setAttribute, setChildren } from "../../utils/dom.js";
import { memoizeRender } from "../../utils/memoize.js";
import { range } from "../../utils/range.js";
import { createBlockDiagram } from "./block-diagram.js";
import { replaceChildrenKeepingFocus } from "./elements.js";
import { createInputDiagram, createOutputDiagram } from "./end-diagrams.js";
import { createSourceExcerpt, createStageDetail } from "./stage-detail.js";
import { findStepIndex, getPart, listStages, listSteps, resolveStage } from "./stages.js";

export const getOutputLayerTitle = (model) => (model.output_type === "labels" ? t("diagram.classifier") : "lm_head");

/** The worksheet of the open block's selected head, which is the detail of the attention stage. */
function createWorksheetSection(source) {
  const worksheet = createWorksheet({ hasWeightTable: false });
  const message = h("p.message", { role: "status" });
  const element = h(
    "section.stage-worksheet",
    { testid: "stage-worksheet" },
    h("h3", t("worksheet")),
    message,
    worksheet,
  );
  let latestState = null;
  worksheet.classList.add("detail-content");

  async function loadWorksheet() {
    const state = latestState;
    worksheet.ariaBusy = true;
    const payloads = await source.getPayloads(state, ["worksheet"]).finally(() => (worksheet.ariaBusy = null));
    await worksheet.render(payloads.worksheet, state);
  }

  const runLoad = createCoalescingRunner(loadWorksheet, createErrorReporter(message, worksheet));
  element.render = ({ state, payloads }, stage) => {
    element.hidden = stage !== "attention" || !payloads.text.model.features.includes("worksheet");
    if (element.hidden) return;
    latestState = { ...state, layer: payloads.model_block.layer, head: payloads.model_block.head };
    runLoad();
  };
  return element;
}

/**
 * Has `render({ state, payloads })`, and `worksheet`, an element that the caller places below the panel.
 *
 * @param fixedPart If set, the panel displays only this part, and Step stays inside it.
 * @param controls Further elements for the header.
 */
export function createStagePanel(store, source, { fixedPart = null, controls = [] } = {}) {
  const createButton = (name, onclick) => h("button.link", { testid: `step-${name}`, onclick }, t(`step.${name}`));
  const buttons = {
    first: createButton("first", () => store.update(getSteps()[0])),
    back: createButton("back", () => moveStep(-1)),
    next: createButton("next", () => moveStep(1)),
    last: createButton("last", () => store.update(getSteps().at(-1))),
  };
  const sourceButton = h(
    "button.link.source-button",
    { testid: "show-source", onclick: toggleSource },
    t("source.show"),
  );
  const worksheetButton = h(
    "button.link",
    { onclick: () => element.worksheet.scrollIntoView() },
    t("values.worksheet"),
  );
  const heading = h("h2", { testid: "stage-heading" });
  const progress = h("span.secondary-text.number", { testid: "step-count" });
  const diagram = h("div.stage-diagram", { testid: "stage-diagram", onclick: selectStage });
  const detail = h("div.stage-detail", { "aria-live": "polite" });
  const sourceExcerpt = h("div.source-excerpt", { testid: "source-excerpt" });
  const stepper = h("div.stepper", { role: "group", "aria-label": t("step.label") }, Object.values(buttons));
  const header = h("div.card-header", heading, h("div.row", controls, sourceButton, progress, stepper));
  const element = h("div.stage-panel", header, diagram, detail, sourceExcerpt);
  let snapshot = null;
  element.worksheet = createWorksheetSection(source);
  buttons.next.className = "primary";
  buttons.first.hidden = buttons.last.hidden = fixedPart !== null;

  const getDisplayedStage = ({ state, payloads }) =>
    resolveStage(state.model_stage, payloads) ?? (fixedPart && listStages(fixedPart, payloads)[0]) ?? null;

  function getSteps() {
    const { model_block: block, text } = snapshot.payloads;
    if (fixedPart) return listSteps(snapshot.payloads, block ? [block.layer] : []);
    if (text.attention_types.length === 1 || block.stack === "decoder")
      return listSteps(snapshot.payloads, range(0, block.layer_count));
    // An encoder's output goes on to the decoder, not to lm_head.
    const encoderSteps = listSteps({ ...snapshot.payloads, model_output: null }, range(0, block.layer_count));
    return [...encoderSteps, { model_stage: "cross_attention", kind: "cross", query: null, layer: 0, head: 0 }];
  }

  /** Reads the store, not the snapshot, so that no click is lost while a block's payload is pending. */
  function moveStep(offset) {
    const stage = getDisplayedStage({ state: store.state, payloads: snapshot.payloads });
    const steps = getSteps();
    const step = steps[findStepIndex(steps, { ...store.state, model_stage: stage }) + offset];
    if (step) store.update(step);
  }

  function toggleSource() {
    const stage = getDisplayedStage(snapshot) ?? listStages("block", snapshot.payloads)[0];
    store.update({ show_source: !store.state.show_source, model_stage: stage });
  }

  function selectStage({ target }) {
    const { stage, head, headStage } = target.closest("button")?.dataset ?? {};
    if (stage) store.update({ model_stage: stage });
    // Comparing heads at the Q, K and V stage should not leave that stage.
    if (head)
      store.update({ head: Number(head), ...(store.state.model_stage !== "qkv" && { model_stage: headStage }) });
  }

  const renderDiagram = memoizeRender((part, payload) => {
    const { state, payloads } = snapshot;
    const createDiagram = {
      input: createInputDiagram,
      block: createBlockDiagram,
      output: (output) => createOutputDiagram(output, getOutputLayerTitle(payloads.text.model), state.temperature),
    }[part];
    replaceChildrenKeepingFocus(diagram, createDiagram(payload));
    const hasTwoStacks = part === "block" && payloads.text.attention_types.length > 1;
    heading.textContent = t(`stage_heading.${hasTwoStacks ? payload.stack : part}`, payload);
  });
  const renderDetail = memoizeRender((stage) => {
    setChildren(detail, createStageDetail(stage, snapshot.payloads));
    if (!element.worksheet.hidden) detail.lastChild.append(worksheetButton);
  });

  element.render = (nextSnapshot) => {
    snapshot = nextSnapshot;
    const { state, payloads } = snapshot;
    const stage = getDisplayedStage(snapshot);
    const part = fixedPart ?? getPart(stage);
    const payload = payloads[`model_${part}`];
    element.worksheet.render(snapshot, stage);
    renderDiagram(part, payload, getTheme());
    renderDetail(stage, payload);
    for (const button of diagram.querySelectorAll("[data-stage]"))
      setAttribute(button, "aria-pressed", button.dataset.stage === stage);

    const steps = getSteps();
    const index = findStepIndex(steps, { ...state, model_stage: stage });
    progress.textContent = index < 0 ? "" : `${index + 1} / ${steps.length}`;
    // A disabled button would lose the focus.
    for (const button of [buttons.first, buttons.back])
      setAttribute(button, "aria-disabled", index === 0 || (index < 0 && button === buttons.back));
    for (const button of [buttons.next, buttons.last])
      setAttribute(button, "aria-disabled", index === steps.length - 1);

    const excerpt = state.show_source && payloads.model_source[stage];
    sourceButton.hidden = Object.keys(payloads.model_source).length === 0;
    setAttribute(sourceButton, "aria-pressed", state.show_source);
    setChildren(sourceExcerpt, excerpt && createSourceExcerpt(excerpt));
    setAttribute(element, "data-shown-stage", part === "block" && stage ? `${stage} ${payload.layer}` : stage);
  };
  return element;
}
