// One block for one token: the residual stream, with the attention and the MLP as its two branches.
import { formatHeadName, t } from "../../i18n/index.js";
import { getTheme } from "../../utils/colors.js";
import { h } from "../../utils/dom.js";
import { range } from "../../utils/range.js";
import { drawThumbnails } from "../attention/thumbnail-canvas.js";
import { createArrow, createStageButton, createVectorNode } from "./elements.js";
import { createPreviewStrip, createShapeLabel } from "./strip.js";

const MAX_SINGLE_ROW_HEADS = 4;

const joinWithArrows = (nodes) => nodes.filter(Boolean).flatMap((node, index) => [index > 0 && createArrow(), node]);

function createHeadGrid(block, heads, stage) {
  const { head_count: headCount, layer } = block;
  const columnCount = headCount <= MAX_SINGLE_ROW_HEADS ? headCount : Math.ceil(headCount / 2);
  const canvas = h("canvas", { "aria-hidden": true });
  const headOrder = range(0, headCount);
  drawThumbnails(canvas, heads.thumbnails, { headOrder, columnCount, isCausal: heads.is_causal, theme: getTheme() });
  const buttons = headOrder.map((head) => {
    const isAblated = block.ablated_heads.includes(head);
    const name = formatHeadName(layer, head) + (isAblated ? ` (${t("diagram.head_off")})` : "");
    return h("button", {
      "data-head": head,
      "data-head-stage": stage,
      "data-key": `${stage} ${head}`,
      "data-badge": head,
      "data-off": isAblated && "",
      "aria-label": name,
      "aria-pressed": head === block.head,
      title: name,
    });
  });
  const thumbs = h("div.thumbs", { role: "group", "aria-label": t(`stage_title.${stage}`) }, buttons);
  const element = h("div.head-grid", { testid: `block-${stage}-heads` }, canvas, thumbs);
  element.style.setProperty("--column-count", columnCount);
  element.style.setProperty("--row-count", Math.ceil(headCount / columnCount));
  return element;
}

function createQkvNode(vectors) {
  const rows = ["query", "key", "value"]
    .filter((name) => name in vectors)
    .map((name) => [
      h(`b.${name}-label`, name[0].toUpperCase()),
      createPreviewStrip(vectors[name]),
      createShapeLabel(vectors[name]),
    ]);
  return rows.length > 0 && createStageButton("node.qkv", "qkv", rows);
}

function createAttentionBox(block, stage) {
  const { vectors, head, layer } = block;
  const isSelfAttention = stage === "attention";
  const title = createStageButton("box-title", stage, `${t(`diagram.${stage}`)} · ${formatHeadName(layer, head)}`);
  const nodes = joinWithArrows([
    isSelfAttention && createQkvNode(vectors),
    createHeadGrid(block, block[stage], stage),
    isSelfAttention && createVectorNode("head_outputs", t("diagram.head_outputs"), vectors.head_outputs),
  ]);
  return h("div.box.attention-box", title, h("div.box-content", nodes));
}

/** `branch` is "attention" or "mlp". */
function createNormBox(branch, vectors) {
  if (!vectors[`${branch}_input`]) return null;
  return h(
    "div.box.norm-box",
    h("span.box-title", "LayerNorm"),
    createVectorNode(`${branch}_normalize`, t("diagram.normalize"), vectors[`${branch}_normalized`]),
    createVectorNode(`${branch}_norm`, t("diagram.norm"), vectors[`${branch}_input`]),
  );
}

function createMlpBox({ vectors, activation }) {
  return h(
    "div.box.mlp-box",
    h("span.box-title", "MLP"),
    createVectorNode("mlp_expand", t("diagram.mlp_expand"), vectors.mlp_expanded),
    createVectorNode("mlp_activation", activation, vectors.mlp_hidden),
    createVectorNode(
      "mlp_output",
      t(vectors.mlp_hidden ? "diagram.mlp_contract" : "diagram.output"),
      vectors.mlp_output,
    ),
  );
}

/** `streamLabel` sits on the residual stream, and the sum at the branch's end selects `sumStage`. */
function createBranch(streamLabel, nodes, sumStage) {
  const sum = createStageButton("sum", sumStage, "+");
  sum.ariaLabel = t(`stage_title.${sumStage}`);
  return h("div.branch", h("div.stream-label", streamLabel), h("div.branch-nodes", nodes), sum);
}

/** `block` is a `BlockPayload`. Only the parts that it has vectors for are drawn. */
export function createBlockDiagram(block) {
  const { vectors } = block;
  const input = createVectorNode("block_input", t("diagram.input"), vectors.residual_input, "node.terminal");
  const output = createVectorNode("block_output", t("diagram.output"), vectors.residual_output, "node.terminal");
  const attentionNodes = [
    createNormBox("attention", vectors),
    createAttentionBox(block, "attention"),
    block.cross_attention && createAttentionBox(block, "cross_attention"),
    createVectorNode("projection", t("diagram.projection"), vectors.attention_output),
  ];
  if (!vectors.attention_sum) {
    const unobserved = h("span.box.unobserved", t("diagram.unobserved"));
    return h("div.chain", joinWithArrows([input, ...attentionNodes, unobserved, output]));
  }
  const sum = vectors.attention_sum;
  const sumLabel = createStageButton(
    "node.inline",
    "attention_sum",
    h("span", t("diagram.sum")),
    createPreviewStrip(sum),
    createShapeLabel(sum),
  );
  return h(
    "div.block-diagram",
    input,
    createBranch(h("span.secondary-text", t("diagram.residual_stream")), attentionNodes, "attention_sum"),
    createBranch(sumLabel, [createNormBox("mlp", vectors), createMlpBox(block)], "block_output"),
    output,
  );
}
