// The diverging color scale: orange below zero, and the weight color above it.
import { getHeadColor } from "./colors.js";

const ZERO_COLORS = { light: "#f4f5f9", dark: "#232a38" }; // Distinct from an empty cell.

/** Returns the colors of the most negative value, of zero, and of the most positive value. */
export const getSignedColors = (theme) => [getHeadColor(1, theme), ZERO_COLORS[theme], getHeadColor(0, theme)];

export const getSignedColorStops = (theme) => getSignedColors(theme).map((color, index) => [index / 2, color]);
