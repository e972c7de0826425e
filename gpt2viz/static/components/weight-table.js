// The sortable table of the selected word's weights. Collapsed, it lists the largest weights that fit its height,
// and their remainder, so that it never scrolls and always adds up.
import { t } from "../i18n/index.js";
import { h, setAttribute, setText } from "../utils/dom.js";
import { formatFixed } from "../utils/format.js";
import { createBar, createScrollContainer, createTokenLabel } from "./tables.js";

// In the bit order of the `notes` masks in the `frame` payload.
const NOTE_NAMES = ["itself", "previous", "copy", "after_copy", "first", "masked"];
const MIN_COLLAPSED_ROW_COUNT = 4;
const ROW_HEIGHT_EM = 1.7; // As in tables.css.
const COMPARATORS = {
  position: (left, right) => left.position - right.position,
  token: (left, right) => left.label.localeCompare(right.label),
  weight: (left, right) => (right.weight ?? -1) - (left.weight ?? -1),
  note: (left, right) => right.noteMask - left.noteMask,
};
const COLUMNS = Object.keys(COMPARATORS);

/** A masked position has a null `weight`. */
function getRows({ payloads, selection }) {
  const { targetAxis, isReverse, position } = selection;
  const noteMasks = isReverse ? null : payloads.frame.notes[position - payloads.frame.rows[0]];
  return Array.from(selection.series[0].values, (weight, index) => {
    const rowPosition = targetAxis.first_position + index;
    const isSelf = !payloads.text.keys && rowPosition === position;
    return {
      position: rowPosition,
      label: targetAxis.labels[rowPosition],
      weight: Number.isNaN(weight) ? null : weight,
      noteMask: noteMasks?.[index] ?? Number(isSelf),
    };
  });
}

function formatNotes({ noteMask, weight }, { level, reverse }) {
  if (reverse && weight === null) return t("note.earlier");
  const names = NOTE_NAMES.filter((_, bit) => noteMask & (1 << bit));
  return names.map((name) => t(`note.${name}`, { unit: t(`unit.${level}`) })).join("; ");
}

function getRowClass(weight, maxWeight) {
  if (weight === null) return "masked";
  return weight === maxWeight ? "largest" : null;
}

function createEmptyRow() {
  return h("tr", h("td.position"), h("td", createTokenLabel("")), h("td", createBar(0, "")), h("td.note"));
}

/** The table's order and expansion are the `order` and `expand` fields of `store`. */
export function createWeightTable(store, testid) {
  const tableBody = h("tbody");
  const headerCells = COLUMNS.map((column) =>
    h("th", { scope: "col" }, h("button", { onclick: () => sortByColumn(column) })),
  );
  const expandButton = h("button.link", {
    testid: `${testid}-expand`,
    onclick: () => store.update({ expand: !store.state.expand }),
  });
  const remainderLabel = h("td");
  const remainderBar = createBar(0, "");
  const footer = h("tfoot", h("tr", h("td"), remainderLabel, h("td", remainderBar), h("td", expandButton)));
  const table = h("table.weights", { testid }, h("thead", h("tr", headerCells)), tableBody, footer);
  const element = createScrollContainer(t("weight_table"), table);
  element.classList.add("weight-table");
  let snapshot = null;
  let displayedOrder = null;
  let rowCapacity = null;

  function measureRowCapacity() {
    const rowHeight = ROW_HEIGHT_EM * parseFloat(getComputedStyle(element).fontSize);
    return element.clientHeight
      ? Math.max(MIN_COLLAPSED_ROW_COUNT, Math.floor(element.clientHeight / rowHeight) - 1)
      : null;
  }

  function sortByColumn(column) {
    store.update({ order: displayedOrder === column ? `-${column}` : column });
  }

  function renderBody(rows, maxWeight) {
    while (tableBody.rows.length > rows.length) tableBody.lastChild.remove();
    rows.forEach((row, index) => {
      // Row elements are reused, because style calculation for new ones would dominate the latency of a click.
      const rowElement = tableBody.rows[index] ?? tableBody.appendChild(createEmptyRow());
      const [positionCell, labelCell, weightCell, noteCell] = rowElement.cells;
      const notes = formatNotes(row, snapshot.state);
      setAttribute(rowElement, "class", getRowClass(row.weight, maxWeight));
      setText(positionCell, row.position);
      setText(labelCell.firstChild, row.label);
      setAttribute(labelCell, "title", row.label);
      weightCell.firstChild.setValue(row.weight / snapshot.selection.scaleMaximum, formatFixed(row.weight));
      setText(noteCell, notes);
      setAttribute(noteCell, "title", notes || null);
    });
  }

  function renderHeader(column, isReversed) {
    const { level, measure } = snapshot.state;
    const titles = ["#", t(`column.${level}`), t(`column.${measure}`), t("column.note")];
    const isAscending = (column === "weight") === isReversed;
    headerCells.forEach((cell, index) => {
      setText(cell.firstChild, titles[index]);
      setAttribute(cell, "aria-sort", COLUMNS[index] === column ? (isAscending ? "ascending" : "descending") : null);
    });
  }

  function renderFooter(omittedRows, isOverflowing) {
    const remainder = omittedRows.reduce((total, row) => total + row.weight, 0);
    // A column of weights has no meaningful sum.
    const hasRemainder = omittedRows.length > 0 && !snapshot.selection.isReverse;
    footer.hidden = !isOverflowing;
    setText(remainderLabel, omittedRows.length > 0 ? t("weight_table.others", { count: omittedRows.length }) : "");
    remainderBar.setValue(remainder / snapshot.selection.scaleMaximum, formatFixed(remainder)).hidden = !hasRemainder;
    setText(expandButton, t(snapshot.state.expand ? "weight_table.collapse" : "weight_table.expand"));
  }

  function renderTable() {
    rowCapacity ??= measureRowCapacity();
    const capacity = rowCapacity ?? MIN_COLLAPSED_ROW_COUNT;
    const { order, expand } = snapshot.state;
    const rankedRows = getRows(snapshot).sort(COMPARATORS.weight);
    const isOverflowing = rankedRows.length > capacity;
    const isCollapsed = isOverflowing && !expand;
    const listedCount = isCollapsed ? capacity - 1 : rankedRows.length;
    displayedOrder = order ?? (isCollapsed ? "weight" : "position");
    const isReversed = displayedOrder.startsWith("-");
    const column = displayedOrder.replace("-", "");
    const listedRows = rankedRows.slice(0, listedCount).sort(COMPARATORS.position);
    listedRows.sort((left, right) => (isReversed ? -1 : 1) * COMPARATORS[column](left, right));
    renderBody(listedRows, rankedRows[0].weight);
    renderHeader(column, isReversed);
    renderFooter(rankedRows.slice(listedCount), isOverflowing);
  }

  new ResizeObserver(() => {
    const nextCapacity = measureRowCapacity();
    if (nextCapacity === null || nextCapacity === rowCapacity) return;
    rowCapacity = nextCapacity;
    if (snapshot) renderTable();
  }).observe(element);

  element.render = (nextSnapshot) => {
    snapshot = nextSnapshot;
    renderTable();
  };
  return element;
}
