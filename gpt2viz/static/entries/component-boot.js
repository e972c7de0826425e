/* global element, props, server, trigger, watch, importBundle -- Gradio runs this after bundle-loader.js. */
const MODULE_KEY = Symbol.for("gpt2viz.component"); // The views on a page share one copy of the code.

window[MODULE_KEY] ??= server.get_view_asset("bundle").then(importBundle);
window[MODULE_KEY].then(
  (component) => component.mountComponent({ element, props, server, trigger, watch }),
  (error) => {
    delete window[MODULE_KEY];
    element.textContent = `gpt2viz: ${error.message}`;
  },
);
