// The sentence picture: words tinted by weight, with arcs from the selected word and the weights beneath.
import { getTextColorOnWeight, getTheme, getWeightColor, onThemeChange } from "../../utils/colors.js";
import { h, setAttribute, setText } from "../../utils/dom.js";
import { formatFixed } from "../../utils/format.js";
import { createSvgElement, setAttributes } from "../../utils/svg.js";
import { createChips } from "../chips.js";
import { scrollIntoContainer } from "../navigation.js";
import { computeArcs } from "./arcs.js";
import { chooseLayout, getLabelFontSize } from "./layout.js";

const ARC_MARGIN = 7;

/** Reuses the children of `group`, because creating elements would dominate the latency of a hover. */
function renderSvgItems(group, tagName, items) {
  while (group.children.length > items.length) group.lastChild.remove();
  items.forEach(({ text, ...attributes }, index) => {
    const element = group.children[index] ?? group.appendChild(createSvgElement(tagName));
    setAttributes(element, attributes);
    if (text) setText(element, text);
  });
}

function tintChips(chips, selection, theme) {
  const values = selection?.series[0].values;
  chips.forEach((chip, position) => {
    const value = values?.[position - selection.targetAxis.first_position] ?? NaN;
    const fraction = value / selection?.scaleMaximum;
    const color = Number.isNaN(value) ? "" : getWeightColor(fraction, theme);
    setAttribute(chip, "data-weight", Number.isNaN(value) ? null : formatFixed(value));
    if (chip.tintColor === color) return;
    chip.tintColor = color;
    chip.style.backgroundColor = color;
    chip.style.color = color && getTextColorOnWeight(fraction, theme);
  });
}

/**
 * @param options.onSelect Receives `(position, isKeyRow)` on a click. Only cross-attention has a key row.
 * @param options.onPreview Receives `(position, isKeyRow)` when the mouse enters a word, and null when it leaves.
 */
export function createSentence({ onSelect, onPreview, testidPrefix }) {
  const queryRow = createChips((position) => onSelect(position, false), `${testidPrefix}token`);
  const keyRow = createChips((position) => onSelect(position, true), `${testidPrefix}key-token`);
  const arcGroup = createSvgElement("g", { fill: "none", class: "arcs" });
  const labelGroup = createSvgElement("g", { "text-anchor": "middle", class: "weight-labels" });
  const canvas = h(
    "div.sentence-canvas",
    keyRow,
    queryRow,
    createSvgElement("svg", { "aria-hidden": true }, arcGroup, labelGroup),
  );
  const element = h("div.sentence", { testid: `${testidPrefix}sentence` }, canvas);
  const boxes = new Map(); // By chip. Reading a box forces a layout, so boxes are kept until the words move.
  let text = null;
  let pinnedSelection = null;
  let displayedSelection = null;
  let metrics = null;
  let layout = null;
  let hoveredChip = null;

  function getBox(chip) {
    if (!boxes.has(chip))
      boxes.set(chip, { x: chip.offsetLeft, y: chip.offsetTop, width: chip.offsetWidth, height: chip.offsetHeight });
    return boxes.get(chip);
  }

  /** The style sheet sets the sizes, which differ between the page, a compact view and the projector mode. */
  function readMetrics() {
    const style = getComputedStyle(element);
    return {
      width: element.clientWidth,
      maxFontSize: Math.round(parseFloat(style.fontSize)),
      arcHeight: parseFloat(style.scrollPaddingTop),
    };
  }

  function updateLayout() {
    if (!metrics?.width) metrics = readMetrics();
    const labelRows = [text.queries, text.keys].filter(Boolean).map((axis) => axis.labels);
    layout = chooseLayout(labelRows, metrics.width - 8, metrics.maxFontSize);
    const labelHeight = getLabelFontSize(layout.fontSize) * 1.25 * pinnedSelection.series.length + 5;
    const lengths = {
      "font-size": layout.fontSize,
      "chip-width": layout.minChipWidth,
      padding: layout.padding,
      gap: layout.gap,
      "label-height": labelHeight,
    };
    canvas.style.cssText = Object.entries(lengths)
      .map(([name, length]) => `--${name}:${length}px`)
      .join(";");
    setAttribute(element, "data-mode", layout.mode);
    element.classList.toggle("cross", Boolean(text.keys));
    boxes.clear();
  }

  function getRows(selection) {
    if (!text.keys) return { originRow: queryRow, targetRow: queryRow };
    return selection.isReverse
      ? { originRow: keyRow, targetRow: queryRow }
      : { originRow: queryRow, targetRow: keyRow };
  }

  function getGeometry(selection) {
    const { originRow, targetRow } = getRows(selection);
    return {
      ...layout,
      arcHeight: metrics.arcHeight - ARC_MARGIN,
      isCross: Boolean(text.keys),
      originBox: getBox(originRow.chips[selection.position]),
      getTargetBox: (position) => getBox(targetRow.chips[position]),
    };
  }

  function drawSelection(selection) {
    if (!element.isConnected) return; // The page was replaced during the request.
    const theme = getTheme();
    const { targetRow } = getRows(selection);
    const { arcs, labels } = computeArcs(selection, getGeometry(selection), theme);
    displayedSelection = selection;
    for (const row of [queryRow, keyRow]) tintChips(row.chips, row === targetRow ? selection : null, theme);
    renderSvgItems(arcGroup, "path", arcs);
    renderSvgItems(labelGroup, "text", labels);
    element.dataset.position = selection.position;
  }

  function setHoveredChip(chip) {
    if (chip === hoveredChip) return;
    hoveredChip = chip;
    const row = [queryRow, keyRow].find(({ chips }) => chips.includes(chip));
    if (row && !chip.disabled) onPreview(row.chips.indexOf(chip), row === keyRow);
    else onPreview(null);
  }

  // A gap between two words keeps the preview, so that it does not flicker while the mouse crosses the sentence.
  canvas.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "mouse" || event.target.matches(".chips")) return;
    setHoveredChip(event.target.closest(".chip"));
  });
  canvas.addEventListener("pointerleave", () => setHoveredChip(null));
  onThemeChange(element, () => displayedSelection && drawSelection(displayedSelection));
  new ResizeObserver(() => {
    const nextMetrics = readMetrics();
    if (!nextMetrics.width) metrics = nextMetrics; // Boxes that are measured while hidden are all zero.
    if (!text || !nextMetrics.width || JSON.stringify(nextMetrics) === JSON.stringify(metrics)) return;
    metrics = nextMetrics;
    requestAnimationFrame(() => {
      updateLayout();
      drawSelection(displayedSelection);
    });
  }).observe(element);

  /** Updates the words. `drawPinnedSelection` must follow, after any other DOM changes, since it forces a layout. */
  element.setSelection = (nextText, selection) => {
    const needsLayout = nextText !== text || selection.series.length !== pinnedSelection.series.length;
    const hasMoved = nextText !== text || selection.position !== pinnedSelection.position;
    text = nextText;
    pinnedSelection = selection;
    const { originRow } = getRows(selection);
    queryRow.render(text.queries, originRow === queryRow ? selection.position : null);
    keyRow.render(text.keys ?? { labels: [] }, originRow === keyRow ? selection.position : null);
    keyRow.hidden = !text.keys;
    if (needsLayout) updateLayout();
    if (hasMoved && layout.mode === "prose") scrollIntoContainer(element, originRow.chips[selection.position]);
  };
  element.drawPinnedSelection = () => drawSelection(pinnedSelection);
  element.drawPreview = drawSelection;
  element.getQueryChips = () => queryRow.chips;

  /** Returns what a saved figure needs: the pinned selection, its geometry, and every word with its box. */
  element.getDrawing = () => {
    const { originRow, targetRow } = getRows(pinnedSelection);
    const words = [keyRow, queryRow].flatMap((row) =>
      row.chips.map((chip, position) => ({
        label: chip.textContent,
        box: getBox(chip),
        isSelected: row === originRow && position === pinnedSelection.position,
        value:
          row === targetRow
            ? pinnedSelection.series[0].values[position - pinnedSelection.targetAxis.first_position]
            : NaN,
      })),
    );
    return { selection: pinnedSelection, geometry: getGeometry(pinnedSelection), words, height: canvas.offsetHeight };
  };
  return element;
}
