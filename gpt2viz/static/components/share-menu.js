// The Share menu: Copy link and, on the live page, Export.
import { t } from "../i18n/index.js";
import { getShareUrl } from "../state/url.js";
import { h, setChildren } from "../utils/dom.js";
import { createMenu, createMenuItem } from "./menu.js";

const CONFIRMATION_DURATION_MS = 1500;

/** Returns false if the clipboard is unavailable, as in a restricted iframe or on a plain HTTP page. */
async function copyToClipboard(text) {
  if (!navigator.clipboard || document.featurePolicy?.allowsFeature("clipboard-write") === false) return false;
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}

/** `statusMessage` receives the link if it cannot be copied. */
export function createShareMenu(store, statusMessage, extraItems = []) {
  const copyItem = createMenuItem(t("copy_link"), t("copy_link.description"), {
    testid: "copy-link",
    onclick: copyLink,
  });
  const menu = createMenu(t("share"), [copyItem, extraItems], { testid: "share", className: "primary" });

  async function copyLink() {
    const url = getShareUrl(store.state);
    if (await copyToClipboard(url)) {
      setChildren(copyItem.firstChild, t("copy_link.done"));
      setTimeout(() => setChildren(copyItem.firstChild, t("copy_link")), CONFIRMATION_DURATION_MS);
      return;
    }
    const urlInput = h("input.full-width", {
      readonly: true,
      value: url,
      "aria-label": t("copy_link"),
      testid: "link",
    });
    menu.close();
    statusMessage.classList.add("info");
    setChildren(statusMessage, t("copy_link.manual"), urlInput);
    urlInput.select();
  }

  return menu;
}
