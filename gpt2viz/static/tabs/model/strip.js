// Vectors as small canvases with one cell for each number, on a diverging scale.
import { t } from "../../i18n/index.js";
import { h } from "../../utils/dom.js";
import { formatFixed, formatInteger } from "../../utils/format.js";
import { range } from "../../utils/range.js";

// The magnitude sets the opacity, so these suit both themes. model.css has the same colors for the legend.
const NEGATIVE_CHANNELS = [32, 118, 204];
const POSITIVE_CHANNELS = [226, 106, 18];
const MAX_ROW_LENGTH = 1024;
export const PREVIEW_LENGTH = 32;

/** `rows` are arrays of at most the first row's length. `getIndex(row, column)` numbers a cell in its tooltip. */
export function createStrip(rows, colorLimit, getIndex = (row, column) => column) {
  const columnCount = rows[0].length;
  const canvas = h("canvas.vector-cells", { width: columnCount, height: rows.length, "aria-hidden": true });
  const image = new ImageData(columnCount, rows.length);
  rows.forEach((values, row) => {
    values.forEach((value, column) => {
      const offset = (row * columnCount + column) * 4;
      image.data.set(value < 0 ? NEGATIVE_CHANNELS : POSITIVE_CHANNELS, offset);
      image.data[offset + 3] = (255 * Math.abs(value)) / colorLimit; // The array clamps at 255.
    });
  });
  canvas.getContext("2d").putImageData(image, 0, 0);
  canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => {
    const row = Math.floor((offsetY / canvas.clientHeight) * rows.length);
    const column = Math.floor((offsetX / canvas.clientWidth) * columnCount);
    const value = rows[row]?.[column];
    canvas.title = value === undefined ? "" : `[${getIndex(row, column)}] = ${formatFixed(value, 4)}`;
  });
  return canvas;
}

/** `vector` is a `VectorPayload`, as in the functions below. */
export const getValues = (vector) => vector.values.values;

/** The previewed numbers may all be far below the whole vector's limit, which would leave them colorless. */
function getPreviewLimit(vector) {
  const largest = Math.max(...getValues(vector).subarray(0, PREVIEW_LENGTH).map(Math.abs));
  return Math.min(vector.color_limit, Number(largest.toPrecision(2)) || Infinity);
}

export const createPreviewStrip = (vector) =>
  createStrip([getValues(vector).subarray(0, PREVIEW_LENGTH)], getPreviewLimit(vector));

/** Displays every number, in several rows if there are more than a row has pixels for. */
export function createFullStrip(vector) {
  const values = getValues(vector);
  const rowCount = Math.ceil(values.length / MAX_ROW_LENGTH);
  const rowLength = Math.ceil(values.length / rowCount);
  const rows = range(0, rowCount).map((row) => values.subarray(row * rowLength, (row + 1) * rowLength));
  return createStrip(rows, vector.color_limit, (row, column) => row * rowLength + column);
}

/** The vector's length and the limit of its preview's color scale, such as "768" and "±3.2". */
export function createShapeLabel(vector) {
  const values = { length: getValues(vector).length, limit: String(getPreviewLimit(vector)) };
  return h(
    "small.shape",
    { title: t("vector.shape", values) },
    h("span", formatInteger(values.length)),
    " ",
    h("span", `±${values.limit}`),
  );
}

export const createColorScale = (colorLimit) =>
  h("span.color-scale", { title: t("vector.scale") }, `−${colorLimit}`, h("i"), `+${colorLimit}`);
