// The sentence picture as a figure for `downloadFigure`.
import { formatHeadName, t } from "../../i18n/index.js";
import { getHeadColor, getTextColorOnWeight, getWeightColor } from "../../utils/colors.js";
import { createSvgElement } from "../../utils/svg.js";
import { truncateToWidth } from "../../utils/text-metrics.js";
import { FIGURE_MUTED_COLOR, FIGURE_TEXT_COLOR, FIGURE_THEME } from "../figure-file.js";
import { computeArcs } from "./arcs.js";

const MIN_WIDTH = 640;
const LEGEND_HEIGHT = 26;
const LEGEND_ITEM_WIDTH = 150;

function createWord({ label, box, isSelected, value }, { fontSize, mode }, scaleMaximum) {
  const fraction = value / scaleMaximum;
  const outline = isSelected
    ? { stroke: FIGURE_TEXT_COLOR, "stroke-width": 2 }
    : { stroke: mode === "prose" ? null : "#dfe3ec" };
  const textAttributes = {
    x: box.x + box.width / 2,
    y: box.y + box.height / 2 + fontSize * 0.35,
    "text-anchor": "middle",
    "font-size": fontSize,
    "font-weight": mode === "prose" ? 400 : 700,
    fill: getTextColorOnWeight(fraction, FIGURE_THEME),
    class: "word",
  };
  return [
    createSvgElement("rect", { ...box, rx: fontSize * 0.3, fill: getWeightColor(fraction, FIGURE_THEME), ...outline }),
    createSvgElement("text", textAttributes, truncateToWidth(label, fontSize, box.width + fontSize)),
  ];
}

function createLegend(series, y) {
  return series.map(({ layer, head, colorIndex }, index) => {
    const attributes = {
      x: index * LEGEND_ITEM_WIDTH,
      y,
      "font-size": 14,
      "font-weight": 700,
      fill: getHeadColor(colorIndex, FIGURE_THEME),
    };
    return createSvgElement("text", attributes, `━ ${formatHeadName(layer, head)}`);
  });
}

/** `drawing` is the result of the sentence's `getDrawing()`. */
export function createSentenceFigure({ selection, geometry, words, height }, titleSegments) {
  const { arcs, labels } = computeArcs(selection, geometry, FIGURE_THEME);
  const left = Math.min(...words.map(({ box }) => box.x));
  const textWidth = Math.max(...words.map(({ box }) => box.x + box.width)) - left;
  const width = Math.max(MIN_WIDTH, textWidth);
  const hasLegend = selection.series.length > 1;
  const picture = createSvgElement(
    "g",
    { transform: `translate(${(width - textWidth) / 2 - left} 0)` },
    words.map((word) => createWord(word, geometry, selection.scaleMaximum)),
    createSvgElement(
      "g",
      { fill: "none" },
      arcs.map((arc) => createSvgElement("path", arc)),
    ),
    createSvgElement(
      "g",
      {
        "text-anchor": "middle",
        fill: FIGURE_MUTED_COLOR,
        stroke: "#fff",
        "stroke-width": 3,
        "paint-order": "stroke",
        class: "weight-labels",
      },
      labels.map(({ text, ...attributes }) => createSvgElement("text", attributes, text)),
    ),
  );
  const word = selection.originAxis.labels[selection.position];
  return {
    content: [picture, hasLegend && createLegend(selection.series, height + LEGEND_HEIGHT - 8)],
    width,
    height: height + (hasLegend ? LEGEND_HEIGHT : 6),
    titleSegments,
    notes: [
      t(selection.isReverse ? "figure.sentence_note.reverse" : "figure.sentence_note", { word }),
      geometry.mode !== "line" && t("figure.top_arcs_note"),
    ],
  };
}
