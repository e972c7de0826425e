// The Learn tab's course: each lesson's title, explanation, task and link. learn-figures.js has the figures' labels.
export default {
  "lesson.progress": ["Lesson {number} of {count}", "전체 {count}강 중 {number}강"],
  "lesson.next": ["Next: {title}", "다음: {title}"],
  "lesson.previous": ["Previous", "이전"],
  "lesson.task": ["Try it", "해 보기"],
  "lesson.other_model": [
    "The selected model cannot run the lessons, so this one uses {model}.",
    "선택한 모델로는 실습할 수 없어서 {model} 모델로 계산했습니다.",
  ],
  "lesson.model_missing": [
    "This part needs {model}, which this server does not offer. The host can add it:",
    "이 실습에 필요한 {model} 모델이 서버에 없습니다. 서버 운영자가 다음 명령으로 추가할 수 있습니다.",
  ],
  "lesson.model_download": [
    "This part needs a model that is not downloaded yet.",
    "이 실습에 필요한 모델을 아직 내려받지 않았습니다.",
  ],
  "chapter.input": ["From text to numbers", "글에서 숫자로"],
  "chapter.attention": ["Attention", "어텐션"],
  "chapter.output": ["To the next token", "다음 토큰 예측"],
  "chapter.others": ["Other designs", "다른 구조"],

  "lesson.tokens": ["Tokens", "토큰"],
  "lesson.tokens.text": [
    "A language model does one thing: given a text, it guesses what comes next. It cannot read letters, so the text is first cut into [[token|tokens]], pieces from a fixed list, the [[vocabulary|vocabulary]]. A common word is one token, and a rare one is spelled from several. The model receives only each token's number in the list, its id.",
    "언어 모델이 하는 일은 주어진 글 다음에 올 말을 예측하는 것입니다. 모델은 글자를 그대로 읽지 못하므로, 먼저 글을 [[vocabulary|어휘 사전]]에 있는 조각인 [[token|토큰]]으로 나눕니다. 자주 쓰는 단어는 토큰 1개가 되고, 드문 단어는 여러 토큰으로 나뉩니다. 모델에는 각 토큰의 번호인 토큰 ID만 입력됩니다.",
  ],
  "lesson.tokens.task": [
    "Type your name in the box above, or pick a sentence.",
    "위 입력란에 이름을 써 보거나 예문을 골라 보세요.",
  ],
  "lesson.tokens.open": ["See these tokens in the Attention tab", "어텐션 탭에서 이 토큰들 보기"],

  "lesson.embeddings": ["Embeddings", "임베딩"],
  "lesson.embeddings.text": [
    "An id says nothing about meaning. So the model keeps a table with one row of learned numbers for each [[token|token]], and the id picks the row. That row, a [[vector|vector]], is the token's [[embedding|embedding]]. A second vector, for the token's position, is added to it. From here on, the model works only on these vectors.",
    "토큰 ID는 번호일 뿐이어서 의미를 담고 있지 않습니다. 그래서 모델은 [[token|토큰]]마다 학습한 숫자가 한 행씩 들어 있는 행렬에서 ID에 해당하는 행을 꺼냅니다. 이 [[vector|벡터]]가 토큰의 [[embedding|임베딩]]입니다. 여기에 토큰의 위치를 나타내는 벡터를 더합니다. 이후의 계산은 모두 이 벡터로 이루어집니다.",
  ],
  "lesson.embeddings.task": [
    "Click a token. The same token always gets the same row.",
    "토큰을 눌러 보세요. 같은 토큰은 항상 같은 행을 꺼냅니다.",
  ],
  "lesson.embeddings.open": ["Follow this token through the whole model", "모델 탭에서 이 토큰 따라가기"],

  "lesson.1": ["A weighted sum", "어텐션과 가중합"],
  "lesson.1.text": [
    "An [[embedding|embedding]] is the same in every sentence, but a word's meaning depends on its context. [[attention|Attention]] adds the context: it mixes the [[vector|vectors]] of the words so far. The weights are never negative and add up to 1, so giving more to one word takes from the others. The part of the model that chooses one such mix is a [[head|head]].",
    "[[embedding|임베딩]]은 어느 문장에서나 같지만 단어의 뜻은 문맥에 따라 달라집니다. [[attention|어텐션]]은 지금까지 나온 단어들의 [[vector|벡터]]에 가중치를 곱해 더하는 방법으로 문맥을 반영합니다. 가중치는 0 이상이고 합이 1이므로, 한 단어의 가중치가 커지면 나머지는 작아집니다. 모델에서 이 가중치를 정하는 부분이 [[head|헤드]]입니다.",
  ],
  "lesson.1.task": [
    "Drag the sliders until your mix matches the real head's.",
    "슬라이더를 움직여 실제 헤드의 가중치에 맞춰 보세요.",
  ],
  "lesson.1.open": ["See this head in the Attention tab", "어텐션 탭에서 이 헤드 보기"],

  "lesson.2": ["Q, K and V", "쿼리, 키, 값"],
  "lesson.2.text": [
    "How does a [[head|head]] choose its weights? Each [[token|token]] makes three vectors: a query (what it looks for), a key (what it can be found by) and a value (what it hands over). A query's [[dot_product|dot product]] with each key is a score, [[softmax|softmax]] turns the scores into weights, and the weights mix the values. This example has three tokens, and vectors of d = 4 made-up numbers.",
    "[[head|헤드]]는 가중치를 어떻게 정할까요? [[token|토큰]]마다 벡터 3개를 만듭니다. 쿼리(Q)는 찾으려는 정보, 키(K)는 검색에 쓰이는 특징, 값(V)은 전달할 내용입니다. 쿼리와 키의 [[dot_product|내적]]이 점수가 되고, [[softmax|소프트맥스]]가 점수를 가중치로 바꾸며, 이 가중치로 값을 가중합합니다. 아래는 토큰 3개, 차원 d = 4인 임의의 예입니다.",
  ],
  "lesson.2.task": [
    "Point at a result to light up its inputs. Change any number in Q, K or V.",
    "결과 칸을 가리키면 계산에 쓰인 숫자가 표시됩니다. Q, K, V의 숫자도 바꿔 보세요.",
  ],
  "lesson.2.open": ["Open the same worksheet for a real head", "실제 헤드의 계산 과정 보기"],

  "lesson.3": ["Causal or both ways", "단방향과 양방향"],
  "lesson.3.text": [
    "GPT-2 learns by guessing the next token, so a [[mask|mask]] stops it from looking ahead. BERT, another model, learns by filling in blanks, and looks both ways. In GPT-2 the first word can look only at itself; in BERT it can see the word that it points to. BERT also adds two [[cls|special tokens]], [CLS] and [SEP].",
    "GPT-2는 다음 토큰을 맞히며 학습하므로, 뒤에 오는 토큰을 보지 못하게 [[mask|마스크]]로 가립니다. BERT는 빈칸을 채우며 학습하므로 앞뒤를 모두 봅니다. 그래서 첫 단어는 GPT-2에서는 자기 자신만 보지만, BERT에서는 자신이 꾸미는 뒤의 단어도 볼 수 있습니다. BERT는 문장 앞뒤에 [[cls|특수 토큰]] [CLS]와 [SEP]도 붙입니다.",
  ],
  "lesson.3.task": [
    "Click a word in the middle, and compare the directions of the arcs.",
    "문장 가운데의 단어를 누르고 곡선의 방향을 비교해 보세요.",
  ],
  "lesson.3.open": ["Open this sentence in the Attention tab", "어텐션 탭에서 이 문장 보기"],

  "lesson.4": ["Many heads", "멀티 헤드 어텐션"],
  "lesson.4.text": [
    "One set of weights can follow one kind of relation, so a [[layer|layer]] runs several [[head|heads]] at once. Here are two heads of the first layer, L0, reading the same word. The heads' outputs are laid side by side, and the [[projection|output projection]] then mixes them into one vector.",
    "헤드 하나로는 한 가지 관계밖에 나타내지 못하므로, 한 [[layer|층]]에서 여러 [[head|헤드]]를 병렬로 계산합니다. 아래는 첫 번째 층(L0)의 두 헤드가 같은 단어에서 계산한 가중치입니다. 헤드들의 출력은 이어 붙인 뒤 [[projection|출력 투영]]을 거쳐 벡터 하나로 합칩니다.",
  ],
  "lesson.4.task": [
    "Click other words, pick other heads, then switch some off.",
    "다른 단어와 헤드를 골라 보고, 헤드를 꺼 보세요.",
  ],
  "lesson.4.open": ["See what that does to the predictions", "예측이 어떻게 달라지는지 보기"],

  "lesson.5": ["Positions", "위치 인코딩"],
  "lesson.5.text": [
    "A weighted sum does not care about order, which is why a [[vector|vector]] for each position is added to the [[embedding|embeddings]]. The original Transformer uses fixed waves; GPT-2 learns its own. Below, the words go through the first layer's attention twice, in order and shuffled. The [[mask|mask]] is off, since it would itself give the order away.",
    "가중합은 순서를 바꿔도 결과가 같습니다. 그래서 [[embedding|임베딩]]에 위치를 나타내는 [[vector|벡터]]를 더합니다. 최초의 트랜스포머는 사인 함수로 정한 벡터를 쓰고, GPT-2는 이 벡터도 학습합니다. 아래에서는 원래 문장과 단어를 섞은 문장을 첫 번째 층의 어텐션에 넣습니다. [[mask|마스크]]에도 순서 정보가 있으므로 여기서는 쓰지 않습니다.",
  ],
  "lesson.5.task": [
    "Compare each word's weight in the two orders, then add position vectors.",
    "두 순서에서 단어별 가중치를 비교한 뒤 위치 벡터를 넣어 보세요.",
  ],
  "lesson.5.open": ["Find the heads that look at the previous token", "바로 앞 토큰을 보는 헤드 찾기"],

  "lesson.6": ["Inside a block", "트랜스포머 블록"],
  "lesson.6.text": [
    "A [[layer|block]] is [[attention|attention]], which moves information between tokens, then an [[mlp|MLP]], which works on each token alone. [[layer_norm|LayerNorm]] rescales the vector before each of them. Each adds its result to the token's vector instead of replacing it: a [[residual|residual connection]]. The model is a stack of such blocks.",
    "[[layer|블록]]은 토큰 사이에서 정보를 옮기는 [[attention|어텐션]]과, 각 토큰을 따로 변환하는 [[mlp|MLP]]로 이루어집니다. 두 연산 앞에서는 [[layer_norm|층 정규화]]로 벡터의 크기를 맞춥니다. 연산 결과는 토큰의 벡터를 덮어쓰지 않고 그 벡터에 더해지는데, 이것이 [[residual|잔차 연결]]입니다. 모델은 이런 블록을 여러 개 쌓은 것입니다.",
  ],
  "lesson.6.task": ["Pick a token, and step through the block.", "토큰을 고르고 블록을 한 단계씩 따라가 보세요."],
  "lesson.6.open": ["See this block in the whole model", "모델 탭에서 이 블록 보기"],

  "lesson.logits": ["Logits and softmax", "로짓과 소프트맥스"],
  "lesson.logits.text": [
    "After the last block, the last token's vector must become a guess. [[lm_head|lm_head]] takes its [[dot_product|dot product]] with a vector for every token in the [[vocabulary|vocabulary]], which gives each a score, its [[logit|logit]]. [[softmax|Softmax]] turns the logits into probabilities. To write, the model picks one token, adds it to the text, and starts again.",
    "마지막 블록을 지난 벡터로 다음 토큰을 예측합니다. [[lm_head|lm_head]]는 이 벡터를 [[vocabulary|어휘 사전]]에 있는 모든 토큰의 벡터와 [[dot_product|내적]]해서 토큰별 점수인 [[logit|로짓]]을 구합니다. [[softmax|소프트맥스]]는 로짓을 확률로 바꿉니다. 글을 생성할 때는 토큰 하나를 골라 글 뒤에 붙이고 같은 과정을 반복합니다.",
  ],
  "lesson.logits.task": [
    "Move the [[temperature|temperature]]: the probabilities change, but not their order.",
    "[[temperature|온도]]를 바꿔 보세요. 확률은 달라져도 순위는 그대로입니다.",
  ],
  "lesson.logits.open": ["See the whole model in one picture", "모델 전체를 한눈에 보기"],

  "lesson.7": ["RNN or attention", "RNN과 어텐션"],
  "lesson.7.text": [
    "Before attention, models read text with an [[rnn|RNN]], which hands one state along a chain. Each step keeps only a part of what came before, so the first token fades exponentially. An [[lstm|LSTM]] slows that loss. Attention links any two tokens directly, and a token's share only thins out as more tokens compete.",
    "어텐션 이전에는 은닉 상태 하나를 차례로 넘기는 [[rnn|RNN]]으로 글을 읽었습니다. 단계마다 이전 정보의 일부만 남으므로 첫 토큰의 영향은 거리에 따라 지수적으로 감소합니다. [[lstm|LSTM]]은 이 감소를 늦춥니다. 어텐션은 두 토큰을 직접 연결하므로, 토큰이 많아져 가중치가 나뉘는 만큼만 영향이 줄어듭니다.",
  ],
  "lesson.7.task": [
    "Slide the distance, and watch how much of the first token arrives.",
    "거리를 바꾸면서 첫 토큰의 영향이 얼마나 남는지 비교해 보세요.",
  ],
  "lesson.7.open": ["Find the heads that look furthest", "가장 멀리 보는 헤드 찾기"],

  "lesson.8": ["GPT, BERT and T5", "GPT, BERT, T5"],
  "lesson.8.text": [
    "The original Transformer has two halves. BERT kept the [[encoder|encoder]], GPT kept the [[decoder|decoder]], and T5 kept both, with the [[cross_attention|cross-attention]] that joins them. This tiny one was trained to rewrite dates. Each character is a token, and <s> starts the output.",
    "최초의 트랜스포머는 두 부분으로 이루어져 있습니다. BERT는 [[encoder|인코더]]만, GPT는 [[decoder|디코더]]만 쓰고, T5는 둘을 [[cross_attention|크로스 어텐션]]으로 연결해 함께 씁니다. 아래의 작은 트랜스포머는 날짜의 형식을 바꾸도록 학습했습니다. 글자 하나가 토큰 하나이고, <s>는 출력의 시작을 나타냅니다.",
  ],
  "lesson.8.task": [
    "Type your birthday, then click each character of the output.",
    "생년월일을 입력하고 출력의 글자를 하나씩 눌러 보세요.",
  ],
  "lesson.8.open": ["Open this model in the Attention tab", "어텐션 탭에서 이 모델 보기"],
};
