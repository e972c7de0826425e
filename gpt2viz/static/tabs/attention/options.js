// The options that the More button expands.
import {
  createCheckbox,
  createNumberInput,
  createSegmentedControl,
  createSelect,
  createSlider,
} from "../../components/controls.js";
import { createTerm } from "../../components/terms.js";
import { t } from "../../i18n/index.js";
import { h } from "../../utils/dom.js";

const IMAGE_FORMATS = ["png", "svg"];
const TEMPERATURE_LIMITS = { min: 0.1, max: 2, step: 0.1 };
const TOP_K_LIMITS = { min: 1, max: 100_000, step: 1 };
const TOP_P_LIMITS = { min: 0.01, max: 1, step: 0.01 };
const SEED_LIMITS = { min: 0, max: 999_999_999, step: 1 };

const createFieldset = (title, ...controls) => h("fieldset", h("legend", title), h("div.row", controls));

/** `onDownloadImage` receives "sentence" or "heatmap", and the file format. */
function createImageButtons(onDownloadImage) {
  return ["sentence", "heatmap"].flatMap((figureName) =>
    IMAGE_FORMATS.map((format) => {
      const attributes = { testid: `save-${figureName}-${format}`, onclick: () => onDownloadImage(figureName, format) };
      return h("button", attributes, t(`download.${figureName}`, { format: format.toUpperCase() }));
    }),
  );
}

/** The options of an exported page, which cannot run the model. They do not depend on the state. */
export function createExportOptions(onDownloadImage) {
  const downloadFieldset = createFieldset(t("download"), createImageButtons(onDownloadImage));
  const element = h("div.options", downloadFieldset, h("p.secondary-text", t("options.export_note")));
  element.render = () => {};
  return element;
}

export function createLiveOptions(store, { onDownloadCsv, onDownloadImage }) {
  const createSetter = (field) => (value) => store.update({ [field]: value });
  const setBos = (bos) => store.update({ bos, anchor: null });
  const setSeed = (seed) => store.update({ seed: seed ?? 0 });
  const formatTemperature = (temperature) => temperature.toFixed(1);
  const samplingOptions = [
    [false, t("generation.greedy")],
    [true, t("generation.sampled")],
  ];
  const measureSelect = createSelect(t("measure"), createSetter("measure"), "measure");
  // Keyed by the state field that each control sets.
  const controls = {
    bos: createCheckbox(t("options.start_token"), setBos, "bos"),
    drop: createCheckbox(t("options.drop_first_token"), createSetter("drop"), "drop"),
    temperature: createSlider(
      t("temperature"),
      TEMPERATURE_LIMITS,
      createSetter("temperature"),
      "temperature",
      formatTemperature,
    ),
    sample: createSegmentedControl(t("generation"), samplingOptions, createSetter("sample"), "sample"),
    top_k: createNumberInput("top-k", TOP_K_LIMITS, createSetter("top_k"), "top-k"),
    top_p: createNumberInput("top-p", TOP_P_LIMITS, createSetter("top_p"), "top-p"),
    seed: createNumberInput(t("seed"), SEED_LIMITS, setSeed, "seed"),
  };
  const samplingControls = [controls.top_k, controls.top_p, controls.seed];
  const generationFieldset = createFieldset(t("generation"), controls.sample, samplingControls);
  const csvButton = h("button", { testid: "save-csv", onclick: onDownloadCsv }, t("download.table"));
  const element = h(
    "div.options",
    createFieldset(t("options.weights"), measureSelect, controls.bos, controls.drop),
    createFieldset(createTerm("temperature", t("options.predictions")), controls.temperature),
    generationFieldset,
    createFieldset(t("download"), csvButton, createImageButtons(onDownloadImage)),
  );

  element.render = (state, { model, attention_type: attentionType }) => {
    const measures = [
      "weight",
      model.features.includes("value-norm") && "value-norm",
      attentionType !== "cross" && "rollout",
    ].filter(Boolean);
    const isDisabled = (measure) => measure === "rollout" && state.ablate.length > 0;
    measureSelect.setValue(
      state.measure,
      measures.map((measure) => [measure, t(`measure.${measure}`), isDisabled(measure)]),
    );
    for (const [field, control] of Object.entries(controls)) control.setValue(state[field]);
    controls.bos.hidden = !model.supports_bos;
    controls.drop.hidden = attentionType === "cross";
    generationFieldset.hidden = model.architecture !== "decoder" || model.output_type !== "tokens";
    for (const control of samplingControls) control.hidden = !state.sample;
  };
  return element;
}
