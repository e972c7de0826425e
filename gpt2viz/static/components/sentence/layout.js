// Chooses how the sentence picture arranges its words. All lengths are in pixels.
import { measureTextWidth } from "../../utils/text-metrics.js";

const MIN_FONT_SIZE = 13;
const MIN_GAP = 3;
const MIN_PADDING_EM = 0.3;
const MAX_PADDING_EM = 0.85;
const MAX_GAP_EM = 1.6;
const BORDER_WIDTH = 2;
const MAX_WRAPPED_WORD_COUNT = 40;

function fitLine(labels, availableWidth, maxFontSize) {
  const unitWidths = labels.map((label) => measureTextWidth(label, 1, true));
  for (let fontSize = maxFontSize; fontSize >= MIN_FONT_SIZE; fontSize -= 1) {
    const minChipWidth = measureTextWidth("0.000", getLabelFontSize(fontSize), true) + 2;
    const getChipWidth = (unitWidth) =>
      Math.max(minChipWidth, (unitWidth + 2 * MIN_PADDING_EM) * fontSize + 2 * BORDER_WIDTH);
    const requiredWidth = unitWidths.reduce((total, unitWidth) => total + getChipWidth(unitWidth) + MIN_GAP, 0);
    const spareWidth = (availableWidth - requiredWidth) / labels.length;
    if (spareWidth < 0) continue;
    const extraPadding = Math.min(spareWidth / 4, (MAX_PADDING_EM - MIN_PADDING_EM) * fontSize);
    const gap = Math.min(MIN_GAP + spareWidth - 2 * extraPadding, MAX_GAP_EM * fontSize);
    return { fontSize, minChipWidth, padding: MIN_PADDING_EM * fontSize + extraPadding, gap };
  }
  return null;
}

/** The font size of the weights beneath words of `fontSize`. */
export const getLabelFontSize = (fontSize) => Math.max(13, Math.round(fontSize * 0.5));

/**
 * `labelRows` has one list of labels, or two for cross-attention. The `mode` of the result is "line" if every row
 * fits on one line, "wrapped" for a few lines with every weight shown, and "prose" for a long text.
 */
export function chooseLayout(labelRows, availableWidth, maxFontSize) {
  const isLong = labelRows.some((labels) => labels.length > MAX_WRAPPED_WORD_COUNT);
  const lines = isLong ? [null] : labelRows.map((labels) => fitLine(labels, availableWidth, maxFontSize));
  if (!lines.includes(null)) {
    const getMinimum = (name) => Math.min(...lines.map((line) => line[name]));
    const names = ["fontSize", "minChipWidth", "padding", "gap"];
    return { mode: "line", ...Object.fromEntries(names.map((name) => [name, getMinimum(name)])) };
  }
  const fontSize = Math.max(16, Math.round(maxFontSize * 0.55));
  if (isLong) return { mode: "prose", fontSize, minChipWidth: 0, padding: 2, gap: 2 };
  return { mode: "wrapped", fontSize, minChipWidth: 3 * getLabelFontSize(fontSize), padding: 6, gap: 6 };
}
