// Experiment 4: a tied and an untied model train on a copying task, and a slider moves through their snapshots.
import { postRequest } from "../../api/client.js";
import { createCoalescingRunner } from "../../api/coalescing-runner.js";
import { createChart } from "../../components/chart.js";
import { createNumberOptions, createSelect, createSlider, createTranslatedOptions } from "../../components/controls.js";
import { createErrorReporter } from "../../components/error-reporter.js";
import { translateWithTerms } from "../../components/terms.js";
import { t } from "../../i18n/index.js";
import { getFieldChoices } from "../../state/schema.js";
import { h, setAttribute, setChildren, setText } from "../../utils/dom.js";
import { VARIANTS } from "./comparison.js";
import { createInductionCard } from "./induction-card.js";

const FRAME_INTERVAL_MS = 120;
const GUIDE_LINE = { color: "#8a94a6", width: 1.5 };

const getRunKey = (state) => `${state.induction_seed} ${state.induction_start}`;
const prefersReducedMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

function createExampleTokens({ tokens, starts, span_length: spanLength }) {
  const isCopied = (position) => starts.some((start) => position >= start && position < start + spanLength);
  const cells = [...tokens].map((token, position) => h(isCopied(position) ? "b" : "span", token));
  return h("div.copy-example", { role: "img", "aria-label": t("induction.example", { tokens }) }, cells);
}

/** Returns the chart `name` of `run` up to the snapshot `lastIndex`, with a vertical line at `step`. */
function createCurveFigure(run, name, lastIndex, step) {
  const { data, layout } = run.charts[name];
  const { step_count: stepCount, threshold } = run.task;
  const shapes = [{ type: "line", x0: step, x1: step, y0: 0, y1: 1, line: { ...GUIDE_LINE } }];
  if (name === "score") {
    const label = { text: t("induction.threshold"), textposition: "end", yanchor: "bottom" };
    const line = { ...GUIDE_LINE, dash: "dot" };
    shapes.push({ type: "line", x0: 0, x1: stepCount, y0: threshold, y1: threshold, line, label });
  }
  return {
    data: data.map((trace) => ({
      ...trace,
      // The two curves may coincide.
      line: { ...trace.line, dash: trace.name === "untied" ? "6px,3px" : "solid" },
      x: trace.x.slice(0, lastIndex + 1),
      y: trace.y.slice(0, lastIndex + 1),
    })),
    layout: {
      ...layout,
      xaxis: { range: [0, stepCount * 1.01] },
      yaxis: { range: [0, 1.02], dtick: 0.5, tickformat: name === "accuracy" ? ".0%" : ".1f" },
      shapes,
    },
  };
}

export function createInductionExperiment(store) {
  const selectSeed = (seed) => store.update({ induction_seed: seed, induction_step: null });
  const seedSelect = createSelect(t("induction.seed"), selectSeed, "induction-seed");
  const selectStart = (start) => store.update({ induction_start: start, induction_step: null });
  const startSelect = createSelect(t("induction.start"), selectStart, "induction-start");
  const stepSlider = createSlider(t("loss_curves.step_axis"), { min: 0 }, selectStep, "induction-step").setValue(0);
  const playButton = h("button.primary", { testid: "induction-play", onclick: togglePlayback });
  const example = h("div");
  const status = h("p.secondary-text", { testid: "induction-status" });
  const message = h("p.message", { role: "status", testid: "induction-message" });
  const cards = VARIANTS.map((variant) => createInductionCard(store, variant));
  const curveTitle = h("h2");
  const charts = ["score", "accuracy"].map((name) => [name, createChart(t(`induction.${name}`), `induction-${name}`)]);
  const results = h(
    "div.induction-results",
    { hidden: true },
    cards,
    h(
      "section.panel",
      h("div.card-header", curveTitle),
      charts.map(([, chart]) => chart),
      status,
    ),
  );
  const element = h(
    "div.stack",
    { testid: "induction" },
    h(
      "section.panel",
      h("p.lead", translateWithTerms("induction.lead")),
      h("div.row.induction-controls", example, playButton, stepSlider, seedSelect, startSelect),
    ),
    message,
    results,
  );
  const reportError = createErrorReporter(message, results);
  // A full queue only delays the next snapshot, so it needs no message.
  const loadSnapshots = createCoalescingRunner(loadNextSnapshots, (error) =>
    reportError(error?.code === "busy" ? null : error),
  );
  const runsByKey = new Map(); // Each is the last `InductionPayload`, with all of its snapshots so far.
  let frameIndex = 0; // The snapshot that playback has reached. A chosen step takes precedence.
  let renderedRunKey = null;
  let renderedFrameKey = null;
  let timerId = null;

  const getRun = () => runsByKey.get(getRunKey(store.state));
  const isComplete = (run) => Boolean(run) && run.snapshots.at(-1).step === run.task.step_count;
  const isActive = () => store.state.tab === "tying" && store.state.experiment === "induction";

  function isPlaying() {
    const run = getRun();
    return store.state.induction_step === null && !(isComplete(run) && frameIndex === run.snapshots.length - 1);
  }

  async function loadNextSnapshots() {
    const { state } = store;
    if (!isActive() || isComplete(getRun())) return;
    const knownSnapshots = getRun()?.snapshots ?? [];
    const request = { seed: state.induction_seed, lm_head: state.induction_start, start_index: knownSnapshots.length };
    const response = await postRequest("induction", request);
    runsByKey.set(getRunKey(state), { ...response, snapshots: [...knownSnapshots, ...response.snapshots] });
    renderRun();
    loadSnapshots();
  }

  function selectStep(step) {
    store.update({ induction_step: step });
  }

  function togglePlayback() {
    const run = getRun();
    if (!run) return;
    const index = getDisplayedIndex(run);
    if (isPlaying()) {
      selectStep(run.snapshots[index].step);
    } else {
      frameIndex = run.snapshots[index].step === run.task.step_count ? 0 : index;
      selectStep(null);
    }
  }

  function getDisplayedIndex(run) {
    const step = store.state.induction_step;
    const index = step === null ? frameIndex : Math.round(step / run.task.snapshot_interval);
    return Math.min(index, run.snapshots.length - 1);
  }

  function advanceFrame() {
    timerId = null;
    if (!isActive() || !getRun()) return;
    if (isPlaying()) frameIndex = Math.min(frameIndex + 1, getRun().snapshots.length - 1);
    renderRun();
  }

  function renderRun() {
    const run = getRun();
    const runKey = getRunKey(store.state);
    const { induction_step: chosenStep, induction_head: chosenHead } = store.state;
    element.ariaBusy = !isComplete(run) || isPlaying();
    setText(playButton, t(isPlaying() ? "induction.pause" : "induction.play"));
    results.classList.toggle("result", !run); // The tab dims a result while its parent is busy.
    if (!run) return;
    const lastIndex = run.snapshots.length - 1;
    if (prefersReducedMotion() && (runKey !== renderedRunKey || !isComplete(run))) frameIndex = lastIndex;
    else if (runKey !== renderedRunKey) frameIndex = 0;
    renderedRunKey = runKey;
    if (isPlaying() && frameIndex < lastIndex) timerId ??= setTimeout(advanceFrame, FRAME_INTERVAL_MS);

    const index = getDisplayedIndex(run);
    const revealedIndex = chosenStep === null ? index : lastIndex;
    const { step } = run.snapshots[index];
    const hasEnded = isComplete(run) && revealedIndex === lastIndex;
    const trainedStep = run.snapshots[lastIndex].step;
    setText(
      status,
      isComplete(run) ? t("induction.caveat") : t("induction.training", { ...run.task, step: trainedStep }),
    );
    const sliderInput = stepSlider.querySelector("input");
    setAttribute(sliderInput, "max", run.task.step_count);
    setAttribute(sliderInput, "step", run.task.snapshot_interval);
    stepSlider.setValue(step);

    const frameKey = [runKey, index, lastIndex, revealedIndex, chosenHead].join();
    if (frameKey === renderedFrameKey) return;
    renderedFrameKey = frameKey;
    results.hidden = false;
    setChildren(example, createExampleTokens(run.task));
    setText(curveTitle, t("induction.curves", run.task));
    for (const card of cards) card.render(run, index, hasEnded);
    for (const [name, chart] of charts) {
      const labels = { xTitle: t("loss_curves.step_axis"), yTitle: t(`induction.${name}`), seriesKeyPrefix: "variant" };
      chart.render(createCurveFigure(run, name, revealedIndex, step), labels);
    }
  }

  element.render = (state) => {
    seedSelect.setValue(state.induction_seed, createNumberOptions(getFieldChoices("induction_seed")));
    startSelect.setValue(
      state.induction_start,
      createTranslatedOptions("induction.start", getFieldChoices("induction_start")),
    );
    renderRun();
    loadSnapshots();
  };
  return element;
}
