// One part of the model as a self-contained picture, which a lesson embeds.
import { createServerSource } from "../../api/server-source.js";
import { createChips } from "../../components/chips.js";
import { createIndexSelect, createNumberOptions } from "../../components/controls.js";
import { scrollIntoContainer } from "../../components/navigation.js";
import { createStore } from "../../state/store.js";
import { h } from "../../utils/dom.js";
import { memoizeRender } from "../../utils/memoize.js";
import { range } from "../../utils/range.js";
import { loadStylesheet } from "../../utils/stylesheet.js";
import { createLoader } from "./loader.js";
import { createTemperatureSlider } from "./output-column.js";
import { createStagePanel } from "./stage-panel.js";
import { createTokenColumn, listRows } from "./token-column.js";

/**
 * Has `render(values)`, which takes `text` and `model`, and optionally `query` (a token position), `layer`, `head`,
 * `model_stage`, `temperature` and `tying`.
 *
 * @param part "input", "block" or "output".
 * @param onChange Receives the changes that the user makes to those values.
 */
export function createStagePicture(part, onChange) {
  const localStore = createStore({ level: "token" });
  const store = {
    get state() {
      return localStore.state;
    },
    getRevision: localStore.getRevision,
    update(changes) {
      localStore.update(changes);
      const sharedEntries = Object.entries(changes).filter(([field]) => field !== "show_source");
      if (sharedEntries.length > 0) onChange(Object.fromEntries(sharedEntries));
    },
  };
  const source = createServerSource(`picture-${part}`);
  const payloadNames = [`model_${part}`, "model_source", ...(part === "input" ? ["model_tokens"] : [])];
  const content = h(`div.stage-picture.${part}-picture`);
  const element = createLoader(store, source, content, {
    getPayloadNames: () => payloadNames,
    render: renderSnapshot,
    testid: `${part}-picture`,
  });
  const tokenColumn = createTokenColumn((_, query) => store.update({ query }));
  const chips = createChips((query) => store.update({ query }), "model-chip");
  const layerSelect = createIndexSelect("layer", (layer) => store.update({ layer }), "picture-layer");
  const temperatureSlider = createTemperatureSlider(store);
  const controls = { block: layerSelect, output: temperatureSlider }[part];
  const stagePanel = createStagePanel(store, source, { fixedPart: part, controls });
  content.append(part === "input" ? tokenColumn : h("div.position-picker", chips), stagePanel, stagePanel.worksheet);

  const renderTokenColumn = memoizeRender((stack, query) => {
    tokenColumn.render(listRows([stack], { [stack.name]: range(0, stack.labels.length) }), query);
    scrollIntoContainer(tokenColumn, tokenColumn.children[query]);
  });

  const renderChips = memoizeRender((axis, query) => {
    chips.render(axis, query);
    scrollIntoContainer(chips, chips.chips[query]);
  });

  function renderSnapshot(snapshot) {
    const { payloads, query } = snapshot;
    const block = payloads.model_block;
    if (part === "input") renderTokenColumn(payloads.model_tokens.at(-1), query);
    else renderChips(payloads.text.queries, query);
    if (block) layerSelect.setValue(block.layer, createNumberOptions(range(0, block.layer_count)));
    temperatureSlider.setValue(store.state.temperature);
    stagePanel.render(snapshot);
  }

  // Without its style sheet the picture is still usable, and the next picture retries.
  const stylesheetPromise = loadStylesheet("model").catch(() => {});
  let hasValues = false;
  localStore.subscribe(() => hasValues && stylesheetPromise.then(element.load));
  element.render = (values) => {
    const isChanged = ([field, value]) => value !== undefined && value !== store.state[field];
    const changes = Object.entries(values).filter(isChanged);
    if (hasValues && changes.length === 0) return;
    hasValues = true;
    localStore.update(Object.fromEntries(changes));
  };
  return element;
}
