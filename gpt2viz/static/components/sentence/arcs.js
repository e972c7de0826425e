// The arcs and weight labels of the sentence picture, as SVG attributes. A box is `{ x, y, width, height }`.
import { findTopIndexes } from "../../state/selection.js";
import { getHeadColor, getIntensity } from "../../utils/colors.js";
import { formatFixed } from "../../utils/format.js";
import { getLabelFontSize } from "./layout.js";

const MULTILINE_ARC_COUNT = 4;
const MIN_ARC_FRACTION = 0.004;
const MIN_ARC_OPACITY = 0.14;
const SERIES_OFFSET = 7;
const LABEL_WIDTH_EM = 3.4;

const getCenterX = (box) => box.x + box.width / 2;

/** A half ellipse above the words. Arcs to farther words are higher, and start nearer the origin's center. */
function formatLinePath(origin, target, { maxDistance, arcHeight, offset }) {
  const distance = getCenterX(target) - getCenterX(origin);
  const relativeDistance = Math.abs(distance) / maxDistance;
  const startX = getCenterX(origin) + Math.sign(distance) * (1 - relativeDistance) * origin.width * 0.3 + offset;
  const endX = getCenterX(target) + offset;
  const height = Math.max(8, arcHeight * (0.3 + 0.7 * relativeDistance ** 0.8) - Math.abs(offset) * 1.2);
  return `M${startX} ${origin.y}A${Math.abs(endX - startX) / 2} ${height} 0 0 ${distance > 0 ? 1 : 0} ${endX} ${target.y}`;
}

/** A curve between words on any two lines, from the facing edges of the words. */
function formatMultilinePath(origin, target, offset) {
  const startX = getCenterX(origin) + offset;
  const endX = getCenterX(target) + offset;
  if (Math.abs(origin.y - target.y) < origin.height / 2) {
    const controlY = origin.y - Math.min(34, 12 + Math.abs(endX - startX) / 8);
    return `M${startX} ${origin.y}C${startX} ${controlY} ${endX} ${controlY} ${endX} ${target.y}`;
  }
  const isTargetAbove = target.y < origin.y;
  const startY = isTargetAbove ? origin.y : origin.y + origin.height;
  const endY = isTargetAbove ? target.y + target.height : target.y;
  const middleY = (startY + endY) / 2;
  return `M${startX} ${startY}C${startX} ${middleY} ${endX} ${middleY} ${endX} ${endY}`;
}

/**
 * Returns `{ arcs, labels }`. An arc is SVG path attributes, and a label is SVG text attributes plus `text`.
 *
 * @param selection The result of `loadSelection`.
 * @param geometry `{ mode, fontSize, arcHeight, isCross, originBox, getTargetBox(position) }`.
 */
export function computeArcs(selection, geometry, theme) {
  const { series, targetAxis, scaleMaximum } = selection;
  const { mode, fontSize, arcHeight, isCross, originBox, getTargetBox } = geometry;
  const getBox = (index) => getTargetBox(targetAxis.first_position + index);
  const labelFontSize = getLabelFontSize(fontSize);
  const maxStrokeWidth = (mode === "line" ? 0.75 : 0.5) * fontSize * (series.length > 1 ? 0.6 : 1);
  const arcs = [];
  const labels = [];
  const getDistance = (index) => Math.abs(getCenterX(getBox(index)) - getCenterX(originBox));

  series.forEach(({ values, colorIndex }, seriesIndex) => {
    const rankedIndexes = findTopIndexes(values, mode === "prose" ? MULTILINE_ARC_COUNT : Infinity);
    const arcIndexes = mode === "line" ? rankedIndexes : rankedIndexes.slice(0, MULTILINE_ARC_COUNT);
    const maxDistance = Math.max(1, ...arcIndexes.map(getDistance));
    const color = getHeadColor(colorIndex, theme);
    const offset = (seriesIndex - (series.length - 1) / 2) * SERIES_OFFSET;
    const getData = (index) => ({ "data-position": targetAxis.first_position + index, "data-series": seriesIndex });

    for (const index of arcIndexes.toReversed()) {
      const fraction = values[index] / scaleMaximum;
      const isSelf = !isCross && targetAxis.first_position + index === selection.position;
      if (isSelf || fraction < MIN_ARC_FRACTION) continue;
      arcs.push({
        ...getData(index),
        "data-weight": formatFixed(values[index]),
        d:
          mode === "line" && !isCross
            ? formatLinePath(originBox, getBox(index), { maxDistance, arcHeight, offset })
            : formatMultilinePath(originBox, getBox(index), offset),
        stroke: color,
        "stroke-width": (1 + fraction * maxStrokeWidth).toFixed(2),
        "stroke-opacity": Math.max(MIN_ARC_OPACITY, getIntensity(fraction)).toFixed(3),
      });
    }

    // In cross-attention the lines arrive from below the upper row, so its labels go above it.
    const isAbove = isCross && getBox(0).y < originBox.y;
    for (const index of rankedIndexes.toSorted((left, right) => left - right)) {
      const box = getBox(index);
      const lineOffset = (seriesIndex + (mode === "prose" ? 0.6 : 1)) * labelFontSize * 1.25;
      const y = isAbove ? box.y - lineOffset + labelFontSize * 0.8 : box.y + box.height + lineOffset;
      const previousLabel = labels.at(-1);
      // In prose, a word can be narrower than its label.
      const isCrowded = mode === "prose" && previousLabel?.y === y;
      labels.push({
        ...getData(index),
        text: formatFixed(values[index]),
        x: Math.max(getCenterX(box), isCrowded ? previousLabel.x + LABEL_WIDTH_EM * labelFontSize : 0),
        y,
        "font-size": labelFontSize,
        "font-weight": index === rankedIndexes[0] ? 700 : 400,
        fill: series.length > 1 ? color : null,
      });
    }
  });
  return { arcs, labels };
}
