// The Learn tab: a course in which each lesson has an explanation, an interactive figure and a link to another tab.
import { findModelWithFeature } from "../../api/server-config.js";
import { createPageSwitcher } from "../../components/page-switcher.js";
import { translateWithTerms } from "../../components/terms.js";
import { getModelTitle, registerStrings, t } from "../../i18n/index.js";
import figureStrings from "../../i18n/strings/learn-figures.js";
import learnStrings from "../../i18n/strings/learn.js";
import { getModelChanges } from "../../state/transitions.js";
import { h, setAttribute } from "../../utils/dom.js";
import { LESSONS } from "./course.js";
import { createSuggestions, getExampleChanges, getStartingTextChanges } from "./example-texts.js";
import { scrollToElement } from "./scroll-to-element.js";

registerStrings({ ...learnStrings, ...figureStrings });

const RELEASED_DEFAULT_LESSON = 1; // Links from version 0.1.0 omit the key for this lesson.
const MODEL_SPECIFIC_FIELDS = ["off", "block", "block_head", "lesson_heads", "lesson_token"];

function openLesson(store, lessonId) {
  store.navigate({ lesson: lessonId });
  document.querySelector(`[data-testid="lesson-${lessonId}"] h2`).focus({ preventScroll: true });
  scrollTo({ top: 0 });
}

function createCourseNavigation(store, lessonIndex) {
  const [previous, next] = [LESSONS[lessonIndex - 1], LESSONS[lessonIndex + 1]];
  const createButton = (selector, name, { id }) =>
    h(
      selector,
      { testid: `${name}-lesson`, onclick: () => openLesson(store, id) },
      t(`lesson.${name}`, { title: t(`lesson.${id}`) }),
    );
  return h(
    "div.row.align-end",
    previous && createButton("button", "previous", previous),
    next && createButton("button.primary", "next", next),
  );
}

function followLink(store, { changes, targetTestId }) {
  const { state } = store;
  const lessonModel = findModelWithFeature(state.model, "lessons").name;
  const model = changes.model ?? lessonModel;
  // The settings remain valid as long as the lessons keep their model.
  const lessonSettings = Object.fromEntries(
    model === lessonModel ? MODEL_SPECIFIC_FIELDS.map((field) => [field, state[field]]) : [],
  );
  store.navigate({ ...getModelChanges(model), ...lessonSettings, tab: "attention", ...changes });
  scrollTo({ top: 0 });
  if (targetTestId) scrollToElement(`[data-testid="${targetTestId}"]`);
}

function createLessonPage(store, lessonId) {
  const lessonIndex = LESSONS.findIndex(({ id }) => id === lessonId);
  const { createFigure, usesPageText = false } = LESSONS[lessonIndex];
  const figure = createFigure(store);
  const modelNote = h("p.warning-text", { testid: "lesson-model" });
  const progress = t("lesson.progress", { number: lessonIndex + 1, count: LESSONS.length });
  const linkAttributes = {
    testid: `lesson-${lessonId}-open`,
    onclick: () => followLink(store, figure.getLink(store.state)),
  };
  const element = h(
    "div.stack.lesson",
    { testid: `lesson-${lessonId}` },
    h(
      "section.panel",
      h("div.card-header", h("h2", { tabindex: -1 }, t(`lesson.${lessonId}`)), h("span.secondary-text", progress)),
      h("p.lead", translateWithTerms(`lesson.${lessonId}.text`)),
      h(
        "div.row.space-between",
        h("p.lesson-task", h("b", t("lesson.task")), translateWithTerms(`lesson.${lessonId}.task`)),
        usesPageText && createSuggestions(store),
      ),
    ),
    h("section.panel", modelNote, figure),
    h(
      "div.panel.lesson-footer",
      h("button.link", linkAttributes, t(`lesson.${lessonId}.open`)),
      createCourseNavigation(store, lessonIndex),
    ),
  );
  element.render = (state) => {
    const model = findModelWithFeature(state.model, "lessons");
    const isSubstitute = usesPageText && model.name !== state.model;
    modelNote.textContent = isSubstitute ? t("lesson.other_model", { model: getModelTitle(model) }) : "";
    figure.render(state, model.name);
  };
  return element;
}

function createLessonList(store) {
  const items = LESSONS.map(({ id, chapter }, index) => {
    const button = h(
      "button",
      { "data-value": id, title: t(`lesson.${id}`), onclick: () => store.navigate({ lesson: id }) },
      h("span.lesson-number", index + 1),
      h("span.lesson-title", t(`lesson.${id}`)),
    );
    store.subscribe((state) => setAttribute(button, "aria-pressed", state.lesson === id));
    return [chapter !== LESSONS[index - 1]?.chapter && h("span.chapter", t(`chapter.${chapter}`)), button];
  });
  return h("div.panel.lesson-list", { role: "group", "aria-label": t("tab.learn"), testid: "lesson" }, items);
}

function startCourse(store) {
  const isOpenedByLink = store.getRevision("tab") === 0;
  if (isOpenedByLink) store.update({ lesson: RELEASED_DEFAULT_LESSON });
  else store.update({ lesson: LESSONS[0].id, ...getStartingTextChanges(store.state) });
}

export function createTab(store) {
  const pageContainer = h("div");
  const element = h("div.tab-page.learn", createLessonList(store), pageContainer);
  const showLesson = createPageSwitcher(pageContainer, (lessonId) => createLessonPage(store, lessonId));
  const pendingExamples = new Set(LESSONS.flatMap(({ example }) => example ?? []));
  store.subscribe((state) => {
    if (state.tab !== "learn") return;
    if (state.lesson === null) return startCourse(store);
    const lesson = LESSONS.find(({ id }) => id === state.lesson);
    if (pendingExamples.delete(lesson.example)) return store.update(getExampleChanges(state, lesson.example));
    element.classList.toggle("uses-page-text", Boolean(lesson.usesPageText)); // learn.css hides the input bar without it.
    element.dataset.lesson = state.lesson;
    showLesson(state.lesson).render(state);
  });
  return element;
}
