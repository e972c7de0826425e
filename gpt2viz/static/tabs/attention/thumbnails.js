// The grid of head thumbnails: transparent buttons over one canvas.
import { enableArrowKeyNavigation, scrollIntoContainer } from "../../components/navigation.js";
import { formatHeadName, t } from "../../i18n/index.js";
import { getOverlayHeads } from "../../state/transitions.js";
import { getHeadColor, getTheme, onThemeChange } from "../../utils/colors.js";
import { h, setAttribute, setChildren } from "../../utils/dom.js";
import { memoizeRender } from "../../utils/memoize.js";
import { range } from "../../utils/range.js";
import { drawThumbnails } from "./thumbnail-canvas.js";

const RANKED_COLUMN_COUNT = 6;
const MISSING_SCORE = -1e9; // Ranks a head without a score last.

const formatIdList = (heads) => heads.map((headIndex) => headIndex.join(".")).join(" ");

const createAxisLabels = (numbers) => numbers.map((number) => h("span", number));

/** Calls `onSelect(layer, head, isShiftPressed)` on a click. `exportedLayers`, if set, restricts the grid to those layers. */
export function createThumbnails(onSelect, exportedLayers) {
  const canvas = h("canvas", { "aria-hidden": true });
  const buttonGrid = h("div.thumbs", { role: "toolbar", "aria-label": t("heads") });
  const headLabels = h("div.head-labels", { "aria-hidden": true });
  const layerLabels = h("div.layer-labels", { "aria-hidden": true });
  const area = h("div.thumbnail-area", canvas, buttonGrid);
  const layout = h("div.thumbnail-layout", headLabels, layerLabels, area);
  const element = h("div.heads", { testid: "heads" }, layout);
  let cells = []; // Indexed by layer * headCount + head.
  let headOrder = [];
  let columnCount = 1;
  const getButtons = () => [...buttonGrid.children];
  const getLayers = (layerCount) => exportedLayers ?? range(0, layerCount);
  enableArrowKeyNavigation(buttonGrid, getButtons, () => columnCount);
  // The flex containers above try several heights in each layout of the page. With a size in pixels, the browser
  // reuses the layout of the buttons, which would otherwise take a third of a click's time.
  new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width) buttonGrid.style.cssText = `width:${contentRect.width}px;height:${contentRect.height}px`;
  }).observe(area);

  function createCell(layer, head) {
    const id = `${layer}.${head}`;
    const button = h("button", { "data-head": id, onclick: (event) => onSelect(layer, head, event.shiftKey) });
    return { id, layer, head, button, title: formatHeadName(layer, head) };
  }

  const rebuildCells = memoizeRender((layerCount, headCount) => {
    cells = range(0, layerCount).flatMap((layer) => range(0, headCount).map((head) => createCell(layer, head)));
    setChildren(headLabels, createAxisLabels(range(0, headCount)));
    setChildren(layerLabels, createAxisLabels(getLayers(layerCount)));
  });

  const arrangeCells = memoizeRender((layerCount, headCount, ranking) => {
    headOrder = getLayers(layerCount).flatMap((layer) => range(layer * headCount, (layer + 1) * headCount));
    if (ranking) {
      const getScore = (headIndex) => ranking.values[headIndex] ?? MISSING_SCORE;
      headOrder.sort((left, right) => getScore(right) - getScore(left));
    }
    columnCount = ranking ? RANKED_COLUMN_COUNT : headCount;
    element.classList.toggle("sorted", Boolean(ranking));
    element.style.setProperty("--column-count", columnCount);
    element.style.setProperty("--row-count", Math.ceil(headOrder.length / columnCount));
    for (const headIndex of headOrder) {
      const { title, button } = cells[headIndex];
      const caption = ranking && h("span.caption", h("b", title), " ", ranking.formatValue(ranking.values[headIndex]));
      setChildren(button, caption);
    }
    const focusedElement = document.activeElement;
    buttonGrid.replaceChildren(...headOrder.map((headIndex) => cells[headIndex].button));
    if (buttonGrid.contains(focusedElement)) focusedElement.focus({ preventScroll: true });
    element.scrollTop = 0;
  });

  const renderCanvas = memoizeRender((thumbnails, currentOrder, isCausal, hasCaptions, theme) => {
    drawThumbnails(canvas, thumbnails, { headOrder: currentOrder, columnCount, isCausal, hasCaptions, theme });
  });

  // `ablatedIdList` is a space-separated string, so that memoization compares it by value.
  const renderAnnotations = memoizeRender((currentCells, ablatedIdList, badges) => {
    const ablatedIds = new Set(ablatedIdList.split(" "));
    currentCells.forEach(({ id, button, title }, headIndex) => {
      const isAblated = ablatedIds.has(id);
      const badge = badges?.[headIndex];
      const tooltipSegments = [title, badge && t(`sort.${badge}`), isAblated && t("head.ablated")];
      setAttribute(button, "title", tooltipSegments.filter(Boolean).join(" · "));
      setAttribute(button, "data-badge", badge && t(`badge.${badge}`));
      setAttribute(button, "data-off", isAblated);
    });
  });

  // A null `selectedLayer` or `selectedHead` is the mean, which selects every layer or head.
  const renderSelection = memoizeRender((currentCells, selectedLayer, selectedHead) => {
    const tabStopLayer = selectedLayer ?? exportedLayers?.[0] ?? 0;
    const tabStopHead = selectedHead ?? 0;
    for (const { layer, head, button } of currentCells) {
      const isLayerSelected = selectedLayer === null || selectedLayer === layer;
      const isHeadSelected = selectedHead === null || selectedHead === head;
      setAttribute(button, "aria-pressed", isLayerSelected && isHeadSelected);
      setAttribute(button, "tabindex", layer === tabStopLayer && head === tabStopHead ? 0 : -1);
    }
    element.classList.toggle("all-selected", selectedLayer === null && selectedHead === null);
  });

  const renderOverlay = memoizeRender((currentCells, overlayIdList, theme) => {
    const overlayIds = overlayIdList.split(" ");
    for (const { id, button } of currentCells) {
      const overlayIndex = overlayIds.indexOf(id);
      setAttribute(button, "style", overlayIndex >= 0 && `border-color:${getHeadColor(overlayIndex + 1, theme)}`);
    }
  });

  const scrollToButton = memoizeRender((button) => scrollIntoContainer(element, button));

  let renderArguments = null;
  onThemeChange(element, () => renderArguments && element.render(...renderArguments));

  element.render = (payloads, state, headScores) => {
    const { text, thumbnails } = payloads;
    const { ranking = null, badges = null } = headScores;
    renderArguments = [payloads, state, headScores];
    const [layerCount, headCount] = thumbnails.shape;
    rebuildCells(layerCount, headCount);
    arrangeCells(layerCount, headCount, ranking);
    renderCanvas(thumbnails, headOrder, text.is_causal, Boolean(ranking), getTheme());
    renderAnnotations(cells, formatIdList(state.ablate), badges);
    renderOverlay(cells, formatIdList(getOverlayHeads(state)), getTheme());
    renderSelection(cells, state.layer, state.head);
    if (!ranking && state.layer !== null && state.head !== null) {
      scrollToButton(cells[state.layer * headCount + state.head]?.button);
    }
  };
  return element;
}
