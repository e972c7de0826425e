// The page for an unknown path. Its link to the app keeps the fragment, which may hold a view.
import { getLanguage, t } from "../i18n/index.js";
import { syncColorScheme } from "../utils/color-scheme.js";
import { h, setChildren } from "../utils/dom.js";

const root = document.getElementById("gpt2viz");
const homeLink = h("a", { href: root.dataset.homeUrl + location.hash, testid: "home" }, t("not_found.home"));
document.documentElement.lang = getLanguage();
syncColorScheme();
setChildren(root, h("section.panel.dialog", h("h1", "gpt2viz"), h("p", t("not_found.text")), homeLink));
