import { h } from "../../utils/dom.js";

const MAX_TOKEN_CHARACTERS = 60;

const showWhitespace = (text) => text.replaceAll(" ", "␣").replaceAll("\n", "↵");

/** An input for a token's text that displays spaces as ␣, since a leading one makes another token. */
export function createTokenInput(label, placeholder, onChange, testid) {
  const attributes = {
    placeholder,
    testid,
    maxlength: MAX_TOKEN_CHARACTERS,
    spellcheck: "false",
    autocapitalize: "off",
  };
  const input = h("input", attributes);
  const element = h("label.field", h("span", label), input);
  element.setValue = (text) => {
    // Assigning an unchanged value would end an IME composition.
    if (input.value === showWhitespace(text)) return;
    const caretIndex = input.selectionStart;
    input.value = showWhitespace(text);
    if (document.activeElement === input) input.setSelectionRange(caretIndex, caretIndex);
  };
  input.addEventListener("input", (event) => {
    const text = input.value.replaceAll("␣", " ").replaceAll("↵", "\n");
    if (!event.isComposing) element.setValue(text);
    onChange(text);
  });
  return element;
}
