// The card with a map's inputs: the examples, the texts with their differing words marked, and the tokens.
import { createCheckbox, createTextArea } from "../../components/controls.js";
import { translateWithTerms } from "../../components/terms.js";
import { t } from "../../i18n/index.js";
import { getDefaultState } from "../../state/schema.js";
import { h, setAttribute, setChildren } from "../../utils/dom.js";
import { formatPercent } from "../../utils/format.js";
import { createTokenInput } from "./token-input.js";

const EXAMPLE_FIELDS = ["causes_text", "causes_corrupted", "causes_token", "causes_versus", "causes_bos"];
const TOKEN_FIELDS = ["causes_token", "causes_versus"];

// Each example is its changes to the default state.
const examples = await (await fetch(new URL("examples.json", import.meta.url))).json();

/** Splits `text` into words and whitespace, and wraps in `mark` each word that `otherText` does not share. */
function markDifferingWords(text, otherText) {
  const [segments, otherSegments] = [text, otherText].map((value) => value.split(/(\s+)/));
  const isSameFromStart = segments.map((segment, index) => segment === otherSegments[index]);
  const isSameFromEnd = segments.map((segment, index) => segment === otherSegments.at(index - segments.length));
  const [start, last] = [isSameFromStart.indexOf(false), isSameFromEnd.lastIndexOf(false)];
  const isAligned = segments.length === otherSegments.length;
  const isDifferent = (index) => (isAligned ? !isSameFromStart[index] : start >= 0 && index >= start && index <= last);
  return segments.map((segment, index) => (segment.trim() && isDifferent(index) ? h("mark", segment) : segment));
}

/** A text area cannot style a word, so the marks are on a copy of its text behind it. */
function createMarkedText(label, onChange, testid) {
  const input = createTextArea(label, onChange, testid);
  const backdrop = h("div.text-backdrop", { "aria-hidden": true, dir: "auto", testid: `${testid}-marks` });
  const caption = h("span", label);
  const element = h("label.marked-text", caption, h("div", backdrop, input));
  input.addEventListener("scroll", () => (backdrop.scrollTop = input.scrollTop));
  element.setLabel = (text) => {
    caption.textContent = text;
    input.ariaLabel = text;
  };
  element.setValue = (text, otherText) => {
    input.setValue(text);
    setChildren(backdrop, markDifferingWords(text, otherText), "\n");
  };
  return element;
}

function createExampleButtons(store) {
  const buttons = Object.entries(examples).map(([name, example]) => {
    const changes = Object.fromEntries(
      EXAMPLE_FIELDS.map((field) => [field, example[field] ?? getDefaultState()[field]]),
    );
    const attributes = { testid: `causes-example-${name}`, onclick: () => store.navigate(changes) };
    const button = h("button.preset", attributes, t(`causes.example.${name}`));
    store.subscribe((state) =>
      setAttribute(
        button,
        "aria-pressed",
        EXAMPLE_FIELDS.every((field) => state[field] === changes[field]),
      ),
    );
    return button;
  });

  function useAttentionText() {
    const { text, bos } = store.state;
    store.navigate({ causes_text: text, causes_corrupted: text, causes_token: "", causes_versus: "", causes_bos: bos });
  }

  return [buttons, h("button.link", { testid: "causes-own-text", onclick: useAttentionText }, t("causes.own_text"))];
}

export function createInputs(store) {
  const updateField = (field) => (value) => store.update({ [field]: value });
  const lead = h("p.lead");
  const cleanText = createMarkedText(t("causes.clean"), updateField("causes_text"), "causes-text");
  const corruptedText = createMarkedText(t("causes.corrupted"), updateField("causes_corrupted"), "causes-corrupted");
  const tokenInputs = ["token", "versus"].map((name, index) =>
    createTokenInput(
      t(`causes.${name}`),
      t(`causes.${name}_placeholder`),
      updateField(TOKEN_FIELDS[index]),
      `causes-${name}`,
    ),
  );
  const bosCheckbox = createCheckbox(t("causes.bos"), updateField("causes_bos"), "causes-bos");
  const suggestions = h("div.row.suggestions");
  const notes = h("div.row.token-notes", { testid: "causes-token-notes" });
  const element = h(
    "section.panel.causes-inputs",
    h("div.card-header", lead, h("div.row", createExampleButtons(store))),
    h("div.input-grid", cleanText, h("div.row.token-inputs", tokenInputs, bosCheckbox), corruptedText, suggestions),
    notes,
  );
  let renderedMode = null;

  function createSuggestion({ text, label, probability }) {
    const versusChanges = () => (store.state.causes_versus === text ? { causes_versus: "" } : {});
    const onclick = () => store.update({ causes_token: text, ...versusChanges() });
    const percent = h("span.secondary-text.number", formatPercent(probability));
    return h("button", { testid: "causes-suggestion", onclick }, h("bdi.token", label), " ", percent);
  }

  function createTokenNote(token, typedText, field) {
    if (token.is_space_missing) {
      const onclick = () => store.update({ [field]: ` ${typedText}` });
      const button = h("button.link", { onclick }, t("causes.use_token", { token: `␣${typedText}` }));
      return h("span.hint", t("causes.space_missing", { token: typedText }), " ", button);
    }
    const values = { text: typedText.replaceAll(" ", "␣"), count: token.typed_token_count, token: token.label };
    return token.typed_token_count > 1 && h("span.hint", t("causes.first_token", values));
  }

  element.render = (state) => {
    const isPatching = state.causes_mode === "patching";
    if (renderedMode !== state.causes_mode) setChildren(lead, translateWithTerms(`causes.lead.${state.causes_mode}`));
    renderedMode = state.causes_mode;
    cleanText.setLabel(t(isPatching ? "causes.clean" : "causes.text"));
    corruptedText.hidden = !isPatching;
    cleanText.setValue(state.causes_text, isPatching ? state.causes_corrupted : state.causes_text);
    corruptedText.setValue(state.causes_corrupted, state.causes_text);
    tokenInputs.forEach((input, index) => input.setValue(state[TOKEN_FIELDS[index]]));
    bosCheckbox.setValue(state.causes_bos);
  };
  /** Displays what the server made of the typed tokens. `result` is null while there is no current one. */
  element.renderResult = (result) => {
    suggestions.inert = !result;
    if (!result) {
      setChildren(notes);
      return;
    }
    const { description, request } = result;
    const typedTexts = [request.token, request.versus];
    const title = description.suggestions.length > 0 && h("span.secondary-text", t("causes.suggestions"));
    setChildren(suggestions, title, description.suggestions.map(createSuggestion));
    const [token, versus] = description.tokens.map(({ label }) => label);
    const shared = description.appended_labels.map((label) => `[${label}]`).join("");
    const createNote = (item, index) => createTokenNote(item, typedTexts[index], TOKEN_FIELDS[index]);
    const sharedNote = shared && h("span.hint", t("causes.shared_tokens", { shared, token, versus }));
    setChildren(notes, sharedNote || description.tokens.map(createNote));
  };
  return element;
}
