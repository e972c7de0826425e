// Deserializes JSON from Python, in which tensors are base64-encoded.

function decodeBase64(base64) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(base64);
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

/** Returns an array of typed rows for a matrix, and `{ shape, values }` for any other tensor. */
function decodeTensor({ dtype, shape, base64 }) {
  const bytes = decodeBase64(base64);
  const values = dtype === "f4" ? new Float32Array(bytes.buffer) : bytes;
  if (shape.length !== 2) return { shape, values };
  const [rowCount, columnCount] = shape;
  return Array.from({ length: rowCount }, (_, row) => values.subarray(row * columnCount, (row + 1) * columnCount));
}

/** Decodes every tensor nested in `value`, in place. */
export function decodeTensors(value) {
  if (value === null || typeof value !== "object") return value;
  if (value.base64 !== undefined) return decodeTensor(value);
  for (const key of Object.keys(value)) value[key] = decodeTensors(value[key]);
  return value;
}

function createDecompressedResponse(base64) {
  const compressedStream = new Blob([decodeBase64(base64.trim())]).stream();
  return new Response(compressedStream.pipeThrough(new DecompressionStream("gzip")));
}

/** Reverses `compress_text` in views/serialization.py. */
export const decompressText = (base64) => createDecompressedResponse(base64).text();

export const decompressBytes = async (base64) => new Uint8Array(await createDecompressedResponse(base64).arrayBuffer());
