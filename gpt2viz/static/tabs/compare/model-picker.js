// A model menu for any state field, with its form for adding a model.
import { createAddModelForm, createModelSelect } from "../../components/model-select.js";

/** Returns `{ select, form }`. `getModelName(state)` returns the selected model, which the server must offer. */
export function createModelPicker(store, { getModelName, onSelect, testid, label }) {
  const deriveState = (state) => ({ model: getModelName(state) });
  const modelStore = {
    get state() {
      return deriveState(store.state);
    },
    subscribe: (listener) => store.subscribe((state) => listener(deriveState(state))),
  };
  const form = createAddModelForm(onSelect);
  const select = createModelSelect(modelStore, onSelect, () => form.open());
  const nativeSelect = select.querySelector("select");
  nativeSelect.dataset.testid = testid;
  nativeSelect.ariaLabel = label;
  return { select, form };
}
