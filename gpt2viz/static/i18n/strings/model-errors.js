// The errors of loading and running a user's model, keyed like those in errors.js.
export default {
  "error.unknown_model": [
    "{model} is not a Hugging Face name (owner/name), a directory or a checkpoint file.",
    "{model}: Hugging Face 이름(소유자/이름)도, 디렉터리나 체크포인트 파일도 아닙니다.",
  ],
  "error.gated_repository": [
    "{model} needs its owner's permission. The Hub says: {cause}",
    "{model} 모델은 소유자의 허가가 필요합니다. Hub의 설명: {cause}",
  ],
  "error.missing_repository": [
    "{model} was not found. The Hub says: {cause}",
    "{model} 모델을 찾지 못했습니다. Hub의 설명: {cause}",
  ],
  "error.missing_file": ["{model} has no {file}.", "{model}에 {file} 파일이 없습니다."],
  "error.lfs_pointer": [
    "{file} is a Git LFS pointer, not the weights. Run git lfs pull.",
    "{file} 파일은 가중치가 아니라 Git LFS 포인터입니다. git lfs pull을 실행하세요.",
  ],
  "error.peft_adapter": [
    "{model} is a PEFT adapter for {base_model}. Merge it into that model first.",
    "{model}: {base_model}의 PEFT 어댑터입니다. 먼저 원래 모델에 병합하세요.",
  ],
  "error.remote_code": [
    "{model} needs its own Python code, which is never run.",
    "{model} 모델은 자체 파이썬 코드가 필요한데, 외부 코드는 실행하지 않습니다.",
  ],
  "error.unknown_model_type": [
    "{model} has the model type {model_type}, which transformers does not know.",
    "{model}의 모델 종류({model_type})는 transformers에 없습니다.",
  ],
  "error.not_text_model": ["{model} does not take text.", "{model} 모델은 글을 입력으로 받지 않습니다."],
  "error.unknown_layout": [
    "{file} is not a GPT-2 in a known layout. Start gpt2viz with --model and --config.",
    "{file} 파일은 알려진 GPT-2 형식이 아닙니다. --model과 --config를 붙여 gpt2viz를 실행하세요.",
  ],
  "error.missing_option": [
    "The file does not give {option}. Start gpt2viz with --model and {flag}.",
    "파일에 {option} 값이 없습니다. --model과 {flag} 옵션을 붙여 gpt2viz를 실행하세요.",
  ],
  "error.missing_tokenizer": [
    "{model} has no tokenizer. Start gpt2viz with --model and --tokenizer.",
    "{model}에 토크나이저가 없습니다. --model과 --tokenizer를 붙여 gpt2viz를 실행하세요.",
  ],
  "error.missing_tensors": ["{model} lacks these tensors: {tensors}", "{model}에 다음 텐서가 없습니다: {tensors}"],
  "error.tokenizer_too_large": [
    "The tokenizer has {count} tokens, but the embedding has only {limit} rows.",
    "토크나이저의 토큰은 {count}개인데 임베딩은 {limit}행뿐입니다.",
  ],
  "error.model_too_large": [
    "{model} needs {required} GB of memory, and this machine has {available} GB.",
    "{model} 모델에는 메모리 {required} GB가 필요한데 이 컴퓨터에는 {available} GB뿐입니다.",
  ],
  "error.model_memory": [
    "{model} needs {required} GB of memory, and this server has {available} GB free.",
    "{model} 모델에는 메모리 {required} GB가 필요한데 이 서버에는 {available} GB만 남아 있습니다.",
  ],
  "error.run_memory": [
    "This text in {model} needs {required} GB of memory, and this server has {available} GB free. Shorten it.",
    "{model} 모델로 이 문장을 계산하려면 메모리 {required} GB가 필요한데 이 서버에는 {available} GB만 남아 있습니다. 문장을 줄여 주세요.",
  ],
  "error.no_attention": [
    "No (token, token) softmax attention was found in {model}.",
    "{model}에서 (토큰, 토큰) 소프트맥스 어텐션을 찾지 못했습니다.",
  ],
  "error.uneven_heads": [
    "Every layer needs the same number of heads, but they have {counts}.",
    "층마다 헤드 수가 같아야 하는데 서로 다릅니다: {counts}",
  ],
  "error.forward_failed": [
    "The model failed on {count} tokens: {cause}",
    "모델이 {count}토큰 입력에서 실패했습니다: {cause}",
  ],
  "error.structure_changed": [
    "The model's layers have changed. Load it again.",
    "모델의 층 구성이 바뀌었습니다. 다시 불러오세요.",
  ],
  "error.stale_trace": [
    "The model's weights have changed. Edit the text to run it again.",
    "모델의 가중치가 바뀌었습니다. 글을 고치면 다시 계산합니다.",
  ],
  "error.nan_weight": ["The tensor {tensor} contains NaN or infinity.", "{tensor} 텐서에 NaN이나 무한대가 있습니다."],
  "error.nan_attention": [
    "NaN first appears in the attention of layer {layer}.",
    "{layer}층의 어텐션에서 처음 NaN이 나타납니다.",
  ],
  "error.nan_output": [
    "NaN first appears after the attention of layer {layer}.",
    "{layer}층의 어텐션 뒤에서 처음 NaN이 나타납니다.",
  ],
  "error.inexact_decomposition": [
    "This view ({feature}) does not add up to the model's own output, so it is withheld.",
    "이 화면({feature})의 합이 모델의 실제 출력과 맞지 않아 표시하지 않습니다.",
  ],
  "error.no_output": ["{model} has no output head.", "{model} 모델에는 출력층이 없습니다."],
  "error.no_token_output": ["{model} does not predict tokens.", "{model} 모델은 토큰을 예측하지 않습니다."],
  "error.no_position_output": [
    "{model} has one output for the whole text, not one for each token.",
    "{model} 모델은 토큰별이 아니라 글 전체에 대해 하나의 출력만 냅니다.",
  ],
};
