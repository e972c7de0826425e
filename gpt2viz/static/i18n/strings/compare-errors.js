// The Compare tab's errors, keyed by the code of the `InputError`.
export default {
  "field.sense1": ["A sentence of meaning 1", "뜻 1의 한 문장"],
  "field.sense2": ["A sentence of meaning 2", "뜻 2의 한 문장"],
  "error.invalid_word": [
    "Type the word to compare, in at most {limit} characters.",
    "비교할 단어를 {limit}자 이내로 입력하세요.",
  ],
  "error.no_sentences": [
    "Meaning {sense} needs a sentence with “{word}”. Type one below.",
    "뜻 {sense}에 ‘{word}’ 단어가 들어간 문장이 필요합니다. 아래에 입력하세요.",
  ],
  "error.too_many_sentences": [
    "Meaning {sense} has {count} sentences; the limit is {limit}.",
    "뜻 {sense}의 문장이 {count}개입니다. {limit}개까지만 비교합니다.",
  ],
  "error.no_common_words": [
    "The two tokenizers produce no common word for this text, so there is nothing to compare.",
    "두 토크나이저가 이 글에서 공통으로 읽는 단어가 없어 비교할 수 없습니다.",
  ],
};
