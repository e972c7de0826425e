// Text measurement without a layout pass.

export const FONT_FAMILY = 'system-ui, "Apple SD Gothic Neo", "Malgun Gothic", "Noto Sans CJK KR", sans-serif';
const REFERENCE_FONT_SIZE = 100;

function createMeasuringContext(fontWeight) {
  const context = document.createElement("canvas").getContext("2d");
  context.font = `${fontWeight} ${REFERENCE_FONT_SIZE}px ${FONT_FAMILY}`;
  return context;
}

const regularContext = createMeasuringContext(400);
const boldContext = createMeasuringContext(700);

export function measureTextWidth(text, fontSize, isBold = false) {
  return ((isBold ? boldContext : regularContext).measureText(text).width * fontSize) / REFERENCE_FONT_SIZE;
}

/** Returns how many code points of `text` fit in `maxWidth` together with an ellipsis, or null if all of it fits. */
export function countFittingCharacters(text, fontSize, maxWidth) {
  if (measureTextWidth(text, fontSize) <= maxWidth) return null;
  const characters = [...text].slice(0, Math.ceil(maxWidth / (0.2 * fontSize)));
  while (characters.length > 1 && measureTextWidth(`${characters.join("")}…`, fontSize) > maxWidth) characters.pop();
  return characters.length;
}

export function truncateToWidth(text, fontSize, maxWidth) {
  const count = countFittingCharacters(text, fontSize, maxWidth);
  return count === null ? text : `${[...text].slice(0, count).join("")}…`;
}
