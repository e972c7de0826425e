// Lesson 2: scaled dot-product attention on small, editable Q, K and V matrices.
import { createCheckbox, formatNumberError } from "../../components/controls.js";
import { enableArrowKeyNavigation } from "../../components/navigation.js";
import { createRequestPanel } from "../../components/request-panel.js";
import { createScrollContainer } from "../../components/tables.js";
import { t } from "../../i18n/index.js";
import { h, setAttribute, setChildren } from "../../utils/dom.js";
import { formatMaskedScore } from "../../utils/format.js";
import { range } from "../../utils/range.js";
import { createExplanation, isInputCell } from "./qkv-explanation.js";

const MATRIX_NAMES = ["q", "k", "v"];
const RESULT_NAMES = ["scores", "weights", "output"];
const ROW_COUNT = 3;
const COLUMN_COUNT = 4;
const CELL_COUNT = MATRIX_NAMES.length * ROW_COUNT * COLUMN_COUNT;
const CELL_ATTRIBUTES = { type: "number", step: "any", min: -1000, max: 1000, required: true };
const EXAMPLE_DECIMAL_COUNT = 4;

const splitIntoChunks = (items, size) =>
  range(0, items.length / size).map((index) => items.slice(index * size, (index + 1) * size));

/** Reshapes the row-major `cells` to [matrix][row][column]. */
const reshapeCells = (cells) => splitIntoChunks(splitIntoChunks(cells, COLUMN_COUNT), ROW_COUNT);

const getColumnCount = (name) => (name === "scores" || name === "weights" ? ROW_COUNT : COLUMN_COUNT);

/** Returns `{ name, row, column, element }` for each cell of the matrix `name`, in row-major order. */
function createCells(name, createElement) {
  return range(0, ROW_COUNT).flatMap((row) =>
    range(0, getColumnCount(name)).map((column) => ({ name, row, column, element: createElement(name, row, column) })),
  );
}

function createCellInput(name, row, column) {
  const label = t("qkv.cell", { name: name.toUpperCase(), row: row + 1, column: column + 1 });
  return h("input", { ...CELL_ATTRIBUTES, "aria-label": label, testid: `cell-${name}${row}${column}` });
}

const createCellButton = (name, row, column) => h("button", { testid: `cell-${name}${row}${column}` });

function createMatrixCard(name, cells) {
  const columnCount = getColumnCount(name);
  const columnKey = columnCount === ROW_COUNT ? "qkv.key" : "qkv.dimension";
  const headings = range(0, columnCount).map((index) => h("th", { scope: "col" }, t(columnKey, { number: index + 1 })));
  const rowKey = columnCount === ROW_COUNT ? "qkv.query" : "qkv.token";
  const rows = splitIntoChunks(cells, columnCount).map((rowCells, index) =>
    h(
      "tr",
      h("th", { scope: "row" }, t(rowKey, { number: index + 1 })),
      rowCells.map(({ element }) => h("td", element)),
    ),
  );
  const table = h("table", h("thead", h("tr", h("td"), headings)), h("tbody", { testid: `qkv-${name}` }, rows));
  const card = createScrollContainer(t(`qkv.${name}`), h("h3", t(`qkv.${name}`)), table);
  card.dataset.matrix = name;
  return card;
}

/** Pointing at a computed cell, or focusing it, calls `onSelect(cell)`. */
function createResultCard(name, cells, onSelect) {
  const card = createMatrixCard(name, cells);
  const buttons = cells.map(({ element }) => element);
  for (const cell of cells) {
    for (const eventName of ["pointermove", "focus", "click"])
      cell.element.addEventListener(eventName, () => onSelect(cell));
    cell.element.tabIndex = cell === cells[0] ? 0 : -1;
  }
  enableArrowKeyNavigation(
    card,
    () => buttons,
    () => getColumnCount(name),
  );
  return card;
}

export function createQkvLesson(store) {
  const inputCells = MATRIX_NAMES.map((name) => createCells(name, createCellInput));
  const resultCells = RESULT_NAMES.map((name) => createCells(name, createCellButton));
  const inputs = inputCells.flat().map(({ element }) => element);
  const editors = MATRIX_NAMES.map((name, index) => createMatrixCard(name, inputCells[index]));
  const resultCards = RESULT_NAMES.map((name, index) => createResultCard(name, resultCells[index], selectCell));
  const explanation = h("div.qkv-explanation", { testid: "qkv-explanation" });
  const inputMessage = h("p.message", { role: "alert", testid: "qkv-message" });
  const scaleCheckbox = createCheckbox(t("qkv.scale"), (scaled) => store.update({ scaled }), "qkv-scale");
  const maskCheckbox = createCheckbox(t("qkv.mask"), (masked) => store.update({ masked }), "qkv-mask");
  const resetButton = h("button", { testid: "qkv-reset", onclick: resetMatrices }, t("qkv.reset"));
  const toolbar = h("div.row", scaleCheckbox, maskCheckbox, resetButton);
  const content = h(
    "div.result.stack",
    h("div.matrices", { oninput: submitCell }, editors),
    inputMessage,
    h("div.matrices.computed", resultCards),
    explanation,
    toolbar,
  );
  const panel = createRequestPanel("worked_example", content, renderResponse);
  let exampleCells = null;
  let selectedCell = resultCells[0][0];
  let latestResult = null;

  function selectCell(cell) {
    if (cell === selectedCell) return;
    selectedCell = cell;
    renderSelection();
  }

  function renderSelection() {
    for (const cell of [...inputCells, ...resultCells].flat())
      cell.element.classList.toggle("operand", isInputCell(cell, selectedCell));
    for (const cell of resultCells.flat()) setAttribute(cell.element, "aria-pressed", cell === selectedCell);
    setChildren(explanation, createExplanation(selectedCell, latestResult.response, latestResult.isScaled));
  }

  /** A link with any other number of values selects the example. */
  const getEditedCells = () => (store.state.qkv.length === CELL_COUNT ? store.state.qkv : null);

  function renderInputMessage() {
    const invalidInput = inputs.find((input) => !input.validity.valid);
    inputMessage.textContent = invalidInput ? formatNumberError(invalidInput, invalidInput.ariaLabel) : "";
  }

  function submitCell({ target: input }) {
    renderInputMessage();
    const cells = getEditedCells() ?? exampleCells;
    if (cells && input.validity.valid) store.update({ qkv: cells.with(inputs.indexOf(input), input.valueAsNumber) });
  }

  /** Keeps the text of an input that has the right value or is being edited, such as "1." or "-". */
  function renderInputs() {
    (getEditedCells() ?? exampleCells)?.forEach((value, index) => {
      const input = inputs[index];
      const isBeingEdited = input === document.activeElement && !input.validity.valid;
      if (input.valueAsNumber !== value && !isBeingEdited) input.value = value;
    });
    if (inputMessage.textContent) renderInputMessage();
  }

  function resetMatrices() {
    store.navigate({ qkv: [] });
  }

  function renderResponse(response, request) {
    if (!request.matrices)
      exampleCells = response.matrices.flat(2).map((value) => Number(value.toFixed(EXAMPLE_DECIMAL_COUNT)));
    renderInputs();
    latestResult = { response, isScaled: request.is_scaled };
    resultCards[0].firstChild.textContent = t("qkv.scores") + (request.is_scaled ? " / √d" : "");
    for (const { name, row, column, element } of resultCells.flat())
      element.textContent = formatMaskedScore(response[name][row][column]);
    renderSelection();
  }

  panel.render = ({ scaled, masked }) => {
    const cells = getEditedCells();
    renderInputs();
    scaleCheckbox.setValue(scaled);
    maskCheckbox.setValue(masked);
    panel.setRequest({ matrices: cells && reshapeCells(cells), is_scaled: scaled, is_causal: masked });
  };
  panel.getLink = () => ({ changes: { open: ["worksheet"] }, targetTestId: "worksheet" });
  return panel;
}
