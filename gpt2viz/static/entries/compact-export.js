// The entry point of a compact export: the sentence and the table, for an iframe in another page.
import { createEmbeddedView } from "../components/embedded-view.js";
import { getLanguage, getModelTitle } from "../i18n/index.js";
import { syncColorScheme } from "../utils/color-scheme.js";
import { h, setText } from "../utils/dom.js";

const container = document.querySelector("main");
const credit = h("p.secondary-text.credit", { testid: "model-title" });

function renderCredit({ model }) {
  setText(credit, `${getModelTitle(model)} · gpt2viz`);
  container.querySelector(".weights-panel .card-header").append(credit);
}

document.documentElement.lang = getLanguage();
document.body.style.margin = "0";
syncColorScheme();
createEmbeddedView(container, { onRender: renderCredit }).setData(document.getElementById("data").textContent);
