import assert from "node:assert/strict";
import { test } from "node:test";
import { mapPosition } from "../../gpt2viz/static/state/selection-tracking.js";

function createAxis(source, pattern = /\S+/gu) {
  const matches = [...source.matchAll(pattern)];
  const getEndOffset = (match) => [...source.slice(0, match.index + match[0].length)].length;
  return {
    source,
    first_position: 0,
    labels: matches.map((match) => match[0]),
    end_offsets: matches.map(getEndOffset),
  };
}

const EDITS = [
  ["a word is inserted before it", "the cat sat", 1, "the old cat sat", 2],
  ["a word is deleted before it", "the old cat sat", 2, "old cat sat", 1],
  ["text is appended", "the cat", 1, "the cat sat", 1],
  ["an emoji is inserted before it", "a b c", 1, "🐈 a b c", 2],
  ["an IME replaces its last syllable", "나는 가 요", 1, "나는 간 요", 1],
  ["it is replaced", "the cat sat", 1, "the horse sat", null],
];
for (const [description, previousText, position, nextText, expected] of EDITS) {
  test(`the selection maps to ${expected} when ${description}`, () => {
    assert.equal(mapPosition(position, createAxis(previousText), createAxis(nextText)), expected);
  });
}

test("a word maps to its last token, and each token to its word", () => {
  const words = createAxis("ab cd");
  const tokens = createAxis("ab cd", /\S/gu);
  assert.equal(mapPosition(0, words, tokens), 1);
  assert.deepEqual(
    [0, 1, 2, 3].map((position) => mapPosition(position, tokens, words)),
    [0, 0, 1, 1],
  );
});
