// The Weight tying tab: experiments that compare a tied and an untied model.
import { createSegmentedControl, createTranslatedOptions } from "../../components/controls.js";
import { createPageSwitcher } from "../../components/page-switcher.js";
import { translateWithTerms } from "../../components/terms.js";
import { registerStrings, t } from "../../i18n/index.js";
import errorStrings from "../../i18n/strings/tying-errors.js";
import tyingStrings from "../../i18n/strings/tying.js";
import { getFieldChoices } from "../../state/schema.js";
import { h } from "../../utils/dom.js";
import { createInductionExperiment } from "./induction-experiment.js";
import { createPretrainedExperiment } from "./pretrained-experiment.js";
import { createTrainingPanel } from "./training-panel.js";
import { createTwinsExperiment } from "./twins-experiment.js";
import { createUntrainedExperiment } from "./untrained-experiment.js";

registerStrings({ ...tyingStrings, ...errorStrings });

// Each factory takes the store and returns an element, which may have `render(state)`.
const EXPERIMENT_FACTORIES = {
  untrained: createUntrainedExperiment,
  pretrained: createPretrainedExperiment,
  twins: createTwinsExperiment,
  induction: createInductionExperiment,
  own: createTrainingPanel,
};

export function createTab(store) {
  const options = createTranslatedOptions("experiment", getFieldChoices("experiment"));
  const selectExperiment = (experiment) => store.navigate({ experiment });
  const experimentControl = createSegmentedControl(t("experiment"), options, selectExperiment, "experiment");
  experimentControl.classList.add("experiment-selector");
  const header = h("div.card-header", h("h2", t("tying.title")), experimentControl);
  const element = h("div.tab-page.tying", h("section.panel", header, h("p.lead", translateWithTerms("tying.lead"))));
  const showExperiment = createPageSwitcher(element, (name) => EXPERIMENT_FACTORIES[name](store));
  store.subscribe((state) => {
    experimentControl.setValue(state.experiment);
    if (state.tab === "tying") showExperiment(state.experiment).render?.(state);
  });
  return element;
}
