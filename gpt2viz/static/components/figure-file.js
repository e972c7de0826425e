// Saves a figure as SVG or PNG, under a title that names everything that determines its values.
import { formatHeadName, t } from "../i18n/index.js";
import { downloadFile } from "../utils/download.js";
import { createSvgElement } from "../utils/svg.js";
import { FONT_FAMILY, measureTextWidth } from "../utils/text-metrics.js";

export const FIGURE_THEME = "light";
export const FIGURE_TEXT_COLOR = "#17202e";
export const FIGURE_MUTED_COLOR = "#566074";
const MARGIN = 24;
const TITLE_FONT_SIZE = 16;
const NOTE_FONT_SIZE = 13;
const LINE_HEIGHT = 22;
const PNG_SCALE = 2;
const MAX_PNG_SIDE = 16_000; // Browsers cannot create a larger canvas.

/** Returns the title's segments for the rendered `snapshot`, which may differ from the store's latest state. */
export function describeSnapshot({ payloads, state }, modelTitle) {
  const ablatedHeads = state.ablate.map(([layer, head]) => formatHeadName(layer, head)).join(", ");
  const lastLayer = state.layer ?? payloads.text.shape[0] - 1;
  return [
    modelTitle,
    state.measure === "rollout"
      ? t("figure.through_layer", { layer: lastLayer })
      : formatHeadName(state.layer, state.head),
    t(`figure.attention_type.${payloads.text.attention_type}`),
    t(`measure.${state.measure}`),
    state.drop && t("chip.dropped"),
    ablatedHeads && t("figure.ablated", { heads: ablatedHeads }),
  ].filter(Boolean);
}

/** Returns a file name without an extension, such as "weights-3-간다-L0-H11". */
export function formatFileStem(prefix, { state, selection }) {
  const label = [...selection.originAxis.labels[selection.position].replace(/[^\p{L}\p{N}]/gu, "")]
    .slice(0, 20)
    .join("");
  const head = state.measure === "rollout" ? "rollout" : `H${state.head ?? "mean"}`;
  const segments = [
    prefix,
    state.reverse && "on",
    String(selection.position),
    label,
    `L${state.layer ?? "mean"}`,
    head,
  ];
  return segments.filter(Boolean).join("-");
}

function wrapWords(text, fontSize, maxWidth) {
  const lines = [];
  for (const word of text.split(" ")) {
    const extendedLine = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && measureTextWidth(extendedLine, fontSize, true) <= maxWidth)
      lines[lines.length - 1] = extendedLine;
    else lines.push(word);
  }
  return lines;
}

function createDocument({ content, width, height, titleSegments, notes }) {
  const title = titleSegments.join(" · ");
  const titleLines = wrapWords(title, TITLE_FONT_SIZE, width);
  const noteLines = notes.filter(Boolean).flatMap((note) => wrapWords(note, NOTE_FONT_SIZE, width));
  const contentTop = MARGIN + titleLines.length * LINE_HEIGHT + 8;
  const size = {
    width: Math.ceil(width) + 2 * MARGIN,
    height: Math.ceil(contentTop + height + noteLines.length * LINE_HEIGHT + MARGIN),
  };
  const createLines = (lines, top, attributes) =>
    lines.map((line, index) =>
      createSvgElement("text", { x: MARGIN, y: top + (index + 0.75) * LINE_HEIGHT, ...attributes }, line),
    );
  return createSvgElement(
    "svg",
    { ...size, viewBox: `0 0 ${size.width} ${size.height}`, "font-family": FONT_FAMILY, fill: FIGURE_TEXT_COLOR },
    createSvgElement("title", {}, title),
    createSvgElement("rect", { ...size, fill: "#fff" }),
    createLines(titleLines, MARGIN, { "font-size": TITLE_FONT_SIZE, "font-weight": 700 }),
    createSvgElement("g", { transform: `translate(${MARGIN} ${contentTop})` }, content),
    createLines(noteLines, contentTop + height, { "font-size": NOTE_FONT_SIZE, fill: FIGURE_MUTED_COLOR }),
  );
}

async function convertToPng(svgBlob) {
  const image = new Image();
  image.src = URL.createObjectURL(svgBlob);
  await image.decode();
  const scale = Math.min(PNG_SCALE, MAX_PNG_SIDE / image.height);
  const canvas = new OffscreenCanvas(image.width * scale, image.height * scale);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}

/** `figure` is `{ content, width, height, titleSegments, notes }`, where `content` is SVG elements. */
export async function downloadFigure(figure, fileStem, format) {
  const svgBlob = new Blob([new XMLSerializer().serializeToString(createDocument(figure))], { type: "image/svg+xml" });
  downloadFile(`${fileStem}.${format}`, format === "svg" ? svgBlob : await convertToPng(svgBlob));
}
