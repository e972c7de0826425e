// The two ends of the model for one token: from its id to the first block, and from the last block to probabilities.
import { createBar, createTokenLabel } from "../../components/tables.js";
import { t } from "../../i18n/index.js";
import { h } from "../../utils/dom.js";
import { formatFixed, formatPercent } from "../../utils/format.js";
import { createArrow, createStageButton, createVectorNode, formatShape } from "./elements.js";
import { getValues } from "./strip.js";

const createOperator = (symbol) => h("span.operator", symbol);

const createMatrixNode = (stage, title, shape, note) =>
  createStageButton("node.matrix", stage, h("b", title), h("span", shape), note && h("small", note));

/** `input` is an `InputPayload`. */
export function createInputDiagram(input) {
  const { token_embedding: token, position_embedding: position, embedding_sum: sum } = input.vectors;
  const id = String(input.id);
  return h(
    "div.chain.input-diagram",
    createStageButton(
      "node.token-node",
      "token",
      h("b", createTokenLabel(input.token)),
      h("span", t("diagram.id", { id })),
    ),
    token && [
      createArrow(),
      createMatrixNode(
        "embedding",
        t("diagram.table"),
        formatShape(input.vocab_size, getValues(token).length),
        t("diagram.row", { id }),
      ),
      createArrow(),
      createVectorNode("embedding", t("vector.token_embedding"), token, "node.wide"),
    ],
    position && [
      createOperator("+"),
      createVectorNode("position", t("diagram.position", input), position, "node.wide"),
    ],
    sum && [
      position ? createOperator("=") : createArrow(),
      createVectorNode("position", t("vector.embedding_sum"), sum, "node.wide.total"),
    ],
  );
}

function createScoreNode(stage, predictions, createValue) {
  const rows = predictions.map((prediction) => [createTokenLabel(prediction[1]), createValue(prediction)]);
  return createStageButton("node.scores", stage, h("b", t(`diagram.${stage}`)), rows);
}

/** `output` is an `OutputPayload`, and `title` names its output layer. */
export function createOutputDiagram(output, title, temperature) {
  const { last_output: lastOutput, final_norm: finalNorm } = output.vectors;
  const tyingNote = output.tying && t(`lm_head_note.${output.lm_head_type}`);
  return h(
    "div.chain.output-diagram",
    finalNorm && [
      createVectorNode("final_norm", t("diagram.last_block"), lastOutput, "node.wide"),
      createArrow(),
      createVectorNode("final_norm", t("stage_title.final_norm"), finalNorm, "node.wide.total"),
      createArrow(),
    ],
    createMatrixNode("logits", title, formatShape(output.width, output.output_count), tyingNote),
    createArrow(),
    createScoreNode("logits", output.predictions, ([, , , logit]) => h("span.number", formatFixed(logit, 2))),
    createArrow(),
    createStageButton(
      "node.softmax-node",
      "softmax",
      h("b", "softmax"),
      h("span", t("diagram.divided", { temperature: temperature.toFixed(1) })),
    ),
    createArrow(),
    createScoreNode("softmax", output.predictions, ([, , probability]) =>
      createBar(probability, formatPercent(probability)),
    ),
  );
}
