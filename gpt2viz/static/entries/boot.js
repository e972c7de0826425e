/* global element, props, watch -- Gradio runs this file as a function body after it mounts the component. */
const root = element.querySelector("#gpt2viz");
const pagePath = location.pathname.replace(/\/?$/, "/");
const staticRootUrl = new URL(pagePath + props.static_path, location.origin);
if (props.initial_link && !location.hash) history.replaceState(null, "", `#${props.initial_link}`);
watch("build_id", () => location.reload()); // `gradio app.py` has reloaded the code.
import(new URL("entries/app.js", staticRootUrl)).then(
  (app) => app.startApp(root),
  () => root.append("gpt2viz cannot load its code. Reload the page. If you mount the app, use its own mount() method."),
);
