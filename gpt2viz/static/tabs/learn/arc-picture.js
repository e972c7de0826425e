import { createSentence } from "../../components/sentence/index.js";
import { range } from "../../utils/range.js";

/**
 * The sentence picture for one row of weights. `render(words, position, weights)` draws the arcs from the word at
 * `position`; a word past the end of `weights` is masked. `onSelect(position)` is optional.
 */
export function createArcPicture(testidPrefix, onSelect) {
  const element = createSentence({ onSelect: onSelect ?? (() => {}), onPreview: () => {}, testidPrefix });
  element.classList.toggle("read-only", !onSelect);
  element.render = (words, position, weights) => {
    const axis = { labels: words, first_position: 0 };
    const values = range(0, words.length).map((index) => weights[index] ?? NaN);
    const series = [{ colorIndex: 0, values }];
    element.setSelection({ queries: axis }, { position, originAxis: axis, targetAxis: axis, series, scaleMaximum: 1 });
    element.drawPinnedSelection();
  };
  return element;
}
