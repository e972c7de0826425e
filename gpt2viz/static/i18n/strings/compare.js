// The Compare tab.
export default {
  "compare.mode": ["What to compare", "비교할 대상"],
  "compare.mode.senses": ["Two meanings", "두 가지 뜻"],
  "compare.mode.models": ["Two models", "두 모델"],

  "models.model": ["Model {side}", "모델 {side}"],
  "models.preset.training": ["What did training change?", "학습으로 무엇이 달라졌나"],
  "models.preset.korean": ["What did untying change? (Korean)", "가중치를 분리하면 무엇이 달라지나 (한국어)"],
  "models.preset.english": ["What did untying change? (English)", "가중치를 분리하면 무엇이 달라지나 (영어)"],
  "models.unknown_model": [
    "This server does not offer the model “{model}”, so B is {replacement}.",
    "이 서버에는 ‘{model}’ 모델이 없어 B에 {replacement} 모델을 씁니다.",
  ],
  "models.same_head": ["Same head as A", "A와 같은 헤드"],
  "models.difference": ["Difference:", "차이:"],
  "models.distance": ["Distance", "거리"],
  "term_definition.attention_distance": [
    "The share of attention that would have to move to turn A's head into B's, averaged over the rows. 0 is identical, and 1 is nothing in common.",
    "A의 헤드를 B의 헤드와 똑같이 만들려면 옮겨야 하는 어텐션의 비율을 행마다 구해 평균한 값입니다. 0이면 똑같고, 1이면 전혀 겹치지 않습니다.",
  ],
  "models.largest_difference": [
    "These two heads differ most where “{query}” looks at “{key}”: {firstWeight} in A and {secondWeight} in B.",
    "두 헤드의 차이가 가장 큰 곳은 ‘{query}’ → ‘{key}’입니다. A에서는 {firstWeight}, B에서는 {secondWeight}입니다.",
  ],
  "models.largest_later_difference": [
    "After the first word, these two heads differ most where “{query}” looks at “{key}”: {firstWeight} in A and {secondWeight} in B.",
    "첫 단어를 빼면 두 헤드의 차이가 가장 큰 곳은 ‘{query}’ → ‘{key}’입니다. A에서는 {firstWeight}, B에서는 {secondWeight}입니다.",
  ],
  "models.no_difference": [
    "These two heads give the same weights on this text.",
    "이 글에서 두 헤드의 가중치는 같습니다.",
  ],
  "models.ranking.paired": ["Heads that differ most", "차이가 큰 헤드 순"],
  "models.ranking.nearest": ["B's heads, nearest to A's {head} first", "B의 헤드: A의 {head}에 가까운 순"],
  "models.note.by_word": [
    "The tokenizers differ, so the models are compared by word, each with its own head.",
    "토크나이저가 서로 달라 단어 단위로 비교하고, 헤드는 모델마다 따로 고릅니다.",
  ],
  "models.note.omitted": [
    "The difference map leaves out what only one model has: {labels}.",
    "한 모델에만 있는 것은 차이 히트맵에서 뺐습니다: {labels}.",
  ],
  "models.note.mask": [
    "One model cannot look ahead; its masked cells count as 0.",
    "한 모델은 뒤쪽을 보지 못하므로 가려진 칸을 0으로 계산합니다.",
  ],
  "models.note.encoder": [
    "An encoder-decoder shows its encoder's attention.",
    "인코더-디코더 모델은 인코더의 어텐션을 보여 줍니다.",
  ],
  "models.note.paired": [
    "Heads are paired by number. Two models that were trained separately may give one job to different heads.",
    "헤드는 번호가 같은 것끼리 짝지었습니다. 따로 학습한 두 모델은 같은 일을 서로 다른 헤드에 맡기기도 합니다.",
  ],

  "senses.word": ["Word", "단어"],
  "senses.preset": ["{word}: {first} or {second}", "{word}: {first} / {second}"],
  "senses.name": ["Meaning {number}", "뜻 {number}"],
  "senses.input": ["Sentences with meaning {number}, one a line", "뜻 {number}의 문장 (한 줄에 하나씩)"],
  "senses.placeholder": [
    "Type four or more sentences that use the word in this meaning, one a line.",
    "단어가 이 뜻으로 쓰인 문장을 한 줄에 하나씩, 4개 이상 입력하세요.",
  ],
  "senses.count": [
    "{count} compared · edit freely, one sentence a line",
    "{count}개 비교 중 · 한 줄에 한 문장씩 고쳐 쓸 수 있습니다",
  ],
  "senses.count.skipped": ["{count} compared, {skippedCount} left out", "{count}개 비교 중, {skippedCount}개 제외"],
  "senses.one_token": ["{word} · {count} token", "{word} · {count}토큰"],
  "senses.tokens": ["{word} · {count} tokens", "{word} · {count}토큰"],
  "senses.skipped.missing": ["lacks the word", "단어 없음"],
  "senses.skipped.duplicate": ["a repeat", "중복 문장"],
  "senses.verdict.separated": [
    "{model} separates the two meanings of “{word}”.",
    "{model} 모델은 ‘{word}’의 두 뜻을 구별합니다.",
  ],
  "senses.verdict.not_separated": [
    "{model} does not separate the two meanings of “{word}” in these sentences.",
    "{model} 모델은 이 문장들에서 ‘{word}’의 두 뜻을 구별하지 못합니다.",
  ],
  "senses.verdict.control": [
    "The two groups differ, but this does not show that {model} separates the meanings of “{word}”.",
    "두 묶음이 다르기는 하지만, {model} 모델이 ‘{word}’의 뜻을 구별한다는 증거는 아닙니다.",
  ],
  "senses.verdict.none": ["Too few sentences for a verdict.", "판정하기에는 문장이 너무 적습니다."],
  "senses.evidence.exact": [
    "[[permutation_test|Permutation test]]: of all {total} ways to split the sentences in two, {count} reached the meanings' gap, counting that split itself ({pValue}; passing needs 0.05 or less).",
    "[[permutation_test|순열 검정]]: 문장을 둘로 나누는 {total}가지 방법 중, 뜻에 따라 나눈 것만큼 격차가 큰 방법은 그 자신을 포함해 {count}가지입니다({pValue}, 0.05 이하면 통과).",
  ],
  "senses.evidence.sampled": [
    "[[permutation_test|Permutation test]]: of {total} sampled ways to split the sentences in two, {count} reached the meanings' gap, counting that split itself ({pValue}; passing needs 0.05 or less).",
    "[[permutation_test|순열 검정]]: 문장을 둘로 나누는 방법 {total}가지를 뽑아 보니, 뜻에 따라 나눈 것만큼 격차가 큰 방법은 그 자신을 포함해 {count}가지입니다({pValue}, 0.05 이하면 통과).",
  ],
  "senses.evidence.control": [
    "Layer 0 has read no context and already has a gap of {gap}, from the word's position or spelling, so that much does not count.",
    "문맥을 읽기 전인 0층에 이미 {gap}의 격차가 있습니다. 단어의 위치나 표기에서 온 것이므로 그만큼은 빼고 계산합니다.",
  ],
  "senses.evidence.too_few": [
    "Give each meaning at least {minimum} sentences. With fewer, chance alone can make the groups look different.",
    "뜻마다 문장을 {minimum}개 이상 넣어 주세요. 그보다 적으면 우연만으로도 두 묶음이 달라 보일 수 있습니다.",
  ],
  "term_definition.permutation_test": [
    "It shuffles which sentence belongs to which meaning and measures the gap again. p is the share of splits that do as well as the real one: if many do, the gap may be chance.",
    "어느 문장이 어느 뜻인지를 뒤섞고 격차를 다시 측정하는 검정입니다. p는 실제 구분 이상의 격차가 나온 비율이며, 이 값이 크면 그 격차는 우연일 수 있습니다.",
  ],
  "term_definition.cosine_similarity": [
    "1 if two vectors point the same way, 0 if they are unrelated, and −1 if they are opposite. Each dimension is standardised first, so that a few huge ones cannot dominate.",
    "두 벡터의 방향이 같으면 1, 무관하면 0, 반대면 −1입니다. 유난히 큰 몇몇 차원에 좌우되지 않도록 차원마다 먼저 표준화합니다.",
  ],
  "senses.korean_preset": [
    "On these sentences GPT-2 and multilingual BERT fail, and XLM-R passes.",
    "이 문장들에서 GPT-2와 다국어 BERT는 검정을 통과하지 못하고, XLM-R은 통과합니다.",
  ],
  "senses.use_model": ["Try {model}", "{model} 모델로 보기"],
  "senses.map": ["Map of the sentences", "문장 지도"],
  "senses.map.caption": [
    "Each point is the word in one sentence. Similar vectors lie close together (first two principal components).",
    "점 하나는 한 문장 속의 그 단어입니다. 벡터가 비슷할수록 가까이 놓입니다(주성분 두 개).",
  ],
  "senses.similarities": ["Every pair", "문장 쌍의 유사도"],
  "senses.similarities.caption": [
    "[[cosine_similarity|Cosine similarity]] at that layer. Separated meanings make the two outlined squares bluer than the rest.",
    "그 층의 [[cosine_similarity|코사인 유사도]]입니다. 뜻이 구별되면 테두리 친 두 영역이 나머지보다 파랗습니다.",
  ],
  "senses.gaps": ["Gap by layer", "층별 격차"],
  "senses.gaps.caption": [
    "Similarity within a meaning minus that between meanings. Layer 0 has read no context, so it is the control.",
    "같은 뜻끼리의 유사도에서 다른 뜻끼리의 유사도를 뺀 값입니다. 0층은 문맥을 읽기 전이라 대조군입니다.",
  ],
  "senses.gap": ["Gap", "격차"],
  "senses.gap_at": ["Layer {layer}: {gap}", "{layer}층: {gap}"],
  "senses.required_gap": ["Needed to beat chance", "우연으로 보기 어려운 수준"],
  "senses.note.tokens": ["Only the marked tokens are compared.", "표시한 토큰만 비교합니다."],
  "senses.note.causal": [
    "This model cannot use what comes after the word.",
    "이 모델은 단어 뒤에 오는 말을 참조하지 못합니다.",
  ],
  "senses.note.passage": [
    "With so few sentences, the vectors are standardised on a fixed passage.",
    "문장이 적을 때는 정해 둔 글을 기준으로 벡터를 표준화합니다.",
  ],
  "senses.note.presets": [
    "The example sentences were written and grouped by a language model.",
    "예문은 언어 모델이 쓰고 분류했습니다.",
  ],
  "senses.attention": ["See where the word looks ▸", "이 단어가 어디를 보는지 보기 ▸"],

  "compare.sentences.no_verdict": [
    "Two or three sentences are too few for a verdict.",
    "두세 문장만으로는 판정할 수 없습니다.",
  ],
  "compare.sentences.lead": [
    "Click a word in each sentence below to see where it looks and how alike its vectors are.",
    "아래 문장마다 단어를 누르면 그 단어가 어디를 보는지, 벡터가 얼마나 비슷한지 볼 수 있습니다.",
  ],
  "compare.sentences.attention": ["Where the words look", "단어가 보는 곳"],
  "compare.sentences.open_test": ["Test with more sentences", "더 많은 문장으로 검정하기"],
  "compare.sentences.compared_words": ["Compared: {words}", "비교한 단어: {words}"],
  "sentence.a": ["Sentence A", "문장 A"],
  "sentence.b": ["Sentence B", "문장 B"],
  "sentence.c": ["Baseline", "기준 문장"],
  "sentence.c.note": [
    "Here the word means the same as in A. May be left empty.",
    "단어가 A와 같은 뜻으로 쓰인 문장입니다. 비워 둬도 됩니다.",
  ],
  "compare.similarity": ["How alike the word's vectors are", "단어 벡터의 유사도"],
  "compare.cosine": ["Cosine similarity", "코사인 유사도"],
  "compare.layer_axis": ["Layers passed (0: input)", "지나온 층 수 (0은 입력)"],
  "series.pair": ["A and B", "A와 B"],
  "series.same": ["A and baseline", "A와 기준"],
  "series.pair.raw": ["A and B, raw", "A와 B (표준화 전)"],
  "series.same.raw": ["A and baseline, raw", "A와 기준 (표준화 전)"],
  "compare.last_layer": ["After the last layer", "마지막 층 뒤"],
  "compare.standardized": ["Standardised", "표준화"],
  "compare.raw": ["Raw", "표준화 전"],
  "compare.standardization": [
    "A few huge dimensions can make any two raw vectors look alike, so the solid lines standardise each dimension first. A word's vector is the mean of its tokens'.",
    "유난히 큰 몇몇 차원 때문에 표준화 전에는 어떤 벡터든 비슷해 보일 수 있어, 실선은 차원마다 표준화한 뒤 계산한 값입니다. 단어의 벡터는 그 토큰들의 평균입니다.",
  ],
  "compare.masked_words": [
    "A causal model cannot use what comes after {word}: “{words}”",
    "앞쪽만 보는 모델은 ‘{word}’ 뒤에 오는 말을 참조하지 못합니다: “{words}”",
  ],
  "compare.first_word": [
    "A chosen word is the first of its sentence: it has no context, and a first token's vector is unlike any other.",
    "고른 단어가 문장의 첫 단어입니다. 문맥이 없고, 첫 토큰의 벡터는 다른 토큰과 전혀 다릅니다.",
  ],
};
