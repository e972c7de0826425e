/* exported importBundle -- This file is inlined as a classic script, so it can import nothing. */

/** Applies the CSS in a result of `compress_bundle` (views/assets.py), and resolves to its entry module. */
async function importBundle(compressedBundle) {
  const bytes = Uint8Array.from(atob(compressedBundle), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const { style, modules } = await new Response(stream).json();
  document.head.append(Object.assign(document.createElement("style"), { textContent: style }));
  const urls = new Map();
  for (const [name, code] of modules) {
    const linkedCode = code.replace(/"gpt2viz:([^"]+)"/g, (_, importedName) => `"${urls.get(importedName)}"`);
    urls.set(name, URL.createObjectURL(new Blob([linkedCode], { type: "text/javascript" })));
  }
  return import(urls.get(modules.at(-1)[0]));
}
