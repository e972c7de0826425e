// Form controls. Each has `setValue(value)`, which returns the control and does not call `onChange`.
// An `options` parameter is an array of [value, label] pairs.
import { t } from "../i18n/index.js";
import { h, setAttribute, setChildren, setText } from "../utils/dom.js";
import { range } from "../utils/range.js";

/** Labels each of `values` with the translation of `<keyPrefix>.<value>`. */
export const createTranslatedOptions = (keyPrefix, values) =>
  values.map((value) => [value, t(`${keyPrefix}.${value}`)]);

export const createNumberOptions = (numbers) => numbers.map((number) => [number, String(number)]);

/** Returns the options for a layer or head index below `count`, followed by null for the mean. */
export const createIndexOrMeanOptions = (count) => [...createNumberOptions(range(0, count)), [null, t("mean")]];

export function createSegmentedControl(label, options, onChange, testid) {
  const buttons = options.map(([value, text]) =>
    h("button", { "data-value": value, onclick: () => onChange(value) }, text),
  );
  const element = h("div.segmented", { role: "group", "aria-label": label, testid }, buttons);
  element.setValue = (selectedValue) => {
    options.forEach(([value], index) => setAttribute(buttons[index], "aria-pressed", value === selectedValue));
    return element;
  };
  return element;
}

/** `setValue(value, options)` also replaces the options if they have changed. An option may add `isDisabled`. */
export function createSelect(label, onChange, testid) {
  let renderedOptions = [];
  const select = h("select", { testid, onchange: () => onChange(renderedOptions[select.selectedIndex][0]) });
  const element = h("label.field", h("span", label), select);
  element.setValue = (selectedValue, options) => {
    if (JSON.stringify(options) !== JSON.stringify(renderedOptions)) {
      const optionElements = options.map(([value, text, isDisabled]) =>
        h("option", { value: String(value), disabled: isDisabled }, text),
      );
      setChildren(select, optionElements);
      renderedOptions = options;
    }
    const selectedIndex = renderedOptions.findIndex(([value]) => value === selectedValue);
    select.selectedIndex = Math.max(0, selectedIndex);
    return element;
  };
  return element;
}

/** A select that looks like text with a caret. `formatLabel(optionLabel, value)` returns that text. */
export function createInlineSelect(label, onChange, testid, formatLabel) {
  const field = createSelect(label, onChange, testid);
  const select = field.querySelector("select");
  const text = h("span", { "aria-hidden": true });
  const element = h("div.inline-select", text, select);
  select.ariaLabel = label;
  element.setValue = (selectedValue, options) => {
    field.setValue(selectedValue, options);
    setText(text, formatLabel(select.selectedOptions[0]?.text ?? "", selectedValue));
    return element;
  };
  return element;
}

/** Selects a layer or a head. `name` is "layer" or "head". */
export function createIndexSelect(name, onChange, testid) {
  const formatLabel = (_, index) => (index === null ? t(`${name}.mean`) : t(`${name}.index`, { index }));
  return createInlineSelect(t(name), onChange, testid, formatLabel);
}

export function createCheckbox(label, onChange, testid) {
  const input = h("input", { type: "checkbox", testid, onchange: () => onChange(input.checked) });
  const element = h("label.field", input, h("span", label));
  element.setValue = (isChecked) => {
    input.checked = isChecked;
    return element;
  };
  return element;
}

export function createSlider(label, limits, onChange, testid, formatValue = String) {
  const output = h("span.number");
  const input = h("input", { type: "range", ...limits, testid });
  const element = h("label.field", h("span", label), input, output);
  input.addEventListener("input", () => {
    element.setValue(input.valueAsNumber);
    onChange(input.valueAsNumber);
  });
  element.setValue = (value) => {
    input.value = value;
    output.textContent = formatValue(value);
    setAttribute(input, "aria-valuetext", formatValue(value) || null);
    return element;
  };
  return element;
}

/** Explains why the value of the number input `input` is invalid, or returns "" if it is valid. */
export function formatNumberError(input, name) {
  if (input.validity.valid) return "";
  const values = { name, min: Number(input.min), max: Number(input.max), value: input.value || "?" };
  return t(input.step === "1" ? "error.integer_range" : "error.number_range", values);
}

/** Calls `onChange` with null when the input is empty. A value outside `limits` gets a message instead. */
export function createNumberInput(label, limits, onChange, testid) {
  const input = h("input", { type: "number", ...limits, testid });
  const message = h("span.message", { role: "alert", testid: `${testid}-message` });
  input.addEventListener("input", () => {
    message.textContent = formatNumberError(input, label);
    if (input.validity.valid) onChange(input.value === "" ? null : input.valueAsNumber);
  });
  const element = h("span.row", h("label.field", h("span", label), input), message);
  element.setValue = (value) => {
    if (document.activeElement !== input && input.validity.valid) input.value = value ?? "";
    return element;
  };
  return element;
}

/** Calls `onChange` on every edit, including during IME composition. */
export function createTextArea(label, onChange, testid, placeholder = null) {
  const element = h("textarea", {
    "aria-label": label,
    rows: 1,
    spellcheck: "false",
    dir: "auto",
    placeholder,
    testid,
  });
  element.addEventListener("input", () => onChange(element.value));
  element.setValue = (text) => {
    // Assigning an unchanged value would end an IME composition.
    if (element.value !== text) element.value = text;
    return element;
  };
  return element;
}
