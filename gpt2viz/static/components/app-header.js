// The navigation row, shared by the live page, exports and the static site.
import { getLanguage, setLanguage, t } from "../i18n/index.js";
import { h } from "../utils/dom.js";

const LANGUAGE_NAMES = { en: "English", ko: "한국어" };

function createLanguageButton(store, rebuildPage) {
  const otherLanguage = getLanguage() === "ko" ? "en" : "ko";

  function switchLanguage() {
    setLanguage(otherLanguage);
    store.update({ lang: otherLanguage });
    rebuildPage();
    document.querySelector("[data-testid=language]").focus();
  }

  const attributes = { testid: "language", lang: otherLanguage, onclick: switchLanguage };
  return h("button.quiet", attributes, LANGUAGE_NAMES[otherLanguage]);
}

/** Toggles the projector mode, which the style sheet applies to `root`. */
function createPresentButton(root, store) {
  const button = h("button.quiet.present-button", {
    testid: "present",
    onclick: () => store.update({ present: !store.state.present }),
  });
  root.onkeydown = (event) => {
    if (event.key === "Escape" && !event.isComposing && store.state.present) store.update({ present: false });
  };
  store.subscribe(({ present, tab }) => {
    button.hidden = tab !== "attention";
    root.classList.toggle("presenting", present && !button.hidden);
    const label = t(present ? "present.exit" : "present");
    if (button.textContent !== label) button.textContent = label;
  });
  return button;
}

/** `rebuildPage()` must render the page again from `store.state`, in the new language. */
export function createAppHeader(root, store, { navigation, shareMenu, rebuildPage }) {
  document.documentElement.lang = getLanguage();
  const actions = h(
    "div.header-actions",
    createLanguageButton(store, rebuildPage),
    createPresentButton(root, store),
    shareMenu,
  );
  return h("header", h("h1", "gpt2viz"), navigation, actions);
}
