// The lessons in course order, grouped into chapters.
import { createBlockLesson } from "./block-lesson.js";
import { createEncoderDecoderLesson } from "./encoder-decoder-lesson.js";
import { createInfluenceLesson } from "./influence-lesson.js";
import { createMaskingLesson } from "./masking-lesson.js";
import { createMultiHeadLesson } from "./multi-head-lesson.js";
import { createPositionsLesson } from "./positions-lesson.js";
import { createQkvLesson } from "./qkv-lesson.js";
import { createEmbeddingsLesson, createLogitsLesson } from "./stage-lessons.js";
import { createTokensLesson } from "./tokens-lesson.js";
import { createWeightedSumLesson } from "./weighted-sum-lesson.js";

const SENTENCE_EXAMPLE = { textField: "sentence", selectionFields: ["causal_query", "bert_query"] };
const DATE_EXAMPLE = { textField: "date", selectionFields: ["date_query", "date_toward"] };

// `id` is the value of the `lesson` link key. `createFigure(store)` returns an element with
// `render(state, modelName)`, and with `getLink(state)`, which returns `{ changes, targetTestId }`: the state changes
// that the lesson's link applies, and optionally the element that it scrolls to.
// `example` describes a lesson's own text, for `getExampleChanges`.
export const LESSONS = [
  { id: "tokens", chapter: "input", createFigure: createTokensLesson, usesPageText: true },
  { id: "embeddings", chapter: "input", createFigure: createEmbeddingsLesson, usesPageText: true },
  { id: 1, chapter: "attention", createFigure: createWeightedSumLesson, usesPageText: true },
  { id: 2, chapter: "attention", createFigure: createQkvLesson },
  { id: 3, chapter: "attention", createFigure: createMaskingLesson, example: SENTENCE_EXAMPLE },
  { id: 4, chapter: "attention", createFigure: createMultiHeadLesson, usesPageText: true },
  { id: 5, chapter: "attention", createFigure: createPositionsLesson, usesPageText: true },
  { id: 6, chapter: "output", createFigure: createBlockLesson, usesPageText: true },
  { id: "logits", chapter: "output", createFigure: createLogitsLesson, usesPageText: true },
  { id: 7, chapter: "others", createFigure: createInfluenceLesson },
  { id: 8, chapter: "others", createFigure: createEncoderDecoderLesson, example: DATE_EXAMPLE },
];
