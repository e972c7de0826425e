// Rasterizes the thumbnails of all heads into one canvas.
import { getWeightChannels } from "../../utils/colors.js";
import { range } from "../../utils/range.js";

// A floor keeps the outline of a thumbnail visible where its weights are 0.
const MIN_FRACTION = 0.012;

/** Returns the RGBA pixel for each thumbnail value from 0 to 255. */
function createPixelTable(theme) {
  const bytes = range(0, 256).flatMap((value) => [
    ...getWeightChannels(Math.max(MIN_FRACTION, value / 255), theme),
    255,
  ]);
  return new Uint32Array(Uint8Array.from(bytes).buffer);
}

const PIXELS_BY_THEME = { light: createPixelTable("light"), dark: createPixelTable("dark") };

/**
 * `thumbnails` has the shape (layer, head, row, key). `headOrder` lists flat head indexes in grid order.
 * `isCausal` leaves masked cells transparent, and `hasCaptions` reserves space below each thumbnail.
 */
export function drawThumbnails(canvas, thumbnails, { headOrder, columnCount, isCausal, hasCaptions, theme }) {
  const pixelsByValue = PIXELS_BY_THEME[theme];
  const { shape, values } = thumbnails;
  const [, , rowCount, keyCount] = shape;
  const thumbnailSize = columnCount > 6 ? 32 : 64;
  const padding = thumbnailSize / 16;
  const cellWidth = thumbnailSize + 2 * padding;
  const cellHeight = hasCaptions ? thumbnailSize * 1.75 : cellWidth;
  const imageWidth = columnCount * cellWidth;
  const image = new ImageData(imageWidth, Math.ceil(headOrder.length / columnCount) * cellHeight);
  const pixels = new Uint32Array(image.data.buffer);
  const keyIndexByX = range(0, thumbnailSize).map((x) => Math.floor((x * keyCount) / thumbnailSize));

  headOrder.forEach((headIndex, gridIndex) => {
    const top = Math.floor(gridIndex / columnCount) * cellHeight + padding;
    const left = (gridIndex % columnCount) * cellWidth + padding;
    for (let y = 0; y < thumbnailSize; y++) {
      const row = Math.floor((y * rowCount) / thumbnailSize);
      const valueOffset = (headIndex * rowCount + row) * keyCount;
      const pixelOffset = (top + y) * imageWidth + left;
      for (let x = 0; x < thumbnailSize; x++) {
        if (isCausal && keyIndexByX[x] > row) break;
        pixels[pixelOffset + x] = pixelsByValue[values[valueOffset + keyIndexByX[x]]];
      }
    }
  });
  canvas.width = image.width;
  canvas.height = image.height;
  canvas.getContext("2d").putImageData(image, 0, 0);
}
