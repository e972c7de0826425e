// The edges between the overview's rows. One unit is a block's width in x, and a row's height in y.
import { formatHeadName, t } from "../../i18n/index.js";
import { h, setChildren } from "../../utils/dom.js";
import { formatPercent } from "../../utils/format.js";
import { createSvgElement } from "../../utils/svg.js";

const TOOLTIP_OFFSET_PX = 12;
const SUM_OFFSET = 0.9; // The x, within a column, at which a block's edges join their row.
const FULL_STRENGTH_SHARES = { flow: 0.2, attention: 0.6 }; // The share that gets the widest curve.
const FOCUS_OFFSETS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

const getEdgeStacks = ({ attention_type: type }) => (type === "cross" ? ["encoder", "decoder"] : [type, type]);

const isWithinWord = (edge, { stack, position }) => edge.heads.length > 0 && stack.ids[position].length > 1;

const createPath = (className, segments) => createSvgElement("path", { class: className, d: segments.join("") });

const formatLine = (row, startX, stopX) => `M${startX} ${row + 0.5}H${stopX}`;

/** An edge between the tokens of one word is a small arc on that word's row. */
function formatCurve({ sourceRow, targetRow, column }, rowCount) {
  const [startY, stopY] = [sourceRow + 0.5, targetRow + 0.5];
  const lift = sourceRow === targetRow ? Math.min(0.6, rowCount / 14) : 0;
  const middleX = column + SUM_OFFSET / 2;
  return `M${column} ${startY}C${middleX} ${startY - lift} ${middleX} ${stopY - lift} ${column + SUM_OFFSET} ${stopY}`;
}

/** Outlines an encoder-decoder's stacks, each over its own rows and columns. */
function createStackOutlines(rows, columns) {
  const stacks = [...new Set(columns.map((column) => column.stack))];
  if (stacks.length === 1) return [];
  return stacks.map((stack) => {
    const [[top, height], [left, width]] = [rows, columns].map((items) =>
      [items.findIndex((item) => item.stack === stack), items.filter((item) => item.stack === stack).length].map(
        (count) => `${(100 * count) / items.length}%`,
      ),
    );
    const outline = h("div.stack-outline", { testid: `${stack.name}-stack` }, h("span", t(`flow.stack.${stack.name}`)));
    Object.assign(outline.style, { top, height, left, width });
    return outline;
  });
}

/** Adds the indexes of each edge's rows and column. An edge to a row that is not displayed is left out. */
function locateEdges(edges, rows, columns) {
  const findRow = (name, position) => rows.findIndex((row) => row.stack.name === name && row.position === position);
  return edges.flatMap((edge) => {
    const [sourceStack, targetStack] = getEdgeStacks(edge);
    const sourceRow = findRow(sourceStack, edge.source);
    const targetRow = findRow(targetStack, edge.target);
    const column = columns.findIndex(({ stack, layer }) => stack.name === targetStack && layer === edge.layer);
    return sourceRow < 0 || targetRow < 0 ? [] : [{ ...edge, sourceRow, targetRow, column }];
  });
}

/** Returns the residual streams: every row's faint guide, the reached segments with their dots, and the selected row. */
function createStreams(edges, { rows, columns, selectedIndex, measure }) {
  const getStartX = (row) => columns.findIndex(({ stack }) => stack === rows[row].stack);
  const reached = new Set();
  const dots = new Set();
  for (const { sourceRow, targetRow, column } of edges) {
    const sumX = column + SUM_OFFSET;
    dots.add(formatLine(targetRow, sumX, sumX + 1e-4));
    reached.add(formatLine(targetRow, sumX, column + 1));
    if (sourceRow === targetRow) reached.add(formatLine(targetRow, column, sumX));
    if (measure === "attention") reached.add(formatLine(sourceRow, getStartX(sourceRow), column));
  }
  return [
    createPath(
      "guide",
      rows.map((_, row) => formatLine(row, 0, columns.length)),
    ),
    createPath("reached", [...reached]),
    createPath("dots", [...dots]),
    selectedIndex >= 0 && createPath("selected", [formatLine(selectedIndex, 0, columns.length)]),
  ];
}

/** Calls `onOpen(edge)` when an edge is clicked. Has `render(flowPayload, { rows, columns, selectedIndex })`. */
export function createFlowGraph(onOpen) {
  const svg = createSvgElement("svg", { preserveAspectRatio: "none", role: "group", "aria-label": t("flow.label") });
  const tooltip = h("div.tooltip", { role: "tooltip", testid: "edge-tooltip", hidden: true });
  const outlines = h("div");
  const element = h("div.flow-graph", { testid: "flow-graph" }, outlines, svg, tooltip);
  const hideTooltip = () => (tooltip.hidden = true);

  function showTooltip(lines, x, y) {
    setChildren(tooltip, lines);
    tooltip.hidden = false;
    const { width, height } = tooltip.getBoundingClientRect();
    tooltip.style.left = `${Math.max(0, Math.min(x + TOOLTIP_OFFSET_PX, innerWidth - width))}px`;
    tooltip.style.top = `${Math.min(y + TOOLTIP_OFFSET_PX, innerHeight - height)}px`;
  }

  function createEdge(edge, rows, measure, isIntoSelection) {
    const { sourceRow, targetRow, share, layer } = edge;
    const d = formatCurve(edge, rows.length);
    const [source, target] = [rows[sourceRow], rows[targetRow]].map(({ stack, position }) => stack.labels[position]);
    // Isolated, so that right-to-left words do not reverse the arrow.
    const title =
      sourceRow === targetRow
        ? t("flow.within_word", { word: source })
        : `\u2068${source}\u2069 → \u2068${target}\u2069`;
    const shareText = t(`flow.share.${measure}`, { share: formatPercent(share) });
    const headTexts = edge.heads.map(
      ([head, headShare]) => `${formatHeadName(layer, head)} ${formatPercent(headShare)}`,
    );
    const createLines = () => [
      h("b", title),
      h("div", shareText),
      headTexts.map((text) => h("div.number", text)),
      h("small", t("flow.open", { head: formatHeadName(layer, edge.heads[0][0]) })),
    ];
    const strength = Math.min(1, share / FULL_STRENGTH_SHARES[measure]);
    const group = createSvgElement(
      "g",
      {
        class: `edge ${edge.attention_type}`,
        role: "link",
        tabindex: -1,
        "aria-label": [title, shareText, ...headTexts].join(", "),
        "data-edge": `${edge.attention_type} ${layer} ${edge.source} ${edge.target}`,
      },
      createSvgElement("path", { class: "hit-area", d }),
      createSvgElement("path", {
        class: "curve",
        d,
        "stroke-width": 1.1 + 5.5 * strength,
        opacity: isIntoSelection ? 0.7 + 0.3 * strength : 0.3 + 0.3 * strength,
      }),
    );
    group.addEventListener("pointermove", (event) => showTooltip(createLines(), event.clientX, event.clientY));
    group.addEventListener("focus", () => {
      const { right, top, height } = group.getBoundingClientRect();
      showTooltip(createLines(), right, top + height / 2);
    });
    for (const name of ["pointerleave", "blur", "click"]) group.addEventListener(name, hideTooltip);
    group.addEventListener("click", () => onOpen(edge));
    group.addEventListener("keydown", (event) => {
      if (event.key === "Enter") onOpen(edge);
      if (event.key === "Enter" || event.key === "Escape") hideTooltip();
      if (!(event.key in FOCUS_OFFSETS)) return;
      event.preventDefault();
      const groups = [...svg.querySelectorAll(".edge")];
      groups[groups.indexOf(group) + FOCUS_OFFSETS[event.key]]?.focus();
    });
    return group;
  }

  element.render = (flow, { rows, columns, selectedIndex }) => {
    const edges = locateEdges(flow.edges, rows, columns);
    // Within a column, stronger edges come later, so that they are on top for the pointer.
    const curves = edges
      .filter((edge) => edge.sourceRow !== edge.targetRow || isWithinWord(edge, rows[edge.targetRow]))
      .sort((left, right) => left.column - right.column || left.share - right.share)
      .map((edge) => createEdge(edge, rows, flow.measure, edge.targetRow === selectedIndex));
    curves.at(-1)?.setAttribute("tabindex", 0);
    setChildren(outlines, createStackOutlines(rows, columns));
    svg.setAttribute("viewBox", `0 0 ${columns.length} ${rows.length}`);
    setChildren(svg, createStreams(edges, { rows, columns, selectedIndex, measure: flow.measure }), curves);
    hideTooltip();
  };
  return element;
}
