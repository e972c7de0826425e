// The entry point of `AttentionView` in ui/component.py.
import { useCompressedPlotly } from "../api/plotly-loader.js";
import { createEmbeddedView } from "../components/embedded-view.js";

/** The arguments are those that Gradio gives to `js_on_load`. */
export function mountComponent({ element, props, server, trigger, watch }) {
  useCompressedPlotly(() => server.get_view_asset("plotly"));
  const view = createEmbeddedView(element.firstElementChild, {
    onSelect: ({ position, label, ...selection }) => trigger("select", { index: position, value: label, ...selection }),
  });
  const applyValue = () => view.setData(props.value?.data ?? null);
  const applySelection = () => view.setSelection({ ...props.selection });
  watch("update_id", applySelection);
  watch("value", applyValue);
  applySelection();
  applyValue();
}
