// The path from the first token to the last: a chain of steps in a recurrent layer, and direct links in attention.
import { t } from "../../i18n/index.js";
import { range } from "../../utils/range.js";
import { createSvgElement } from "../../utils/svg.js";

const WIDTH = 330;
const HEIGHT = 124;
const MARGIN = 24;
const NODE_Y = 76;
const NODE_RADIUS = 13;
const MAX_NODE_COUNT = 6;
const MIN_DISPLAYED_INFLUENCE = 1e-6;

/** Formats a fraction as a percentage with two significant digits. */
export function formatInfluence(influence) {
  return influence < MIN_DISPLAYED_INFLUENCE ? "<0.0001%" : `${Number((influence * 100).toPrecision(2))}%`;
}

/** Returns `{ distance, x }` for each drawn token. A long path omits its middle, which leaves one empty slot. */
function layOutNodes(distance) {
  const isComplete = distance < MAX_NODE_COUNT;
  const slots = isComplete ? range(0, distance + 1) : [...range(0, MAX_NODE_COUNT - 2), null, distance];
  const getX = (slot) => MARGIN + (slot * (WIDTH - 2 * MARGIN - 14)) / (slots.length - 1);
  return slots.map((nodeDistance, slot) => ({ distance: nodeDistance, x: getX(slot) }));
}

function createNode({ distance, x }, influence) {
  if (distance === null) return createSvgElement("text", { x, y: NODE_Y + 5 }, "⋯");
  const circle = { cx: x, cy: NODE_Y, r: NODE_RADIUS };
  return [
    createSvgElement("circle", { ...circle, class: "node" }),
    // The area of the dot is proportional to the influence.
    influence && createSvgElement("circle", { ...circle, r: NODE_RADIUS * Math.sqrt(influence), class: "influence" }),
    influence && createSvgElement("text", { x, y: NODE_Y + 34, class: "value" }, formatInfluence(influence)),
  ];
}

function createChainLinks(nodes) {
  return nodes.slice(1).map(({ x }, index) => {
    const endX = x - NODE_RADIUS - 3;
    const d = `M${nodes[index].x + NODE_RADIUS + 2} ${NODE_Y}H${endX}m-5 -4l5 4l-5 4`;
    return createSvgElement("path", { d, class: "path" });
  });
}

function createDirectLinks(nodes) {
  const lastX = nodes.at(-1).x;
  const y = NODE_Y - NODE_RADIUS - 2;
  const origins = nodes.slice(0, -1).filter(({ distance }) => distance !== null);
  return origins.map(({ x, distance }) => {
    const d = `M${x} ${y}A${(lastX - x) / 2} ${8 + (40 * (lastX - x)) / (lastX - MARGIN)} 0 0 1 ${lastX} ${y}`;
    return createSvgElement("path", { d, class: distance === 0 ? "path" : "other-path" });
  });
}

/** `influences` maps a distance to the influence of the first token at that distance. */
export function createInfluenceDiagram(architecture, influences, distance) {
  const nodes = layOutNodes(distance);
  const isDirect = architecture === "attention";
  const isOnPath = (node) => !isDirect || node.distance === 0 || node.distance === distance;
  const label = `${t(`influence.${architecture}`)}: ${formatInfluence(influences[distance])}`;
  return createSvgElement(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label, "text-anchor": "middle" },
    isDirect ? createDirectLinks(nodes) : createChainLinks(nodes),
    nodes.map((node) => createNode(node, isOnPath(node) ? influences[node.distance] : null)),
  );
}
