// The weight color scale, shared by the sentence picture, the heatmap, the thumbnails and the saved figures.

const THEMES = {
  light: {
    surface: [255, 255, 255],
    heads: [
      [28, 55, 160],
      [184, 74, 0],
      [0, 122, 88],
      [158, 47, 163],
    ],
  },
  dark: {
    surface: [26, 32, 44],
    heads: [
      [143, 176, 255],
      [255, 169, 92],
      [79, 214, 168],
      [236, 150, 240],
    ],
  },
};
// Most weights are small, so an exponent below 1 keeps them distinguishable from 0.
const INTENSITY_EXPONENT = 0.7;
const MIN_LUMINANCE_FOR_BLACK_TEXT = 0.18; // Black and white text both have a contrast of 4.5 here.
const SCALE_STOP_COUNT = 11;
const themeListeners = new Map();

const formatRgb = (channels) => `rgb(${channels.join(",")})`;

export const getTheme = () => (document.body.classList.contains("dark") ? "dark" : "light");

/** Maps a fraction of the scale's maximum to the opacity of the head's color. NaN gives 0. */
export const getIntensity = (fraction) => (fraction > 0 ? Math.min(1, fraction) ** INTENSITY_EXPONENT : 0);

export const getHeadColor = (colorIndex, theme) => formatRgb(THEMES[theme].heads[colorIndex]);

export function getWeightChannels(fraction, theme) {
  const { surface, heads } = THEMES[theme];
  const intensity = getIntensity(fraction);
  return surface.map((channel, index) => Math.round(channel + (heads[0][index] - channel) * intensity));
}

export const getWeightColor = (fraction, theme) => formatRgb(getWeightChannels(fraction, theme));

export function getTextColorOnWeight(fraction, theme) {
  const [red, green, blue] = getWeightChannels(fraction, theme).map(
    (channel) => ((channel / 255 + 0.055) / 1.055) ** 2.4,
  );
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > MIN_LUMINANCE_FOR_BLACK_TEXT ? "#000" : "#fff";
}

/** Returns [fraction, color] stops, spaced so that linear interpolation between them follows the scale. */
export function getWeightColorStops(theme) {
  return Array.from({ length: SCALE_STOP_COUNT }, (_, index) => {
    const fraction = (index / (SCALE_STOP_COUNT - 1)) ** (1 / INTENSITY_EXPONENT);
    return [fraction, getWeightColor(fraction, theme)];
  });
}

function notifyThemeListeners() {
  for (const [element, listener] of themeListeners) {
    if (element.isConnected) listener();
  }
}

/** Calls `listener` after each change of theme, while `element` is in the document. */
export function onThemeChange(element, listener) {
  themeListeners.set(element, listener);
}

/** Releases the listeners of a page that is being replaced. */
export const clearThemeListeners = () => themeListeners.clear();

new MutationObserver(notifyThemeListeners).observe(document.body, { attributeFilter: ["class"] });
