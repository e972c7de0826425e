// The errors of the Causes tab's "Many sentences" mode.
export default {
  "error.sentences_empty": ["Type some sentences, one on each line.", "문장을 한 줄에 하나씩 입력하세요."],
  "error.sentence_too_long": [
    "Line {line} has {count} tokens; a line may have {limit}. Put each sentence on a line of its own.",
    "{line}번째 줄이 {count}토큰입니다. 한 줄은 {limit}토큰까지 입력할 수 있습니다. 문장마다 줄을 바꿔 주세요.",
  ],
  "error.sweep_too_many_sentences": [
    "There are {count} sentences; the page takes {limit}. For more, use the command gpt2viz heads.",
    "문장이 {count}개입니다. 페이지에서는 {limit}개까지 입력할 수 있습니다. 더 많으면 gpt2viz heads 명령을 쓰세요.",
  ],
  "error.sweep_too_many_tokens": [
    "The sentences have {count} tokens in all; the page takes {limit}. For more, use the command gpt2viz heads.",
    "모두 {count}토큰입니다. 페이지에서는 {limit}토큰까지 입력할 수 있습니다. 더 많으면 gpt2viz heads 명령을 쓰세요.",
  ],
};
