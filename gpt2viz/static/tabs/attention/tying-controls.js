// The lm_head toggle, and the explanation below the predictions that it changes.
import { createSegmentedControl, createTranslatedOptions } from "../../components/controls.js";
import { createTerm } from "../../components/terms.js";
import { t } from "../../i18n/index.js";
import { getFieldChoices } from "../../state/schema.js";
import { h, setText } from "../../utils/dom.js";

export const hasMultipleLmHeads = (columns) => new Set(columns.map((column) => column.lm_head_type)).size > 1;

/** Returns `{ toggle, details, render, renderDetails }`. Calls `revealResult` once a toggled result is rendered. */
export function createTyingControls(store, source, onClassicExperiment, revealResult) {
  const tyingOptions = createTranslatedOptions("tying", getFieldChoices("tying"));
  const tyingControl = createSegmentedControl("lm_head", tyingOptions, setTying, "tying-toggle");
  const toggle = h("div.field.secondary-text", createTerm("lm_head", "lm_head"), tyingControl);
  const untiedOptions = createTranslatedOptions("untied", getFieldChoices("untied"));
  const untiedControl = createSegmentedControl(
    t("tying.untied"),
    untiedOptions,
    (untied) => store.update({ untied }),
    "untied-head",
  );
  const classicButton =
    onClassicExperiment &&
    h("button.link", { testid: "classic", onclick: onClassicExperiment }, t("classic_experiment"));
  const note = h("p.secondary-text", { testid: "tying-note" });
  const details = h("div.stack", source.isLive && h("div.row", untiedControl, classicButton), note);
  let wasToggled = false;

  function setTying(tying) {
    wasToggled = true;
    store.update({ tying });
  }

  function renderToggle(state, model) {
    toggle.hidden = !model.features.includes("tying");
    tyingControl.setValue(state.tying ?? (model.lm_head_type === "tied" ? "tied" : "untied"));
    untiedControl.setValue(state.untied);
  }

  function renderDetails(columns, model) {
    const untiedType = columns.find((column) => column.lm_head_type && column.lm_head_type !== "tied")?.lm_head_type;
    details.hidden = !hasMultipleLmHeads(columns);
    untiedControl.hidden = untiedType === "trained";
    setText(
      note,
      details.hidden ? "" : `${t("tying.parameter_counts", model.parameter_counts)} ${t(`tying.note.${untiedType}`)}`,
    );
    if (wasToggled) revealResult();
    wasToggled = false;
  }

  return { toggle, details, render: renderToggle, renderDetails };
}
