// The view state in the page's URL and in the browser's history.
import { readSessionValue, writeSessionValue } from "../utils/session-storage.js";
import { formatFragment } from "./link.js";

// Delays the update until after rendering, and stays within browsers' rate limit for history.replaceState.
const URL_UPDATE_DELAY_MS = 320;
const UNSAVED_FRAGMENT_KEY = "unsaved-fragment";

let activeStore = null;
let timerId = null;
let isModified = false; // Whether the state has changed since the last link was opened.

export const getShareUrl = (state) => location.origin + location.pathname + formatFragment(state);

function cancelUrlUpdate() {
  clearTimeout(timerId);
  timerId = null;
}

function writeUrl() {
  cancelUrlUpdate();
  history.replaceState(null, "", formatFragment(activeStore.state));
}

function addHistoryEntry(previousState, nextState) {
  writeUrl();
  const fragment = formatFragment(nextState);
  if (fragment !== formatFragment(previousState)) history.pushState(null, "", fragment);
}

/** Makes the URL follow `store`, in place of any earlier store. Each navigation adds a history entry. */
export function connectHistory(store) {
  const initialState = store.state;
  activeStore = store;
  store.onNavigate(addHistoryEntry);
  store.subscribe((state) => {
    if (state === initialState || store !== activeStore) return;
    isModified = true;
    timerId ??= setTimeout(writeUrl, URL_UPDATE_DELAY_MS);
  });
}

/** A reload uses the URL from the moment that it starts, even if the delayed update runs before the page unloads. */
function saveUnsavedFragment() {
  if (isModified) writeSessionValue(UNSAVED_FRAGMENT_KEY, formatFragment(activeStore.state));
}

function restoreUnsavedFragment() {
  const fragment = readSessionValue(UNSAVED_FRAGMENT_KEY);
  const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
  if (fragment && isReload) history.replaceState(null, "", fragment);
  writeSessionValue(UNSAVED_FRAGMENT_KEY, "");
}

/** Calls `openFragment(fragment)` now, and whenever the user opens another link or moves through the history. */
export function watchFragment(openFragment) {
  restoreUnsavedFragment();
  addEventListener("beforeunload", saveUnsavedFragment);
  addEventListener("pagehide", saveUnsavedFragment);
  addEventListener("popstate", () => {
    cancelUrlUpdate();
    isModified = false;
    openFragment(location.hash);
  });
  openFragment(location.hash);
}

export function reloadPage() {
  writeUrl();
  location.reload();
}
