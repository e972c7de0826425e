// The stages of the forward pass: their titles, sentences and vectors.
export default {
  "stage_heading.input": ["Before the blocks, for “{token}”", "블록에 들어가기 전: ‘{token}’"],
  "stage_heading.block": ["Inside block {layer}, for “{token}”", "{layer}번 블록의 내부: ‘{token}’"],
  "stage_heading.encoder": ["Inside encoder block {layer}, for “{token}”", "인코더 {layer}번 블록의 내부: ‘{token}’"],
  "stage_heading.decoder": ["Inside decoder block {layer}, for “{token}”", "디코더 {layer}번 블록의 내부: ‘{token}’"],
  "stage_heading.output": ["After the blocks, for “{token}”", "블록을 모두 지난 뒤: ‘{token}’"],
  "step.label": ["Walk through the model", "모델을 한 단계씩 따라가기"],
  "step.first": ["Start", "처음"],
  "step.back": ["◂ Back", "◂ 이전"],
  "step.next": ["Step ▸", "다음 단계 ▸"],
  "step.last": ["End", "끝"],
  "source.show": ["Show code", "코드 보기"],

  "stage_title.token": ["Token id", "토큰 ID"],
  "stage_title.embedding": ["Embedding lookup", "임베딩 조회"],
  "stage_title.position": ["Position", "위치 정보"],
  "stage_title.block_input": ["Block input", "블록 입력"],
  "stage_title.attention_normalize": ["Normalise", "정규화"],
  "stage_title.attention_norm": ["Gain and bias", "배율과 편향"],
  "stage_title.qkv": ["Query, key, value", "쿼리, 키, 밸류"],
  "stage_title.attention": ["Attention weights", "어텐션 가중치"],
  "stage_title.cross_attention": ["Cross-attention weights", "크로스 어텐션 가중치"],
  "stage_title.head_outputs": ["Weighted sum", "가중합"],
  "stage_title.projection": ["Projection", "출력 투영"],
  "stage_title.attention_sum": ["First sum", "첫 번째 잔차 연결"],
  "stage_title.mlp_normalize": ["Normalise again", "두 번째 정규화"],
  "stage_title.mlp_norm": ["Gain and bias", "배율과 편향"],
  "stage_title.mlp_expand": ["Expand", "확장"],
  "stage_title.mlp_activation": ["Activation", "활성화 함수"],
  "stage_title.mlp_output": ["MLP output", "MLP 출력"],
  "stage_title.block_output": ["Block output", "블록 출력"],
  "stage_title.final_norm": ["Final norm", "마지막 정규화"],
  "stage_title.logits": ["Logits", "로짓"],
  "stage_title.softmax": ["Probabilities", "확률"],

  "stage_text.none": [
    "A block adds two things to the [[residual|residual stream]]: what [[attention|attention]] gathers from the text, and what the [[mlp|MLP]] computes. Click any part, or press Step.",
    "블록은 토큰의 [[residual|잔차 스트림]]에 두 가지를 더합니다. [[attention|어텐션]]이 글에서 모은 정보와 [[mlp|MLP]]가 계산한 값입니다. 궁금한 부분이나 ‘다음 단계’를 눌러 보세요.",
  ],
  "stage_text.legend": [
    "A strip shows a vector's first {count} numbers: orange above zero, blue below. With it are the vector's length and the value (±) that gets the full colour.",
    "띠는 벡터의 앞쪽 숫자 {count}개입니다. 주황은 양수, 파랑은 음수입니다. 띠 옆의 두 수는 벡터의 차원과 색이 가장 진해지는 값(±)입니다.",
  ],
  "stage_text.token": [
    "The model never sees letters. Each [[token|token]] arrives as its number in a [[vocabulary|vocabulary]] of {count}.",
    "모델은 글자를 직접 보지 않습니다. [[token|토큰]]은 {count}개짜리 [[vocabulary|어휘 사전]]에서의 번호로 입력됩니다.",
  ],
  "stage_text.embedding": [
    "The id picks one row of the [[embedding|embedding]] matrix. This [[vector|vector]] is the same wherever the token occurs.",
    "ID에 해당하는 행을 [[embedding|임베딩]] 행렬에서 꺼냅니다. 같은 토큰이면 어디에 나오든 같은 [[vector|벡터]]입니다.",
  ],
  "stage_text.position": [
    "A vector for the token's position is added, so that word order matters. The sum enters the first block.",
    "어순을 알 수 있도록 위치를 나타내는 벡터를 더합니다. 이 합이 첫 블록의 입력입니다.",
  ],
  "stage_text.position.generic": [
    "This vector enters the first block. The model's position information is already in it, or is applied later, inside attention.",
    "이 벡터가 첫 블록의 입력입니다. 위치 정보는 여기에 이미 들어 있거나, 나중에 어텐션 안에서 반영됩니다.",
  ],
  "stage_text.block_input": [
    "The token's [[residual|residual stream]] as it enters this block: its embedding, and everything that earlier blocks did to it.",
    "이 블록에 들어오는 [[residual|잔차 스트림]]입니다. 토큰의 임베딩에 앞선 블록들의 계산이 쌓여 있습니다.",
  ],
  "stage_text.attention_normalize": [
    "[[layer_norm|LayerNorm]] takes a copy of the stream, subtracts its mean and divides by its spread, which gives mean 0 and spread 1.",
    "[[layer_norm|층 정규화]]는 스트림을 복사해 평균을 빼고 표준편차로 나눕니다. 그 결과 평균은 0, 표준편차는 1이 됩니다.",
  ],
  "stage_text.attention_norm": [
    "Each number is then multiplied by a learned gain and shifted by a learned bias, so the spread need no longer be 1. Attention reads this.",
    "이어서 숫자마다 학습한 배율을 곱하고 편향을 더하므로 표준편차가 1에서 달라집니다. 어텐션은 이 벡터를 읽습니다.",
  ],
  "stage_text.qkv": [
    "Each [[head|head]] makes three short vectors: the query is what this token looks for, the key is what it can be found by, and the value is what it hands over.",
    "[[head|헤드]]마다 짧은 벡터 3개를 만듭니다. 쿼리는 이 토큰이 찾는 것, 키는 다른 토큰이 찾을 때 쓰는 단서, 밸류는 건네줄 내용입니다.",
  ],
  "stage_text.attention": [
    "The query is compared with each token's key, and [[softmax|softmax]] turns the scores into weights. Each thumbnail is one of the {count} [[head|heads]]: click one to compare.",
    "쿼리를 각 토큰의 키와 비교하고, 그 점수를 [[softmax|소프트맥스]]로 가중치로 바꿉니다. 작은 그림 {count}개가 각각 [[head|헤드]] 하나이니 눌러서 비교해 보세요.",
  ],
  "stage_text.cross_attention": [
    "In [[cross_attention|cross-attention]] the query comes from this output token, and the keys and values come from the encoder's finished input tokens.",
    "[[cross_attention|크로스 어텐션]]에서는 쿼리가 이 출력 토큰에서 나오고, 키와 밸류는 인코더를 거친 입력 토큰에서 나옵니다.",
  ],
  "stage_text.head_outputs": [
    "Each head adds up the tokens' values, each times its weight. The {count} results are joined end to end.",
    "헤드마다 각 토큰의 밸류에 가중치를 곱해 더합니다. 그 결과 {count}개를 나란히 이어 붙입니다.",
  ],
  "stage_text.projection": [
    "The output [[projection|projection]] mixes the heads' results into one vector: what attention has to add to this token.",
    "출력 [[projection|투영]]이 헤드들의 결과를 벡터 하나로 섞습니다. 어텐션이 이 토큰에 더할 내용입니다.",
  ],
  "stage_text.attention_sum": [
    "Attention's result is added to the [[residual|residual stream]], not put in its place. This is the only step at which other tokens' information arrives.",
    "어텐션의 결과는 [[residual|잔차 스트림]]을 덮어쓰지 않고 거기에 더해집니다. 다른 토큰의 정보는 이 단계에서만 들어옵니다.",
  ],
  "stage_text.attention_sum.generic": [
    "Attention's result is added to the [[residual|residual stream]]. This model's norms are not recorded, and its MLP reads either this sum or the block's input.",
    "어텐션의 결과를 [[residual|잔차 스트림]]에 더합니다. 이 모델의 정규화는 기록하지 않으며, MLP는 이 합 또는 블록 입력을 읽습니다.",
  ],
  "stage_text.mlp_normalize": [
    "A second [[layer_norm|LayerNorm]] brings a copy of the new stream to mean 0 and spread 1.",
    "두 번째 [[layer_norm|층 정규화]]가 새 스트림의 복사본을 평균 0, 표준편차 1로 맞춥니다.",
  ],
  "stage_text.mlp_norm": [
    "This LayerNorm has its own learned gain and bias. The [[mlp|MLP]] reads the result.",
    "이 층 정규화도 따로 학습한 배율과 편향을 적용합니다. [[mlp|MLP]]는 이 결과를 읽습니다.",
  ],
  "stage_text.mlp_expand": [
    "The [[mlp|MLP]] works on this token alone. Its first matrix widens the vector, and each new number measures the match with one learned pattern.",
    "[[mlp|MLP]]는 이 토큰만 보고 계산합니다. 첫 행렬이 벡터의 차원을 늘리며, 새 숫자는 각각 학습한 패턴 하나와 얼마나 맞는지를 나타냅니다.",
  ],
  "stage_text.mlp_activation": [
    "The [[activation|activation function]], {activation}, lets large positive numbers through and brings negative ones to about 0.",
    "[[activation|활성화 함수]]({activation})는 큰 양수는 그대로 통과시키고 음수는 0에 가깝게 만듭니다.",
  ],
  "stage_text.mlp_output": [
    "The second matrix brings the vector back to the stream's width: what the MLP has to add to this token.",
    "둘째 행렬이 벡터를 스트림과 같은 차원으로 되돌립니다. MLP가 이 토큰에 더할 내용입니다.",
  ],
  "stage_text.mlp_output.generic": [
    "The [[mlp|MLP]] works on this token alone, and this is what it has to add. Its inner steps are not recorded for this model.",
    "[[mlp|MLP]]가 이 토큰만 보고 계산해 더할 내용입니다. 이 모델에서는 MLP의 내부 단계를 기록하지 않습니다.",
  ],
  "stage_text.block_output": [
    "The MLP's result is added too. Input + attention + MLP is the block's output, which the next step of the model reads.",
    "MLP의 결과도 더합니다. 입력 + 어텐션 + MLP가 이 블록의 출력이고, 그대로 다음 단계의 입력이 됩니다.",
  ],
  "stage_text.block_output.generic": [
    "The token's vector after the rest of this block, which the next step of the model reads.",
    "이 블록의 나머지 계산을 마친 벡터입니다. 그대로 다음 단계의 입력이 됩니다.",
  ],
  "stage_text.final_norm": [
    "After the last block, the stream is [[layer_norm|normalised]] once more. The prediction is made from this one vector.",
    "마지막 블록을 지난 스트림을 한 번 더 [[layer_norm|정규화]]합니다. 예측은 이 벡터 하나로 만듭니다.",
  ],
  "stage_text.logits": [
    "[[lm_head|lm_head]] takes the [[dot_product|dot product]] of the last vector with one row for each of the {count} tokens. These scores are the [[logit|logits]]; only their differences matter.",
    "[[lm_head|lm_head]]는 토큰 {count}개의 행 각각과 마지막 벡터의 [[dot_product|내적]]을 구합니다. 이 점수가 [[logit|로짓]]이며, 로짓끼리의 차이만 의미가 있습니다.",
  ],
  "stage_text.logits.generic": [
    "The classifier gives a score, or [[logit|logit]], to each of its {count} labels.",
    "분류기가 레이블 {count}개에 각각 점수([[logit|로짓]])를 매깁니다.",
  ],
  "stage_text.softmax": [
    "The logits are divided by the [[temperature|temperature]], and [[softmax|softmax]] turns them into probabilities that add up to 1. The next token is chosen from these.",
    "로짓을 [[temperature|온도]]로 나눈 뒤 [[softmax|소프트맥스]]로 합이 1인 확률을 만듭니다. 다음 토큰은 이 확률에 따라 고릅니다.",
  ],
  "stage_text.softmax.generic": [
    "The logits are divided by the [[temperature|temperature]] and turned into probabilities.",
    "로짓을 [[temperature|온도]]로 나눈 뒤 확률로 바꿉니다.",
  ],

  "values.token": ["Token and id", "토큰과 ID"],
  "values.attention": ["This head's largest weights", "이 헤드의 가장 큰 가중치"],
  "values.top": ["The largest of {count}", "{count}개 중 상위"],
  "vector.shape": ["{length} numbers, with full colour from ±{limit}", "숫자 {length}개, ±{limit}부터 가장 진한 색"],
  "vector.scale": [
    "Numbers beyond these limits have the full colour.",
    "이 범위를 넘는 값은 가장 진한 색으로 표시합니다.",
  ],
  "vector.length": ["{length} numbers", "{length}차원"],
  "vector.mean": ["mean", "평균"],
  "vector.deviation": ["spread", "표준편차"],
  "vector.token_embedding": ["Token embedding", "토큰 임베딩"],
  "vector.position_embedding": ["Position embedding", "위치 임베딩"],
  "vector.embedding_sum": ["First block's input", "첫 블록의 입력"],
  "vector.residual_input": ["Input", "입력"],
  "vector.attention_normalized": ["Normalised", "정규화한 값"],
  "vector.attention_input": ["LayerNorm's output", "층 정규화의 출력"],
  "vector.query": ["Q", "Q"],
  "vector.key": ["K", "K"],
  "vector.value": ["V", "V"],
  "vector.head_outputs": ["All heads", "모든 헤드의 출력"],
  "vector.attention_output": ["Attention's output", "어텐션의 출력"],
  "vector.attention_sum": ["Input + attention", "입력 + 어텐션"],
  "vector.mlp_normalized": ["Normalised", "정규화한 값"],
  "vector.mlp_input": ["LayerNorm's output", "층 정규화의 출력"],
  "vector.mlp_expanded": ["Before the activation", "활성화 함수 적용 전"],
  "vector.mlp_hidden": ["After the activation", "활성화 함수 적용 후"],
  "vector.mlp_output": ["MLP's output", "MLP의 출력"],
  "vector.residual_output": ["Output", "출력"],
  "vector.final_norm": ["Last vector", "마지막 벡터"],
};
