// The Causes tab's "Many sentences" mode.
export default {
  "sentences.title": ["Your sentences", "문장 목록"],
  "sentences.lead": [
    "One sentence may be a fluke. Type or paste many, one on each line, to see what each [[head|head]] does as a rule.",
    "한 문장의 결과는 우연일 수 있습니다. 한 줄에 하나씩 여러 문장을 넣어, 각 [[head|헤드]]가 평소에 무엇을 보는지 확인하세요.",
  ],
  "sentences.input": ["Sentences, one on each line", "문장 (한 줄에 하나씩)"],
  "sentences.set": ["Example sentences", "예시 문장"],
  "sentences.set.english": ["English", "영어"],
  "sentences.set.korean": ["Korean", "한국어"],
  "sentences.progress": ["Sentences scored", "계산한 문장"],
  "sentences.partial": ["{scored_count} of {text_count}", "{text_count}개 중 {scored_count}개"],
  "sentences.done": ["Sentences scored: {text_count}", "문장 {text_count}개 계산 완료"],
  "sentences.stop": ["Stop", "멈추기"],
  "sentences.resume": ["Continue", "계속하기"],
  "sentences.csv": ["Download CSV", "CSV 내려받기"],
  "sentences.score": ["Score", "점수"],
  "sentences.score_title": ["Score: {name}", "점수: {name}"],
  "sentences.map": ["Each head's mean score, by layer and head", "층과 헤드별 평균 점수"],
  "sentences.summary": [
    "{head} scores highest, {spread}, against {median} for the median head.",
    "{head}의 점수({spread})가 가장 높고, 전체 헤드의 중앙값은 {median}입니다.",
  ],
  "sentences.summary_of_some": [
    "{head} scores highest, {spread}, against {median} for the median head. Sentences with this score: {count} of {total}.",
    "{head}의 점수({spread})가 가장 높고, 전체 헤드의 중앙값은 {median}입니다. 문장 {total}개 중 이 점수를 낼 수 있는 {count}개의 결과입니다.",
  ],
  "sentences.undefined": [
    "None of these sentences has this score. Add longer ones, or ones that repeat a word.",
    "이 점수를 낼 수 있는 문장이 없습니다. 더 긴 문장이나 같은 말이 반복되는 문장을 넣어 보세요.",
  ],
  "sentences.ranking": ["Top heads", "점수가 높은 헤드"],
  "sentences.spread_note": [
    "Mean ± [[standard_deviation|standard deviation]] over the sentences.",
    "문장들의 평균 ± [[standard_deviation|표준편차]]입니다.",
  ],
  "term_definition.standard_deviation": [
    "The standard deviation says how far the sentences' scores lie from their mean. A small one means that the head does the same in every sentence.",
    "표준편차는 문장별 점수가 평균에서 얼마나 흩어져 있는지 나타냅니다. 작을수록 헤드가 어느 문장에서나 같은 일을 합니다.",
  ],
  "sentences.examples": [
    "Its strongest examples, tinted by where the outlined word looks. Click one to open it.",
    "이 헤드의 점수가 가장 높은 문장입니다. 테두리 친 단어가 보는 곳을 색으로 칠했습니다. 누르면 어텐션 탭에서 열립니다.",
  ],
  "sentences.open": ["Open in the Attention tab", "어텐션 탭에서 열기"],
};
