// The head ranking's controls and sweep for the `ablation` sort key. Only the live page imports this, on demand.
import { postRequest } from "../../api/client.js";
import { createCoalescingRunner } from "../../api/coalescing-runner.js";
import { createSegmentedControl, createTranslatedOptions } from "../../components/controls.js";
import { createErrorReporter } from "../../components/error-reporter.js";
import { t } from "../../i18n/index.js";
import { getFieldChoices, getPayloadDependencies } from "../../state/schema.js";
import { h } from "../../utils/dom.js";
import { formatSigned } from "../../utils/format.js";
import { createSweep } from "./sweep.js";
import { createTokenInput } from "./token-input.js";

function createRequest(state) {
  const fields = [...getPayloadDependencies("effects"), "causes_replacement"];
  return Object.fromEntries(fields.map((field) => [field, state[field]]));
}

/** Ranks first the heads whose ablation lowers the metric most. The MLP that ends each row is left out. */
function createRanking(values, [layerCount, headCount]) {
  const columnCount = values.length / layerCount;
  const headValues = values.filter((_, index) => index % columnCount < headCount);
  return {
    values: headValues.map((value) => (value === null ? null : -value)),
    formatValue: (value) => (value === null ? "–" : formatSigned(-value)),
  };
}

/** Returns the controls. `onChange` is called when their `getScores()` has a new value. */
export function createAblationRanking(store, onChange) {
  const message = h("p.message", { role: "status", testid: "ablation_ranking-message" });
  const reportError = createErrorReporter(message);
  const sweep = createSweep("ablation_ranking", onResult, onSweepSettled);
  const replacementControl = createSegmentedControl(
    t("causes.replacement"),
    createTranslatedOptions("causes.replacement_short", getFieldChoices("causes_replacement")),
    (replacement) => store.update({ causes_replacement: replacement }),
    "ranking-replacement",
  );
  const resolveToken = createCoalescingRunner(requestTokenId, reportError);
  const tokenInput = createTokenInput(
    t("causes.type_token"),
    t("causes.type_token_placeholder"),
    onTokenInput,
    "ranking-token",
  );
  const element = h("div.row", tokenInput, replacementControl, sweep, message);
  let request = null;
  let shape = null;
  let scores = {};
  let typedText = "";
  tokenInput.querySelector("input").style.width = "8em";

  function onTokenInput(text) {
    typedText = text;
    resolveToken();
  }

  async function requestTokenId() {
    const { model } = store.state;
    const { id } = await postRequest("token_id", { model, token: typedText });
    if (model === store.state.model) store.update({ token: id });
  }

  function onResult(result) {
    scores = result
      ? { ranking: createRanking(result.values, shape), effects: result.description }
      : { ...scores, isStale: true };
    onChange();
  }

  function onSweepSettled(error) {
    reportError(error);
    if (error?.code === "no_token") store.update({ token: null, versus: null });
  }

  function updateSweep() {
    sweep.setRequest(store.state.tab === "attention" ? request : null);
  }

  element.getScores = () => scores;
  /** `snapshot` is the rendered view, or null while the heads are not sorted by ablation. */
  element.render = (snapshot) => {
    request = snapshot && createRequest(snapshot.state);
    if (snapshot) {
      const nextShape = snapshot.payloads.text.shape;
      if (shape?.[0] !== nextShape[0] || shape[1] !== nextShape[1]) scores = {};
      shape = nextShape;
      replacementControl.setValue(snapshot.state.causes_replacement);
    }
    updateSweep();
  };
  store.subscribe(updateSweep);
  return element;
}
