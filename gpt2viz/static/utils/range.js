/** Returns the integers from `start` up to, but excluding, `stop`. */
export function range(start, stop) {
  return Array.from({ length: Math.max(0, stop - start) }, (_, index) => start + index);
}
