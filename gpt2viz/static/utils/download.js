import { h } from "./dom.js";

const REVOKE_DELAY_MS = 60_000;

export function downloadFile(fileName, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), REVOKE_DELAY_MS);
}
