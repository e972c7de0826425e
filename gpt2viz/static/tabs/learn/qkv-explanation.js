// For one computed cell of lesson 2: the cells that it is computed from, and the arithmetic.
import { t } from "../../i18n/index.js";
import { h } from "../../utils/dom.js";
import { formatMaskedScore } from "../../utils/format.js";

/** A cell is `{ name, row, column }`. Returns whether `cell` is an input of `selectedCell`. */
export function isInputCell(cell, { name, row, column }) {
  if (name === "scores") return (cell.name === "q" && cell.row === row) || (cell.name === "k" && cell.row === column);
  if (name === "weights") return cell.name === "scores" && cell.row === row;
  return (cell.name === "weights" && cell.row === row) || (cell.name === "v" && cell.column === column);
}

const createNumber = (name, value) => h("span.operand", { "data-matrix": name }, formatMaskedScore(value));
const joinWithPlus = (terms) => terms.map((term, index) => [index > 0 && " + ", h("span.product", term)]);

function createProducts(leftName, leftValues, rightName, rightValues) {
  return joinWithPlus(
    leftValues.map((value, index) => [
      createNumber(leftName, value),
      " × ",
      createNumber(rightName, rightValues[index]),
    ]),
  );
}

function createExpression({ name, row, column }, { matrices: [q, k, v], scores, weights }, isScaled) {
  if (name === "output") {
    const values = v.map((cells) => cells[column]);
    return createProducts("weights", weights[row], "v", values);
  }
  if (name === "weights") {
    const createPower = (score) => ["exp(", createNumber("scores", score), ")"];
    return [createPower(scores[row][column]), " / (", joinWithPlus(scores[row].map(createPower)), ")"];
  }
  const products = createProducts("q", q[row], "k", k[column]);
  return isScaled ? ["(", products, `) / √${q[row].length}`] : products;
}

/** Returns a sentence and a formula for `cell` of the `worked_example` response. */
export function createExplanation(cell, response, isScaled) {
  const value = response[cell.name][cell.row][cell.column];
  const numbers = { row: cell.row + 1, column: cell.column + 1 };
  if (value === null) return h("p", t("qkv.explain.masked", numbers));
  return [
    h("p", t(`qkv.explain.${cell.name}`, numbers)),
    h("p.formula", createExpression(cell, response, isScaled), " ≈ ", h("b", formatMaskedScore(value))),
  ];
}
