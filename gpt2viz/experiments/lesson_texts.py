"""The built-in texts of the lessons."""

from typing import NamedTuple, TypedDict


class LocalizedText(NamedTuple):
    english: str
    korean: str


class LessonTexts(TypedDict):
    sentence: LocalizedText  # for the masking lesson: its first word is unclear without the second
    date: LocalizedText
    suggestions: tuple[LocalizedText, ...]  # for the lessons that use the page's text


LESSON_TEXTS: LessonTexts = {
    "sentence": LocalizedText(
        "That animal didn't cross the street because it was too tired",
        "그 동물은 길을 건너지 않았다 왜냐면 너무 피곤했기 때문이다",
    ),
    "date": LocalizedText("4 January 2027", "2027년 1월 4일"),
    "suggestions": (
        LocalizedText("The dog chased the cat up the", "The dog chased the cat up the"),
        LocalizedText("Tokenizers split words", "오늘은 날씨가 참 좋다"),
        LocalizedText("One, two, three,", "감사합니"),
    ),
}
