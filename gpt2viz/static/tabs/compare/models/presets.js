// The pairs of models that the two-model mode offers, and the default second model.
import { findModel, GPT2_MODEL, serverConfig } from "../../../api/server-config.js";
import { createMenu, createMenuItem } from "../../../components/menu.js";
import { getModelTitle, t } from "../../../i18n/index.js";
import { getModelChanges, getTextChanges } from "../../../state/transitions.js";
import { PAIR_PRESETS } from "../presets.js";

const UNTRAINED_MODEL = "untrained";

function getTwinName(name) {
  return name.replace(/(un)?tied$/, (_, prefix) => (prefix ? "tied" : "untied"));
}

/** Returns `state.other` if the server offers it, and otherwise the model that best pairs with `state.model`. */
export function getOtherModelName(state) {
  if (findModel(state.other)) return state.other;
  const menuModels = serverConfig.models.filter((model) => model.is_in_menu && model.is_ready);
  const isOwnModel = findModel(state.model).group === "own";
  const candidates = [
    findModel(getTwinName(state.model)),
    ...menuModels.filter((model) => isOwnModel && model.group === "own"),
    state.model === GPT2_MODEL && findModel(UNTRAINED_MODEL),
    ...menuModels,
    ...serverConfig.models,
  ];
  return candidates.find((model) => model && model.name !== state.model)?.name ?? state.model;
}

/** Lists the presets whose two models the server offers. */
export function createPresetMenu(store) {
  function openPreset({ text, ...preset }) {
    menu.close();
    const defaults = { level: "word", query: null, same_head: true };
    store.navigate({ ...getModelChanges(preset.model), ...getTextChanges(store.state, text), ...defaults, ...preset });
  }

  const items = Object.entries(PAIR_PRESETS).flatMap(([name, preset]) => {
    const models = [preset.model, preset.other].map(findModel);
    if (!models.every(Boolean)) return [];
    const attributes = { testid: `pair-${name}`, onclick: () => openPreset(preset) };
    return [createMenuItem(t(`models.preset.${name}`), models.map(getModelTitle).join(" → "), attributes)];
  });
  const menu = createMenu(t("examples"), items, { testid: "pairs", className: "card-button has-caret" });
  menu.hidden = items.length === 0;
  return menu;
}
