// The definitions of technical terms, keyed by the name in `[[name|label]]`.
export default {
  "term_definition.token": [
    "A token is the unit that the model reads: a word, a part of one, or even a part of one character. ‘다 2/2’ is the second of two tokens that spell 다.",
    "토큰은 모델이 글을 읽는 단위입니다. 단어 하나일 수도 있고, 단어나 글자의 일부일 수도 있습니다. ‘다 2/2’는 ‘다’를 이루는 토큰 2개 중 두 번째라는 뜻입니다.",
  ],
  "term_definition.vocabulary": [
    "The vocabulary is the fixed list of all the tokens that a model knows. A token's id is its number in that list.",
    "어휘 사전은 모델이 아는 모든 토큰의 목록입니다. 이 목록에서의 번호가 토큰 ID입니다.",
  ],
  "term_definition.vector": [
    "A vector is a list of numbers. The model holds one for each token.",
    "벡터는 숫자를 순서대로 나열한 것입니다. 모델은 토큰 하나를 벡터 하나로 나타냅니다.",
  ],
  "term_definition.embedding": [
    "An embedding is the learned vector that stands for a token: one row of a table with a row for every token.",
    "임베딩은 토큰을 나타내도록 학습한 벡터입니다. 임베딩 행렬에는 토큰마다 행이 하나씩 있습니다.",
  ],
  "term_definition.dot_product": [
    "The dot product multiplies two vectors number by number and adds the results. It is large when they point the same way.",
    "내적은 두 벡터에서 같은 자리의 숫자끼리 곱해 모두 더한 값입니다. 두 벡터의 방향이 비슷할수록 커집니다.",
  ],
  "term_definition.attention": [
    "Attention lets a token gather information from other tokens, as a weighted sum of their vectors.",
    "어텐션은 토큰이 다른 토큰의 정보를 가져오는 연산입니다. 토큰들의 벡터를 가중합합니다.",
  ],
  "term_definition.head": [
    "A head is one way of looking at the text. Each layer runs several side by side, and each learns its own pattern.",
    "헤드는 어텐션을 계산하는 단위입니다. 층마다 여러 헤드가 병렬로 계산하며, 저마다 다른 패턴을 학습합니다.",
  ],
  "term_definition.layer": [
    "A layer, or block, is one round of attention and further processing. The text passes through the layers in order, starting at 0.",
    "층(블록)은 어텐션과 MLP를 한 번씩 거치는 단계입니다. 입력은 0번 층부터 차례로 통과합니다.",
  ],
  "term_definition.projection": [
    "The output projection is a matrix that mixes the outputs of all the heads into one vector.",
    "출력 투영은 모든 헤드의 출력을 섞어 벡터 하나로 만드는 행렬 곱입니다.",
  ],
  "term_definition.mlp": [
    "The MLP (multi-layer perceptron) is a small network that transforms each token's vector by itself, without looking at other tokens.",
    "MLP(다층 퍼셉트론)는 다른 토큰을 보지 않고 각 토큰의 벡터를 따로 변환하는 작은 신경망입니다.",
  ],
  "term_definition.activation": [
    "An activation function bends each number by itself. ReLU turns every negative number into 0; GELU does so smoothly, and lets a little through.",
    "활성화 함수는 숫자마다 따로 적용하는 비선형 함수입니다. ReLU는 음수를 모두 0으로 만들고, GELU는 0에 가까운 값으로 부드럽게 줄입니다.",
  ],
  "term_definition.residual": [
    "A residual connection adds a stage's result to its input. The running sum that passes through all the blocks is the residual stream.",
    "잔차 연결은 한 단계의 출력을 그 입력에 더하는 구조입니다. 이렇게 누적되며 모든 블록을 지나는 벡터를 잔차 스트림이라고 합니다.",
  ],
  "term_definition.layer_norm": [
    "LayerNorm brings a vector's numbers to mean 0 and spread (standard deviation) 1, then applies a learned gain and bias.",
    "층 정규화(LayerNorm)는 벡터의 평균을 0, 표준편차를 1로 맞춘 다음, 학습한 배율을 곱하고 편향을 더합니다.",
  ],
  "term_definition.lm_head": [
    "lm_head turns the last vector into token scores. Tied, it is the same matrix as the token embedding.",
    "lm_head는 마지막 벡터를 토큰별 점수로 바꾸는 출력층입니다. 가중치를 묶으면 토큰 임베딩과 같은 행렬을 씁니다.",
  ],
  "term_definition.logit": [
    "A logit is the raw score of one candidate for the next token. Only the differences between logits matter.",
    "로짓은 다음 토큰 후보가 받은 점수로, 확률로 바꾸기 전의 값입니다. 확률은 로짓끼리의 차이로만 정해집니다.",
  ],
  "term_definition.softmax": [
    "Softmax turns any scores into positive weights that add up to 1: it raises e to each score, and divides by the total.",
    "소프트맥스는 점수를 합이 1인 양수로 바꾸는 함수입니다. 각 점수에 지수 함수를 적용한 뒤 전체 합으로 나눕니다.",
  ],
  "term_definition.temperature": [
    "The scores are divided by the temperature. Below 1 the top prediction gains; above 1 the predictions even out.",
    "온도는 소프트맥스 전에 점수를 나누는 값입니다. 1보다 낮으면 확률이 1위 후보에 몰리고, 높으면 고르게 퍼집니다.",
  ],
  "term_definition.mask": [
    "The causal mask sets the score of every later token to −∞, so that its weight is 0.",
    "인과 마스크는 뒤에 오는 토큰의 점수를 −∞로 바꿔서 가중치를 0으로 만듭니다.",
  ],
  "term_definition.cls": [
    "BERT adds [CLS] before every text and [SEP] after it. They are markers, not words; a classifier reads its answer from [CLS].",
    "BERT는 입력의 앞에 [CLS], 뒤에 [SEP]라는 특수 토큰을 붙입니다. 문장을 분류할 때는 [CLS]의 벡터를 씁니다.",
  ],
  "term_definition.rnn": [
    "A recurrent neural network reads one token at a time, and keeps all that it has read in one vector, its state.",
    "순환 신경망(RNN)은 토큰을 하나씩 읽으면서, 지금까지 읽은 내용을 은닉 상태라는 벡터 하나에 담습니다.",
  ],
  "term_definition.lstm": [
    "An LSTM (long short-term memory) is an RNN with gates, which learn how much of the state to keep at each step.",
    "LSTM(장단기 메모리)은 게이트가 있는 RNN입니다. 게이트는 단계마다 이전 상태를 얼마나 남길지 학습합니다.",
  ],
  "term_definition.gradient": [
    "The gradient measures how much an output changes when an input changes a little. Training follows it.",
    "기울기(그레이디언트)는 입력을 조금 바꿨을 때 출력이 얼마나 변하는지를 나타냅니다. 학습은 이 값을 따라 이루어집니다.",
  ],
  "term_definition.encoder": [
    "An encoder reads the whole input at once, and gives each input token a vector that includes its context.",
    "인코더는 입력 전체를 한 번에 읽고, 입력 토큰마다 문맥이 반영된 벡터를 만듭니다.",
  ],
  "term_definition.decoder": [
    "A decoder writes one token at a time, each from the tokens before it.",
    "디코더는 앞서 나온 토큰을 보고 다음 토큰을 하나씩 생성합니다.",
  ],
  "term_definition.cross_attention": [
    "In cross-attention the queries come from the decoder, and the keys and values from the encoder.",
    "크로스 어텐션에서는 쿼리를 디코더에서, 키와 값을 인코더에서 가져옵니다.",
  ],
};
