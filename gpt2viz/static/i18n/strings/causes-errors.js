// The errors of causal maps, by `InputError` code.
export default {
  "field.clean": ["The original text", "원래 문장"],
  "field.corrupted": ["The changed text", "바꾼 문장"],
  "error.needs_decoder": [
    "These maps measure the next token, so they need a decoder such as GPT-2.",
    "이 지도는 다음 토큰 예측을 측정하므로 GPT-2 같은 디코더가 필요합니다.",
  ],
  "error.same_token": [
    "Both boxes give the same token, so their difference is always 0. Change one, or clear the second.",
    "두 칸이 같은 토큰이라 차이가 늘 0입니다. 하나를 바꾸거나 둘째 칸을 비워 주세요.",
  ],
  "error.no_typed_token": [
    "This model’s tokenizer makes no token of that. Type a word.",
    "이 모델의 토크나이저로는 토큰이 나오지 않습니다. 단어를 입력해 주세요.",
  ],
  "error.same_texts": [
    "The two texts are the same. Change a word in the second, so that the next token should change.",
    "두 문장이 같습니다. 다음 토큰이 달라지도록 둘째 문장의 단어 하나를 바꿔 주세요.",
  ],
  "error.unequal_lengths": [
    "Patching pairs tokens by position, but the texts have {clean_count} and {corrupted_count} tokens. From position {position}, the original has {clean_tokens} where the changed text has {corrupted_tokens}. Choose words with the same number of tokens.",
    "패칭은 같은 위치의 토큰끼리 짝을 짓는데, 두 문장이 각각 {clean_count}토큰, {corrupted_count}토큰입니다. {position}번 위치부터 원래 문장은 {clean_tokens}, 바꾼 문장은 {corrupted_tokens}입니다. 토큰 수가 같은 단어를 골라 주세요.",
  ],
  "error.no_difference": [
    "The change hardly affects this prediction ({clean} before, {corrupted} after), so there is no difference to trace. It must be at least {limit}: change another word, or measure another token.",
    "문장을 바꿔도 이 예측이 거의 같아서(전 {clean}, 후 {corrupted}) 추적할 차이가 없습니다. 차이가 {limit} 이상이어야 합니다. 다른 단어를 바꾸거나 다른 토큰으로 측정해 보세요.",
  ],
  "error.sweep_too_large": [
    "This map needs {count} token-passes (one token through the whole model), and the server’s limit is {limit}. Shorten the text, or use Python, which has no limit.",
    "이 지도에는 토큰 패스(토큰 하나가 모델 전체를 지나는 계산)가 {count}번 필요한데, 서버의 한도는 {limit}번입니다. 문장을 줄이거나 한도가 없는 Python에서 실행해 주세요.",
  ],
};
