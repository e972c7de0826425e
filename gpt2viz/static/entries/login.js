// The login page. A successful login reloads the same URL, so the link's fragment is preserved.
import { getLanguage, t } from "../i18n/index.js";
import { syncColorScheme } from "../utils/color-scheme.js";
import { h, setChildren } from "../utils/dom.js";

const root = document.getElementById("gpt2viz");
const errorMessage = h("p.message", { role: "alert", testid: "message" });

function createField(name, attributes) {
  return h("label.stacked-field", t(`login.${name}`), h("input", { name, required: true, ...attributes }));
}

async function submitLogin(event) {
  event.preventDefault();
  const body = new URLSearchParams(new FormData(event.target));
  const response = await fetch(root.dataset.loginUrl, { method: "POST", body }).catch(() => null);
  if (response?.ok) location.reload();
  else errorMessage.textContent = t(response?.status === 400 ? "login.incorrect" : "login.unreachable");
}

const form = h(
  "form.panel.dialog",
  { onsubmit: submitLogin },
  h("h1", "gpt2viz"),
  h("p", t("login.lead")),
  createField("username", { type: "text", autocomplete: "username", autocapitalize: "none", autofocus: true }),
  createField("password", { type: "password", autocomplete: "current-password" }),
  h("button.primary", { type: "submit" }, t("login.submit")),
  errorMessage,
);
document.documentElement.lang = getLanguage();
syncColorScheme();
setChildren(root, form);
