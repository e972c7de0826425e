// Loads plotly.js once: from the server, or from a compressed copy on a page without a route for it.
import { decompressText } from "./deserialize.js";
import { RequestError } from "./request-error.js";

let plotlyPromise = null;
let failureCount = 0;
// A browser never repeats a failed module import, so each attempt has its own URL.
let getModuleUrl = () => new URL(`../plotly.js?attempt=${failureCount}`, import.meta.url);

/** `getCompressedCode()` returns, or resolves to, the result of `compress_plotly` in views/assets.py. */
export function useCompressedPlotly(getCompressedCode) {
  getModuleUrl = async () => {
    const code = await decompressText(await getCompressedCode());
    return URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
  };
}

async function importPlotly() {
  try {
    return (await import(await getModuleUrl())).default;
  } catch {
    plotlyPromise = null;
    failureCount += 1;
    throw new RequestError({ code: "offline" });
  }
}

/** Resolves to the Plotly namespace. After a failed load, the next call retries. */
export function loadPlotly() {
  plotlyPromise ??= importPlotly();
  return plotlyPromise;
}
