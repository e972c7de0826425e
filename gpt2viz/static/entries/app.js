// The entry point of the live page: loads its resources, then renders the state in the URL.
import { refreshServerConfig } from "../api/client.js";
import { createCoalescingRunner } from "../api/coalescing-runner.js";
import { findModel, GPT2_MODEL, serverConfig } from "../api/server-config.js";
import { loadPlotly } from "../api/plotly-loader.js";
import { readLink } from "../components/link-recovery.js";
import { t } from "../i18n/index.js";
import { setViewSchema } from "../state/schema.js";
import { getModelChanges } from "../state/transitions.js";
import { watchFragment } from "../state/url.js";
import { setChildren } from "../utils/dom.js";
import { loadStylesheet } from "../utils/stylesheet.js";
import { renderPage } from "./app-page.js";

const MAX_MODEL_NAME_LENGTH = 1000;
const MAX_REPORTED_MODEL_LENGTH = 80;

async function fetchExamples() {
  const response = await fetch(new URL("../examples.json", import.meta.url));
  return response.json();
}

/** A link may omit the model, or the organization prefix of its name. */
function resolveLinkModel(modelName) {
  if (!modelName) return findModel(serverConfig.default_model);
  return serverConfig.models.find(({ name }) => name === modelName || name.endsWith(`/${modelName}`));
}

function openLink(root, examples, fragment) {
  const { state, warnings } = readLink(fragment);
  const model = resolveLinkModel(state.model);
  const missingModel = model ? null : state.model.slice(0, MAX_MODEL_NAME_LENGTH);
  if (!model) warnings.push(t("link.unknown_model", { model: missingModel.slice(0, MAX_REPORTED_MODEL_LENGTH) }));

  const modelChanges = model ? { model: model.name } : getModelChanges(serverConfig.default_model);
  const { layer, head } = modelChanges.model === GPT2_MODEL ? examples[0] : { layer: 0, head: 0 };
  const initialState = { layer, head, ...state, ...modelChanges };
  renderPage(root, examples, initialState, { warning: warnings.join(" "), missingModel, linkState: state });
}

export async function startApp(root) {
  loadPlotly().catch(() => {}); // The first plot retries, and reports a failure.
  const stylesheetPromise = loadStylesheet("index");
  const examplesPromise = fetchExamples();

  async function initializePage() {
    const [examples] = await Promise.all([examplesPromise, stylesheetPromise, refreshServerConfig()]);
    setViewSchema(serverConfig.view_schema);
    watchFragment((fragment) => openLink(root, examples, fragment));
  }

  function reportError(error) {
    if (error) setChildren(root, error.message);
  }

  const runInitialization = createCoalescingRunner(initializePage, reportError);
  await runInitialization();
}
