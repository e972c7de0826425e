// Reads the data that views/export_data.py precomputes for an export, a static site or the Gradio component.
import { decodeTensors, decompressBytes, decompressText } from "./deserialize.js";

const MASKED_CODE = 2 ** 24 - 1;
const MAX_CODE = MASKED_CODE - 1;

function decodeMatrix({ offset, shape: [rowCount, columnCount, matrixCount], maxima }, bytes, matrixIndex) {
  const planeSize = rowCount * columnCount * matrixCount;
  const maximum = maxima.values[matrixIndex];
  return Array.from({ length: rowCount }, (_, row) =>
    Float32Array.from({ length: columnCount }, (_, column) => {
      const index = offset + (row * columnCount + column) * matrixCount + matrixIndex;
      const code = (bytes[index] << 16) | (bytes[index + planeSize] << 8) | bytes[index + 2 * planeSize];
      return code === MASKED_CODE ? NaN : (code / MAX_CODE) * maximum;
    }),
  );
}

/** Returns `getMatrix(layer, head)`, which decodes a matrix on first use, and gives undefined for an absent one. */
function createMatrixReader(stack, bytes) {
  const matrices = [];
  return (layer, head) => {
    const index = stack.names.indexOf(`${layer}.${head}`);
    return index < 0 ? undefined : (matrices[index] ??= decodeMatrix(stack, bytes, index));
  };
}

/** Resolves to the `ExportData` in a result of `pack_export_data`. Each level's data gains `getMatrix`. */
export async function unpackExportData(packedData) {
  const [packedJson, packedMatrices] = packedData.split(".");
  const [json, bytes] = await Promise.all([decompressText(packedJson), decompressBytes(packedMatrices)]);
  const data = decodeTensors(JSON.parse(json));
  for (const levelData of Object.values(data.attention_types).flatMap(({ levels }) => Object.values(levels))) {
    levelData.getMatrix = createMatrixReader(levelData.matrices, bytes);
  }
  return data;
}
