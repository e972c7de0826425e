// The labels of the Learn tab's figures, in course order.
export default {
  "lesson.word": ["Word", "단어"],
  "lesson.strip_legend": [
    "Each cell is one number: blue is negative, and orange is positive.",
    "한 칸이 숫자 하나입니다. 파란색은 음수, 주황색은 양수입니다.",
  ],

  "tokens.vocabulary": ["a [[vocabulary|vocabulary]] of {count} tokens", "[[vocabulary|어휘 사전]]의 토큰 {count}개"],
  "tokens.korean-tied": ["For comparison, a small Korean model", "비교: 한국어로 학습한 작은 모델"],
  "tokens.english-tied": ["For comparison, a small English model", "비교: 영어로 학습한 작은 모델"],
  "tokens.count": ["Words: {words} → tokens: {tokens}", "단어 {words}개 → 토큰 {tokens}개"],
  "tokens.legend": [
    "Each box is a token, with its id beneath. ␣ is a space, which belongs to the token after it. A character that the vocabulary lacks is spelled in bytes: ‘다 2/2’ is the second of the two tokens of 다. A vocabulary needs the fewest tokens for the kind of text that it was built from.",
    "상자 하나가 토큰 하나이고, 아래의 숫자는 토큰 ID입니다. ␣는 공백이며 뒤따르는 토큰에 붙습니다. 어휘 사전에 없는 글자는 바이트 단위로 나뉩니다. ‘다 2/2’는 ‘다’를 이루는 토큰 2개 중 두 번째입니다. 어휘 사전을 만들 때 쓴 글과 비슷한 글일수록 토큰 수가 적습니다.",
  ],

  "weighted_sum.title": ["Where ‘{word}’ looks, in your mix", "내가 정한 가중치로 ‘{word}’에서 보는 단어"],
  "weighted_sum.slider": ["Drag", "조절"],
  "weighted_sum.user_weights": ["Your mix", "내 가중치"],
  "weighted_sum.head": ["Real head {head}", "실제 헤드 {head}"],
  "weighted_sum.head_name": [
    "{name} is head {head} of [[layer|layer]] {layer}. Both are counted from 0.",
    "{name}: {layer}번 [[layer|층]]의 {head}번 헤드입니다. 번호는 0부터 셉니다.",
  ],
  "weighted_sum.values": [
    "Each word's vector in that head (mean of its tokens)",
    "이 헤드에서 각 단어의 벡터 (토큰 평균)",
  ],
  "weighted_sum.output": ["Their sum, with your weights", "내 가중치로 계산한 가중합"],

  "qkv.q": ["Q: queries", "Q: 쿼리"],
  "qkv.k": ["K: keys", "K: 키"],
  "qkv.v": ["V: values", "V: 값"],
  "qkv.scores": ["① Scores = QKᵀ", "① 점수 = QKᵀ"],
  "qkv.weights": ["② Weights = softmax of each row", "② 가중치 = 행별 소프트맥스"],
  "qkv.output": ["③ Output = weights × V", "③ 출력 = 가중치 × V"],
  "qkv.token": ["token {number}", "토큰 {number}"],
  "qkv.query": ["query {number}", "쿼리 {number}"],
  "qkv.key": ["key {number}", "키 {number}"],
  "qkv.dimension": ["dim {number}", "차원 {number}"],
  "qkv.cell": ["{name}, token {row}, dimension {column}", "{name}, 토큰 {row}, 차원 {column}"],
  "qkv.scale": ["Divide by √d, so that no one score dominates", "√d로 나누기 (가중치 쏠림 방지)"],
  "qkv.mask": ["Mask: hide later tokens", "마스크 (뒤의 토큰 가리기)"],
  "qkv.reset": ["Reset the numbers", "숫자 초기화"],
  "qkv.explain.scores": [
    "How well query {row} matches key {column}: multiply them number by number, and add.",
    "{row}번 쿼리와 {column}번 키가 얼마나 비슷한지 구합니다. 같은 차원끼리 곱해서 더합니다.",
  ],
  "qkv.explain.weights": [
    "The share of its attention that token {row} gives to token {column}. Each row adds up to 1.",
    "{row}번 토큰이 {column}번 토큰에 주는 가중치입니다. 한 행의 합은 1입니다.",
  ],
  "qkv.explain.output": [
    "Dimension {column} of every value, mixed with the weights of token {row}.",
    "값 벡터들의 {column}번 차원을 {row}번 토큰의 가중치로 가중합합니다.",
  ],
  "qkv.explain.masked": [
    "Token {column} comes after token {row}, so the mask sets its score to −∞, and its weight becomes 0.",
    "{column}번 토큰은 {row}번 토큰보다 뒤에 있으므로, 마스크가 점수를 −∞로 바꿔 가중치가 0이 됩니다.",
  ],

  "masking.causal": ["{model}: looks only backwards", "{model}: 앞에 나온 단어만 봅니다"],
  "masking.bidirectional": ["Multilingual BERT: looks both ways", "다국어 BERT: 앞뒤를 모두 봅니다"],
  "masking.sentence": ["The sentence for both models", "두 모델에 입력할 문장"],
  "masking.use_page_text": ["Use the other lessons' sentence", "다른 강의에서 쓴 문장 넣기"],

  "multi_head.summary": [
    "‘{word}’ looks most at ‘{target}’ ({weight})",
    "‘{word}’에서 가장 많이 보는 단어는 ‘{target}’입니다 ({weight})",
  ],
  "multi_head.summary.itself": [
    "‘{word}’ looks most at itself ({weight})",
    "‘{word}’에서 가장 많이 보는 단어는 자기 자신입니다 ({weight})",
  ],
  "multi_head.enabled": ["Switch a head off: how far does the change spread?", "헤드를 끄면 어디까지 달라질까요?"],
  "multi_head.heads": [
    "Side by side, each head has its own slots: {changed} of {width} numbers change.",
    "이어 붙인 벡터에서는 헤드마다 구간이 따로 있습니다. 숫자 {width}개 중 {changed}개가 달라집니다.",
  ],
  "multi_head.projected": [
    "After the [[projection|output projection]], any head can reach any slot: {changed} of {width} numbers change.",
    "[[projection|출력 투영]]을 거치면 모든 헤드의 출력이 섞입니다. 숫자 {width}개 중 {changed}개가 달라집니다.",
  ],
  "multi_head.legend": [
    "Each bar is the change in one number for the selected word's last token, relative to the largest in its row.",
    "막대 하나는 선택한 단어의 마지막 토큰에서 숫자 하나가 달라진 크기이며, 그 줄의 최댓값에 맞춰 그렸습니다.",
  ],

  positions: ["Position vectors", "위치 벡터"],
  "positions.none": ["none", "없음"],
  "positions.sinusoidal": ["fixed waves", "사인 함수"],
  "positions.learned": ["learned", "학습한 벡터"],
  "positions.original": ["In order (mean of the heads)", "원래 순서 (헤드 평균)"],
  "positions.shuffled": ["Shuffled", "섞은 순서"],
  "positions.shuffle": ["Shuffle again", "다시 섞기"],
  "positions.same": [
    "‘{word}’ gets the same output in both orders: attention cannot tell them apart.",
    "두 순서에서 ‘{word}’의 출력이 같습니다. 어텐션이 순서를 구별하지 못합니다.",
  ],
  "positions.different": [
    "The output for ‘{word}’ moves by {change} of its size: the order now matters.",
    "‘{word}’의 출력이 원래 크기의 {change}배만큼 달라집니다. 어텐션이 순서를 구별합니다.",
  ],
  "positions.change": [
    "How far shuffling moves each word's output, relative to its size",
    "순서를 섞었을 때 단어별 출력의 변화량 (원래 크기 대비)",
  ],
  "positions.sinusoidal.title": ["The original Transformer's fixed waves", "최초의 트랜스포머: 사인 함수"],
  "positions.learned.title": ["What this model learned", "이 모델이 학습한 위치 벡터"],
  "positions.axes": [
    "The first {position_count} positions run across. Each row is one of {dimension_count} dimensions, on its own scale: blue is negative, and orange is positive. The learned rows are those that vary most.",
    "가로축은 처음 {position_count}개의 위치이고, 각 행은 차원 하나입니다(모두 {dimension_count}개). 색은 행별 최댓값에 맞췄으며 파란색은 음수, 주황색은 양수입니다. 학습한 벡터에서는 변화가 큰 차원을 골랐습니다.",
  ],

  "block.original": ["How the original Transformer differs", "최초의 트랜스포머와 다른 점"],
  "block.original.text": [
    "It normalises after each sum (post-norm), and its [[activation|activation]] is ReLU. Switch to either, to run this block's weights that way.",
    "최초의 트랜스포머는 더한 뒤에 정규화하고(post-norm), [[activation|활성화 함수]]로 ReLU를 씁니다. 설정을 바꾸면 이 블록의 가중치를 그 방식으로 계산합니다.",
  ],
  "block.post_norm.false": ["pre-norm", "pre-norm"],
  "block.post_norm.true": ["post-norm", "post-norm"],
  "block.attention": ["Attention", "어텐션"],
  "block.subject": ["Block {layer}, for ‘{token}’", "블록 {layer}, 토큰 ‘{token}’"],
  "block.trained": ["As trained", "원래 구조"],
  "block.variant": ["Rewired", "바꾼 구조"],
  "block.zero_fraction": ["MLP activations that are exactly 0", "MLP 활성값 중 정확히 0인 비율"],
  "block.deviation": ["Spread of the output", "출력의 표준편차"],
  "block.cosine": ["Cosine similarity to the real output", "원래 출력과의 코사인 유사도"],
  "block.modified": [
    "The weights were not trained for this wiring. The picture above shows the block as trained.",
    "가중치는 이 구조로 학습한 것이 아닙니다. 위의 그림은 원래 구조의 값입니다.",
  ],

  "influence.distance_axis": ["Distance in tokens", "거리 (토큰 수)"],
  "influence.value_axis": ["Influence of the first token", "첫 토큰의 영향"],
  "influence.rnn": ["RNN", "RNN"],
  "influence.lstm": ["LSTM", "LSTM"],
  "influence.attention": ["Attention", "어텐션"],
  "influence.steps": ["steps: {count}", "{count}단계"],
  "influence.remaining": ["reaches the last token", "마지막 토큰에 도달"],
  "influence.method": [
    "Each circle is a token, and its dot is the first token's influence there: the size of the [[gradient|gradient]] of that output with respect to the first input, with the first token's own output as 100%. All three layers are untrained and 32 wide, and read the same random vectors. A trained LSTM holds on for longer, and a trained head can put all its weight on one distant token.",
    "원 하나가 토큰 하나이고, 안쪽의 점은 그 위치에 남은 첫 토큰의 영향입니다. 영향은 출력을 첫 입력으로 미분한 [[gradient|기울기]]의 크기이며, 첫 토큰 자신의 출력을 100%로 놓았습니다. 세 층 모두 학습 전의 32차원 층이고 같은 난수 벡터를 입력했습니다. 학습한 LSTM은 더 오래 기억하고, 학습한 헤드는 멀리 있는 토큰 하나에 가중치를 집중할 수 있습니다.",
  ],

  "encoder_decoder.date": ["A date", "날짜"],
  "encoder_decoder.forms": [
    "These are the forms that it learned: with or without leading zeros where there are separators, and with full or three-letter month names.",
    "모델이 학습한 형식입니다. 구분 기호가 있으면 03처럼 0을 붙여도 되고 빼도 되며, 영어 월 이름은 세 글자로 줄여도 됩니다.",
  ],
  "encoder_decoder.forms.korean": ["Korean", "한국어"],
  "encoder_decoder.forms.numeric": ["Year first", "숫자"],
  "encoder_decoder.forms.english": ["English", "영어"],
  "encoder_decoder.unknown_form": [
    "This is not a real date from {first} to {last} in one of the forms below. The model still writes something, but do not trust it.",
    "아래 형식으로 쓴 {first}~{last}년의 실제 날짜가 아닙니다. 학습하지 않은 입력이므로 모델의 출력을 믿을 수 없습니다.",
  ],
  "encoder_decoder.wrong": [
    "The model made a mistake: it wrote {answer}, and the date is {expected}.",
    "모델이 틀렸습니다. 출력은 {answer}, 정답은 {expected}입니다.",
  ],
  "encoder_decoder.encoder": [
    "Encoder, as in BERT: the input looks at itself, with no mask.",
    "인코더(BERT 방식): 입력 토큰들이 마스크 없이 서로를 봅니다.",
  ],
  "encoder_decoder.decoder": [
    "Decoder, as in GPT: the output so far looks at itself, through a mask.",
    "디코더(GPT 방식): 각 출력 토큰이 지금까지 생성한 토큰만 봅니다.",
  ],
  "encoder_decoder.cross": [
    "Cross-attention, as in T5: each output token looks in the input for the character it must write next.",
    "크로스 어텐션(T5 방식): 각 출력 토큰이 다음에 쓸 글자를 입력에서 찾습니다.",
  ],
};
