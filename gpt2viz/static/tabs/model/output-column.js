// The right side of the overview, and the line that joins lm_head to the embedding.
import { createSegmentedControl, createSlider, createTranslatedOptions } from "../../components/controls.js";
import { createBar, createTokenLabel } from "../../components/tables.js";
import { createTerm } from "../../components/terms.js";
import { t } from "../../i18n/index.js";
import { getFieldChoices, getFieldSchemas } from "../../state/schema.js";
import { h, setAttribute, setChildren } from "../../utils/dom.js";
import { formatInteger, formatPercent } from "../../utils/format.js";
import { range } from "../../utils/range.js";

const MAX_PREDICTIONS = 5;

export function createTemperatureSlider(store) {
  const { minimum: min, maximum: max } = getFieldSchemas().temperature.link;
  const slider = createSlider(
    createTerm("temperature", t("temperature")),
    { min, max, step: 0.1, "aria-label": t("temperature") },
    (temperature) => store.update({ temperature }),
    "model-temperature",
    (value) => value.toFixed(1),
  );
  slider.classList.add("temperature");
  return slider;
}

/** The rows are reused, so that a bar's width animates when the temperature or lm_head changes. */
export function createPredictionList(onSelect) {
  const rows = range(0, MAX_PREDICTIONS).map(() => {
    const label = createTokenLabel("");
    const bar = createBar(0, "");
    return { label, bar, button: h("button.prediction", label, bar) };
  });
  const element = h(
    "div.next-tokens",
    { testid: "model-predictions" },
    rows.map((row) => row.button),
  );
  element.render = (predictions, canFollow) => {
    rows.forEach(({ label, bar, button }, index) => {
      button.hidden = index >= predictions.length;
      if (button.hidden) return;
      const [id, token, probability] = predictions[index];
      label.textContent = token;
      bar.setValue(probability, formatPercent(probability));
      button.onclick = () => onSelect(id, canFollow);
      button.title = canFollow ? `${token} · ${t("follow.hint")}` : token;
    });
  };
  return element;
}

export function createLmHeadButton(store) {
  const element = h("button.lm-head", { testid: "lm-head", onclick: () => store.update({ model_stage: "logits" }) });
  element.render = (output, isSelected) => {
    const shape = [output.width && `${formatInteger(output.width)} ×`, formatInteger(output.output_count)];
    setChildren(
      element,
      shape.map((text) => text && h("span", text)),
    );
    setAttribute(element, "aria-pressed", isSelected);
  };
  return element;
}

/** Tied, one line joins the embedding to lm_head. Untied, each end is a matrix of its own. */
export function createTyingLine(store) {
  const createToggle = (field, label, testid) =>
    createSegmentedControl(
      label,
      createTranslatedOptions(field, getFieldChoices(field)),
      (value) => store.update({ [field]: value }),
      testid,
    );
  const tyingToggle = createToggle("tying", "lm_head", "tying-toggle");
  const untiedToggle = createToggle("untied", t("tying.untied"), "untied-head");
  const label = h("b", { testid: "tying-label" });
  const ends = ["embedding", "lm_head"].map((name) => h("div.tying-end", h("span", t(`tying_line.${name}`))));
  const element = h("div.tying-line", ends[0], h("div.row", label, tyingToggle, untiedToggle), ends[1]);
  element.render = ({ tying, lm_head_type: lmHeadType }, state) => {
    element.hidden = tying === null;
    if (element.hidden) return;
    label.textContent = t(`tying_line.${tying}`);
    tyingToggle.setValue(tying);
    untiedToggle.setValue(state.untied).hidden = tying === "tied" || lmHeadType === "trained";
  };
  return element;
}

/** Explains predictions that a changed lm_head or a byte-level vocabulary makes hard to read. */
export function formatPredictionNote(output, model) {
  if (output.lm_head_type !== model.lm_head_type) return t(`prediction_note.${output.lm_head_type}`);
  return output.has_fragments ? t("prediction_note.fragments") : "";
}
