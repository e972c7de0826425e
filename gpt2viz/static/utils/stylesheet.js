import { h } from "./dom.js";

const promisesByName = new Map();

function appendLink(name) {
  return new Promise((onload, reject) => {
    const href = new URL(`../styles/${name}.css`, import.meta.url);
    const link = h("link", { rel: "stylesheet", href, onload, onerror: handleError });

    function handleError() {
      promisesByName.delete(name);
      link.remove();
      reject(new Error(`Cannot load ${href}`));
    }

    document.head.append(link);
  });
}

/** Adds `styles/<name>.css` to the live page, once. Resolves when it applies. After a failure, the next call retries. */
export function loadStylesheet(name) {
  if (!promisesByName.has(name)) promisesByName.set(name, appendLink(name));
  return promisesByName.get(name);
}
