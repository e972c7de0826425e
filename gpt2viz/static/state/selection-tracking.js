// Keeps a selected position on its word when the text, the model or the level changes.

function countCommonItems(getLeft, getRight, limit) {
  let count = 0;
  while (count < limit && getLeft(count) === getRight(count)) count += 1;
  return count;
}

/**
 * Maps the end offset of a word in `previousText` to `nextText`, which are arrays of code points.
 * Returns null if the edit replaced the whole word. The end is tracked, so typing before a word never moves it.
 */
function mapEndOffset(startOffset, endOffset, previousText, nextText) {
  const shorterLength = Math.min(previousText.length, nextText.length);
  const prefixLength = countCommonItems(
    (index) => previousText[index],
    (index) => nextText[index],
    shorterLength,
  );
  if (endOffset <= prefixLength) return endOffset;
  const suffixLength = countCommonItems(
    (index) => previousText.at(-1 - index),
    (index) => nextText.at(-1 - index),
    shorterLength - prefixLength,
  );
  const lengthChange = nextText.length - previousText.length;
  if (endOffset > previousText.length - suffixLength) return endOffset + lengthChange;
  // An IME replaces the syllable that it is composing.
  const isOneCharacterReplaced = lengthChange === 0 && prefixLength + suffixLength + 1 === nextText.length;
  if (isOneCharacterReplaced) return endOffset;
  const remainingText = previousText.slice(startOffset, prefixLength).join("");
  return remainingText.trim() ? prefixLength : null;
}

/** Returns the position in `nextAxis` of what was at `position` in `previousAxis`, or null if it is gone. */
export function mapPosition(position, previousAxis, nextAxis) {
  const previousOffsets = previousAxis.end_offsets;
  const endOffset = previousOffsets[position];
  if (endOffset === undefined) return null;
  if (endOffset === null) {
    const specialPosition = nextAxis.labels.indexOf(previousAxis.labels[position]);
    return specialPosition < 0 ? null : specialPosition;
  }
  const startOffset = previousOffsets.slice(0, position).findLast((offset) => offset !== null && offset < endOffset);
  const nextOffset = mapEndOffset(startOffset ?? 0, endOffset, [...previousAxis.source], [...nextAxis.source]);
  if (nextOffset === null) return null;
  const containingOffset = nextAxis.end_offsets.find((offset) => offset !== null && offset >= nextOffset);
  if (containingOffset === undefined) return null;
  // The tokens of one character share an end offset. The index among them is kept, counted from the last.
  const distanceFromLast = previousOffsets.lastIndexOf(endOffset) - position;
  const firstPosition = nextAxis.end_offsets.indexOf(containingOffset);
  return Math.max(firstPosition, nextAxis.end_offsets.lastIndexOf(containingOffset) - distanceFromLast);
}

const AXIS_GETTERS = { query: (text) => text.queries, toward: (text) => text.keys ?? text.queries };

/**
 * Call `captureRevisions()` together with reading `store.state`. When that state's `text` payload has arrived,
 * `trackSelection` moves each selected position that the user has not assigned since, and returns the moved state.
 */
export function createSelectionTracker(store) {
  let previous = null;
  const captureRevisions = () => ({ query: store.getRevision("query"), toward: store.getRevision("toward") });

  function trackSelection(state, text, revisions) {
    const changes = {};
    for (const [field, getAxis] of Object.entries(AXIS_GETTERS)) {
      const isUnassigned = previous?.revisions[field] === store.getRevision(field);
      if (!isUnassigned || previous.text === text || state[field] === null) continue;
      const position = mapPosition(state[field], getAxis(previous.text), getAxis(text));
      if (position !== state[field]) changes[field] = position;
    }
    previous = { text, revisions: { ...revisions } };
    const movedFields = Object.keys(changes);
    if (movedFields.length === 0) return state;
    store.update(changes);
    for (const field of movedFields) previous.revisions[field] = store.getRevision(field);
    return { ...state, ...changes };
  }

  return { captureRevisions, trackSelection };
}
