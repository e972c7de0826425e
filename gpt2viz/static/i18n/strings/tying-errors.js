// The errors that only the Weight tying tab can get.
export default {
  "error.corpus_ambiguous_header": [
    "Line {line} of the file ({value}) may be data or the header. If it is data, add a header row above it; otherwise shorten each of its cells to one word.",
    "파일의 {line}번째 줄({value})이 데이터인지 머리글인지 알 수 없습니다. 데이터라면 위에 머리글 행을 넣고, 머리글이라면 각 칸을 한 단어로 줄여 주세요.",
  ],
};
