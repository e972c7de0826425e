// Number formatting, which is the same in both languages.

export const formatInteger = new Intl.NumberFormat("en-US").format;

export const formatFixed = (value, digits = 3) => (value === null ? "–" : value.toFixed(digits));

export const formatSigned = (value, digits = 2) => (value < 0 ? "" : "+") + value.toFixed(digits);

/** The server sends a masked score, which is negative infinity, as null. */
export const formatMaskedScore = (value) => (value === null ? "−∞" : value.toFixed(4));

export const formatVectorPrefix = (values) => `[${values.map((value) => formatFixed(value, 4)).join(", ")}, …]`;

export function formatPercent(fraction) {
  const percentage = fraction * 100;
  if (percentage >= 1) return `${percentage.toFixed(1)}%`;
  if (percentage >= 0.01) return `${percentage.toFixed(2)}%`;
  if (percentage > 0) return "<0.01%";
  return `${percentage.toFixed(0)}%`;
}
