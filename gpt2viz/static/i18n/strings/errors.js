// Keyed by the `code` of Python's InputError, or of a RequestError that the client creates.
export default {
  "error.other": ["{message}", "처리할 수 없습니다: {message}"],
  "field.text": ["The text", "글"],
  "field.target": ["The target text", "목표 문장"],
  "field.tuning": ["The fine-tuning text", "미세 조정용 글"],
  "error.empty_field": ["{field} is empty.", "{field} 칸이 비어 있습니다."],
  "error.integer_range": [
    "{name} must be a whole number from {min} to {max}, not {value}.",
    "{name} 값은 {min}부터 {max}까지의 정수여야 합니다(입력: {value}).",
  ],
  "error.number_range": [
    "{name} must be a number from {min} to {max}, not {value}.",
    "{name} 값은 {min}부터 {max}까지의 수여야 합니다(입력: {value}).",
  ],
  "error.invalid_value": ["{name} cannot be {value}.", "{name} 값으로 쓸 수 없습니다: {value}"],
  "error.load_failed": ["Cannot load {model}: {cause}", "{model} 모델을 불러오지 못했습니다: {cause}"],
  "error.empty": ["Type a sentence to see its attention.", "문장을 입력하면 어텐션이 나타납니다."],
  "error.too_many_characters": [
    "{field} has {count} characters; the limit is {limit}.",
    "{field}이 {count}자입니다. {limit}자까지 입력할 수 있습니다.",
  ],
  "error.too_many_tokens": [
    "{field} has {count} tokens; this model reads at most {limit}.",
    "{field}이 {count}토큰입니다. 이 모델은 {limit}토큰까지만 읽습니다.",
  ],
  "error.too_long_here": [
    "{field} has {count} tokens; this tab takes at most {limit}.",
    "{field}이 {count}토큰입니다. 이 탭은 {limit}토큰까지만 다룹니다.",
  ],
  "error.too_many_words": [
    "The text has {count} words; this lesson takes at most {limit}.",
    "단어가 {count}개입니다. 이 강의는 {limit}개까지만 다룹니다.",
  ],
  "error.one_word": ["Type at least two words.", "단어를 두 개 이상 입력하세요."],
  "error.one_token": ["{field} needs at least two tokens.", "{field}에 토큰이 두 개 이상 있어야 합니다."],
  "error.only_first": [
    "The text has one token, so nothing is left without the first.",
    "토큰이 하나뿐이라 첫 토큰을 빼면 남는 것이 없습니다.",
  ],
  "error.no_layer": [
    "There is no layer {value}: this model's layers are 0 to {last}.",
    "{value}층은 없습니다. 이 모델의 층은 0부터 {last}까지입니다.",
  ],
  "error.no_head": [
    "There is no head {value}: this model's heads are 0 to {last}.",
    "{value}번 헤드는 없습니다. 이 모델의 헤드는 0부터 {last}까지입니다.",
  ],
  "error.no_token": [
    "There is no token {value}: this model's token ids are 0 to {last}.",
    "{value}번 토큰은 없습니다. 이 모델의 토큰 ID는 0부터 {last}까지입니다.",
  ],
  "error.no_position": [
    "There is no position {value}: the text's positions are 0 to {last}.",
    "{value}번 위치는 없습니다. 이 글의 위치는 0부터 {last}까지입니다.",
  ],
  "error.no_start_token": ["This model has no start token.", "이 모델에는 시작 토큰이 없습니다."],
  "error.unsupported_feature": [
    "This model does not support that. GPT-2 does; choose it in the menu.",
    "이 모델은 지원하지 않는 기능입니다. 위 메뉴에서 GPT-2를 골라 주세요.",
  ],
  "error.unsupported_setting": [
    "The setting “{name}” does not work with this model or kind of attention.",
    "‘{name}’ 설정은 이 모델이나 어텐션 종류에서 쓸 수 없습니다.",
  ],
  "error.broken_character": [
    "{field} has a broken character at position {position}.",
    "{field}의 {position}번째 위치에 깨진 글자가 있습니다.",
  ],
  "error.unknown_character": [
    "{field} has the character “{character}”, which is not in this model's vocabulary.",
    "{field}에 이 모델의 어휘 사전에 없는 글자(‘{character}’)가 있습니다.",
  ],
  "error.rollout_ablated": [
    "Rollout cannot show heads that are switched off. Undo one of the two.",
    "꺼진 헤드가 있으면 롤아웃을 계산할 수 없습니다. 둘 중 하나를 되돌리세요.",
  ],
  "error.not_offered": ["This server does not offer the model {model}.", "이 서버에는 {model} 모델이 없습니다."],
  "error.download": ["Cannot download {model}: {cause}", "{model} 모델을 내려받지 못했습니다: {cause}"],
  "error.export_layers": [
    "The export would hold {count} MB of weights; the limit is {limit} MB.",
    "내보낼 가중치가 {count} MB입니다. {limit} MB까지만 내보낼 수 있습니다.",
  ],
  "error.export_size": [
    "The export would hold {count} MB of weights, and even one layer is past the limit of {limit} MB. Shorten the text.",
    "내보낼 가중치가 {count} MB이고, 한 층만 담아도 {limit} MB를 넘습니다. 글을 줄여 주세요.",
  ],
  "error.corpus_small": [
    "The text is too small to train on: {count} characters, where {limit} are needed.",
    "학습하기에는 글이 너무 짧습니다. {count}자인데 {limit}자 이상이 필요합니다.",
  ],
  "error.corpus_encoding": [
    "The file is not UTF-8 text (see line {line}). Save it as UTF-8 and try again.",
    "UTF-8 텍스트 파일이 아닙니다({line}번째 줄). UTF-8로 저장한 뒤 다시 해 보세요.",
  ],
  "error.corpus_syntax": [
    "Line {line} of the file has an unclosed quote, or a cell of more than {limit} characters.",
    "파일의 {line}번째 줄에 닫히지 않은 따옴표나 {limit}자가 넘는 칸이 있습니다.",
  ],
  "error.corpus_cell_count": [
    "Line {line} of the file has {count} cells, but the header has {limit}.",
    "파일의 {line}번째 줄은 칸이 {count}개인데 머리글은 {limit}개입니다.",
  ],
  "error.corpus_ambiguous_row": [
    "Line {line} of the file ({value}) may be a header or a total. Delete it, or move it between two data rows.",
    "파일의 {line}번째 줄({value})이 머리글이나 합계일 수 있습니다. 지우거나 데이터 행 사이로 옮겨 주세요.",
  ],
  "error.corpus_no_text": [
    "The table has no column of text. Its columns are {columns}.",
    "표에 글이 담긴 열이 없습니다. 열: {columns}",
  ],
  "error.corpus_few_values": [
    "The column {column} has too few different values to train on.",
    "{column} 열은 서로 다른 값이 너무 적어 학습할 수 없습니다.",
  ],
  "error.cannot_write": ["The result cannot be saved: {cause}", "결과를 저장할 수 없습니다: {cause}"],
  "error.disk_full": [
    "The disk is full: {required} MB are needed, and {free} MB are free.",
    "디스크 공간이 부족합니다. {required} MB가 필요한데 {free} MB만 남았습니다.",
  ],
  "error.corpus_large": [
    "The page takes at most {limit} MB; use gpt2viz train for more.",
    "페이지에서는 {limit} MB까지 올릴 수 있습니다. 더 큰 파일은 gpt2viz train 명령을 쓰세요.",
  ],
  "error.training_running": ["A training run is already under way.", "이미 학습이 진행 중입니다."],
  "error.training_off": [
    "Training and fine-tuning are off on this server. To get them, run gpt2viz --train on your own machine.",
    "이 서버에서는 학습과 미세 조정이 꺼져 있습니다. 내 컴퓨터에서 gpt2viz --train으로 실행하면 쓸 수 있습니다.",
  ],
  "error.loading": ["Loading {model}…{progress}", "{model} 불러오는 중…{progress}"],
  "error.busy": ["The server is busy. Trying again…", "서버에 요청이 많습니다. 다시 시도하는 중…"],
  "error.superseded": ["Trying again…", "다시 시도하는 중…"],
  "error.offline": ["The server cannot be reached. Trying again…", "서버에 연결할 수 없습니다. 다시 시도하는 중…"],
  "error.reload": [
    "This tab could not be loaded. Reload the page.",
    "이 탭을 불러오지 못했습니다. 페이지를 새로 고치세요.",
  ],
  "error.login": [
    "You are logged out. Reload the page to log in.",
    "로그아웃되었습니다. 페이지를 새로 고쳐 로그인하세요.",
  ],
  "error.too_large": ["The request is too large for the server.", "요청이 너무 커서 서버가 받지 않았습니다."],
  "error.server": [
    "The server failed on this request; its log has the cause.",
    "서버에서 오류가 났습니다. 원인은 서버 로그에 있습니다.",
  ],
};
