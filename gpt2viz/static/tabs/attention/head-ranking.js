// The panel of all heads, with the controls that rank them.
import { createCoalescingRunner } from "../../api/coalescing-runner.js";
import { RequestError } from "../../api/request-error.js";
import { createInlineSelect, createSelect, createTranslatedOptions } from "../../components/controls.js";
import { createErrorReporter } from "../../components/error-reporter.js";
import { translateWithTerms } from "../../components/terms.js";
import { formatHeadName, t } from "../../i18n/index.js";
import { getFieldChoices } from "../../state/schema.js";
import { getOverlayChanges, isSameHead } from "../../state/transitions.js";
import { h, setChildren, setText } from "../../utils/dom.js";
import { formatFixed, formatSigned } from "../../utils/format.js";
import { memoizeRender } from "../../utils/memoize.js";
import { range } from "../../utils/range.js";
import { createThumbnails } from "./thumbnails.js";

const BADGE_NAMES = ["previous", "itself", "duplicate", "induction"];
// Scoring reads every attention weight, so a longer text is scored only when a sort key requires it.
const MAX_BADGE_TOKEN_COUNT = 256;
// Delays the request for badges while the user is typing.
const BADGE_DEBOUNCE_MS = 200;
const CROSS_ATTENTION_SORT_KEYS = ["none", "toward", "first", "entropy"];
// The sort keys that have their own payload. The values of the others are in the `scores` payload.
const PAYLOAD_NAMES_BY_SORT_KEY = { toward: "key_weights", effect: "effects" };

function getRankingValues(sortKey, payloads) {
  if (sortKey === "toward") return payloads.key_weights;
  if (sortKey === "effect") return payloads.effects.values;
  return payloads.scores?.scores[sortKey];
}

function formatBadgeLegend(badges) {
  const presentNames = BADGE_NAMES.filter((name) => badges?.includes(name));
  return presentNames.map((name) => `${t(`badge.${name}`)}: ${t(`sort.${name}`)}`).join(" · ");
}

const haveSameHeads = (leftShape, rightShape) => leftShape[0] === rightShape[0] && leftShape[1] === rightShape[1];

export function createHeadRankingPanel(store, source) {
  const thumbnails = createThumbnails(selectHead, source.layers);
  const sortSelect = createInlineSelect(
    t("sort"),
    (sort) => store.update({ sort }),
    "sort",
    (label, sortKey) => (sortKey === "none" ? t("sort") : label),
  );
  const keySelect = createSelect(t("sort.key"), (toward) => store.update({ toward }), "toward");
  const tokenSelect = createSelect(t("sort.token"), (token) => store.update({ token }), "effect-token");
  const versusSelect = createSelect(t("sort.versus"), (versus) => store.update({ versus }), "effect-versus");
  const description = h("p.secondary-text.ranking-description");
  const message = h("p.message", { role: "status" });
  const title = h("h2");
  const keepButton = h("button.link", {
    testid: "keep-head",
    onclick: () => selectHead(store.state.layer, store.state.head, true),
  });
  const overlayHint = h("p.secondary-text", t("overlay.hint"), " ", keepButton);
  const ablationSlot = h("div");
  const toolbar = h("div.row", keySelect, tokenSelect, versusSelect, ablationSlot);
  const header = h("div.card-header", title, sortSelect);
  const element = h(
    "section.panel.head-ranking",
    header,
    toolbar,
    thumbnails,
    h("div", description, overlayHint),
    message,
  );
  const reportError = createErrorReporter(message);
  const runScoring = createCoalescingRunner(loadScores, onScoringSettled);
  const renderTitle = memoizeRender((count) => setChildren(title, translateWithTerms("heads.title", { count })));
  const renderDescription = memoizeRender((sortKey, query, badgeLegend) => {
    const key = sortKey === "none" ? "heads.axes" : `sort.description.${sortKey}`;
    setChildren(description, translateWithTerms(key, { query }), sortKey === "none" && ` ${badgeLegend}`);
  });
  let snapshot = null;
  let headScores = {};
  let timerId = null;
  let ablationRanking = null;

  function selectHead(layer, head, isOverlay) {
    const canOverlay = isOverlay && store.state.measure !== "rollout";
    store.update(canOverlay ? getOverlayChanges(store.state, [layer, head]) : { layer, head });
  }

  /** A link can name a token id that the model lacks, before the token selects are rendered. */
  function onScoringSettled(error) {
    reportError(error);
    if (error?.code === "no_token") store.update({ token: null, versus: null });
  }

  function getAvailableSortKeys() {
    const { attention_type: attentionType, model } = snapshot.payloads.text;
    if (attentionType === "cross") return CROSS_ATTENTION_SORT_KEYS;
    const supportsEffects = model.features.includes("effects") && source.isLive;
    const supportsAblation =
      model.supports_ablation && model.architecture === "decoder" && model.output_type === "tokens";
    // An export of rollout has no weights of single heads.
    const toward = source.isLive || snapshot.state.measure !== "rollout";
    const availability = { effect: supportsEffects, ablation: supportsAblation && source.isLive, toward };
    return getFieldChoices("sort").filter((sortKey) => availability[sortKey] ?? true);
  }

  function getSortKey() {
    return getAvailableSortKeys().includes(snapshot.state.sort) ? snapshot.state.sort : "none";
  }

  function getRanking(sortKey, payloads) {
    const values = getRankingValues(sortKey, payloads);
    if (!values) return null;
    // Reusing the object lets the thumbnails skip their memoized renders.
    if (headScores.ranking?.values === values) return headScores.ranking;
    return { values, formatValue: sortKey === "effect" ? formatSigned : (value) => formatFixed(value, 2) };
  }

  async function loadAblationRanking() {
    const { createAblationRanking } = await import("../causes/ablation-ranking.js").catch(() => {
      throw new RequestError({ code: "reload" });
    });
    ablationRanking = createAblationRanking(store, renderPanel);
    setChildren(ablationSlot, ablationRanking);
    renderAblationRanking();
  }

  function renderAblationRanking() {
    ablationRanking?.render(getSortKey() === "ablation" ? snapshot : null);
  }

  async function loadScores() {
    if (getSortKey() === "ablation" && !ablationRanking) await loadAblationRanking();
    const requestSnapshot = snapshot;
    const sortKey = getSortKey();
    const sortPayloadName = PAYLOAD_NAMES_BY_SORT_KEY[sortKey];
    const sortsByScore = sortKey !== "none" && sortKey !== "ablation" && !sortPayloadName;
    const needsScores = sortsByScore || snapshot.payloads.text.token_count <= MAX_BADGE_TOKEN_COUNT;
    const payloadNames = [needsScores && "scores", sortPayloadName].filter(Boolean);
    const payloads = await source.getPayloads(snapshot.state, payloadNames);
    if (requestSnapshot !== snapshot) return;
    headScores = { ranking: getRanking(sortKey, payloads), badges: payloads.scores?.badges, effects: payloads.effects };
    renderPanel();
  }

  function renderPanel() {
    const { payloads, state, query } = snapshot;
    const sortKey = getSortKey();
    const scores = sortKey === "ablation" ? { badges: headScores.badges, ...ablationRanking?.getScores() } : headScores;
    const { effects, badges } = scores;
    thumbnails.render(payloads, state, scores);
    thumbnails.classList.toggle("stale", Boolean(scores.isStale && scores.ranking));
    sortSelect.setValue(sortKey, createTranslatedOptions("sort", getAvailableSortKeys()));

    keySelect.hidden = sortKey !== "toward";
    if (sortKey === "toward") {
      const keys = payloads.text.keys ?? payloads.text.queries;
      const positions = range(keys.first_position, keys.labels.length);
      const keyOptions = positions.map((position) => [position, `${position}  ${keys.labels[position]}`]);
      keySelect.setValue(state.toward, keyOptions);
    }

    const hasEffects = ["effect", "ablation"].includes(sortKey) && Boolean(effects);
    tokenSelect.hidden = !hasEffects;
    versusSelect.hidden = !hasEffects;
    if (hasEffects) {
      tokenSelect.setValue(effects.token, effects.choices);
      versusSelect.setValue(state.versus, [[null, t("sort.versus.none")], ...effects.choices]);
    }

    ablationSlot.hidden = sortKey !== "ablation";
    toolbar.hidden = keySelect.hidden && !hasEffects && ablationSlot.hidden;

    const [layerCount, headCount] = payloads.text.shape;
    renderTitle((source.layers?.length ?? layerCount) * headCount);
    renderDescription(sortKey, sortKey === "toward" && payloads.text.queries.labels[query], formatBadgeLegend(badges));
    const isKept = state.overlay.some((headIndex) => isSameHead(headIndex, [state.layer, state.head]));
    overlayHint.hidden = state.measure === "rollout" || state.layer === null || state.head === null;
    setText(
      keepButton,
      t(isKept ? "overlay.release" : "overlay.keep", { head: formatHeadName(state.layer, state.head) }),
    );
  }

  element.render = (nextSnapshot) => {
    const previousText = snapshot?.payloads.text;
    const nextText = nextSnapshot.payloads.text;
    const hasTextChanged = previousText !== nextText;
    snapshot = nextSnapshot;
    if (previousText && !haveSameHeads(previousText.shape, nextText.shape)) headScores = {};
    if (hasTextChanged) headScores = { ...headScores, badges: null };
    renderAblationRanking();
    renderPanel();
    clearTimeout(timerId);
    timerId = setTimeout(runScoring, hasTextChanged && getSortKey() === "none" ? BADGE_DEBOUNCE_MS : 0);
  };
  return element;
}
