// One model of the induction experiment at one step: its heads' scores, a heatmap, its predictions and its result.
import { createWeightGrid } from "../../components/weight-grid.js";
import { formatHeadName, t } from "../../i18n/index.js";
import { getTextColorOnWeight, getTheme, getWeightColor, onThemeChange } from "../../utils/colors.js";
import { h, setAttribute, setChildren, setText } from "../../utils/dom.js";
import { formatFixed } from "../../utils/format.js";
import { range } from "../../utils/range.js";
import { createVariantDiagram } from "./comparison.js";

const getHeadName = (index, { head_count: headCount }) =>
  formatHeadName(Math.floor(index / headCount), index % headCount);

/** Returns the head's weights as rows, with null for the masked cells. */
function getWeightRows({ shape, values }, headIndex) {
  const positions = range(0, shape.at(-1));
  const getWeight = (query, key) => values[(headIndex * positions.length + query) * positions.length + key];
  return positions.map((query) => positions.map((key) => (key > query ? null : getWeight(query, key))));
}

function createPrediction(queryToken, predictedToken, expectedToken) {
  const isCorrect = predictedToken === expectedToken;
  const mark = h("b", { role: "img", "aria-label": t(isCorrect ? "induction.correct" : "induction.wrong") });
  mark.textContent = isCorrect ? "✓" : "✗";
  return h("span.copy-prediction", { "data-correct": String(isCorrect) }, `${queryToken}→${predictedToken}`, mark);
}

function formatResult({ snapshots, task, formation_steps: formationSteps }, variant) {
  const [first, last] = [snapshots[0][variant], snapshots.at(-1)[variant]];
  return t(formationSteps[variant] === null ? "induction.not_formed" : "induction.formed", {
    ...task,
    formation_step: formationSteps[variant],
    head: getHeadName(last.best_head, task).replace(" ", "\u00a0"),
    score: formatFixed(last.scores[last.best_head], 2),
    initial_score: formatFixed(first.scores[first.best_head], 2),
    accuracy: `${Math.round(100 * last.accuracy)}%`,
  });
}

/** `render(run, index, hasEnded)` displays the snapshot `index`, and the run's result if `hasEnded`. */
export function createInductionCard(store, variant) {
  const headButtons = [];
  const headRow = h("div.induction-heads", { role: "group", "aria-label": t("induction.heads") });
  const title = t(`variant.${variant}`);
  const heatmap = createWeightGrid(t("induction.heatmap", { variant: title }), `induction-heatmap-${variant}`);
  const predictions = h("div.row.copy-predictions", { testid: `induction-predictions-${variant}` });
  const result = h("div.induction-result", { role: "status", testid: `induction-result-${variant}` });
  const element = h(
    "section.panel",
    h("div.card-header", h("h2", title), createVariantDiagram(variant)),
    h("p.secondary-text", { "aria-hidden": true }, t("induction.heads")),
    headRow,
    heatmap,
    predictions,
    result,
  );
  let renderHeadButtons = () => {};

  /** The buttons are updated in place, so that they keep the focus and take clicks during playback. */
  function renderHeadButton(index, score, task, isSelected) {
    const onclick = () => store.update({ induction_head: index });
    headButtons[index] ??= headRow.appendChild(
      h("button", { testid: `induction-head-${variant}`, onclick }, getHeadName(index, task), " ", h("b.number")),
    );
    const scoreLabel = headButtons[index].lastChild;
    setText(scoreLabel, formatFixed(score, 2));
    scoreLabel.style.background = getWeightColor(score, getTheme());
    scoreLabel.style.color = getTextColorOnWeight(score, getTheme());
    setAttribute(headButtons[index], "aria-pressed", isSelected);
  }

  onThemeChange(element, () => renderHeadButtons());
  element.render = (run, index, hasEnded) => {
    const { task } = run;
    const snapshot = run.snapshots[index][variant];
    // The latest best head is followed through all steps, so that the slider displays one head changing.
    const headIndex = store.state.induction_head ?? run.snapshots.at(-1)[variant].best_head;
    const rows = getWeightRows(snapshot.weights, headIndex);
    const tokens = [...task.tokens];
    renderHeadButtons = () =>
      snapshot.scores.forEach((score, head) => renderHeadButton(head, score, task, head === headIndex));
    renderHeadButtons();
    setChildren(
      predictions,
      h("span.secondary-text", t("induction.predictions")),
      task.induction_cells.map(([query, key], cell) =>
        createPrediction(tokens[query], snapshot.predictions[cell], tokens[key]),
      ),
    );
    setText(result, hasEnded ? formatResult(run, variant) : t("induction.pending"));
    result.classList.toggle("pending", !hasEnded);
    heatmap.render({
      rows,
      maximum: 1,
      rowLabels: tokens,
      columnLabels: tokens,
      xTitle: t("induction.key_axis"),
      yTitle: t("induction.query_axis"),
      outlinedCells: task.induction_cells,
      formatCell: (query, key) => `${tokens[query]} → ${tokens[key]}: ${formatFixed(rows[query][key])}`,
    });
  };
  return element;
}
