// The Causes tab, and the sweep's progress bar in the head ranking.
export default {
  "causes.mode": ["Experiment", "실험"],
  "causes.mode.ablation": ["What if it were off?", "꺼 보면 어떻게 될까?"],
  "causes.mode.patching": ["Where is the difference carried?", "차이는 어디로 전달될까?"],
  "causes.mode.sentences": ["Many sentences", "여러 문장으로 보기"],
  "causes.lead.ablation": [
    "Looking is not the same as mattering. Each cell switches off one [[head|head]] or [[mlp|MLP]] and runs the model again.",
    "본다고 다 중요한 것은 아닙니다. 칸마다 [[head|헤드]]나 [[mlp|MLP]] 하나를 끄고 모델을 다시 실행합니다.",
  ],
  "causes.lead.patching": [
    "One word changes the answer. Each cell [[patching|patches]] one piece of the original run into the changed run.",
    "단어 하나가 답을 바꿉니다. 칸마다 원래 문장의 계산 한 조각을 바꾼 문장의 계산에 [[patching|패칭]]합니다.",
  ],
  "term_definition.patching": [
    "Activation patching runs the changed text, but replaces one intermediate vector with the one from the original text. If the original answer comes back, that vector carries the difference.",
    "활성값 패칭은 바꾼 문장을 실행하면서 중간 벡터 하나만 원래 문장의 것으로 갈아 끼웁니다. 원래 답이 돌아오면 그 벡터가 차이를 전달하는 것입니다.",
  ],
  "term_definition.log_probability": [
    "The natural logarithm of the probability. A change of −0.69 halves the probability, and +0.69 doubles it.",
    "확률의 자연로그입니다. −0.69만큼 변하면 확률이 절반, +0.69만큼 변하면 두 배가 됩니다.",
  ],
  "causes.example.names": ["Mary and John", "Mary와 John"],
  "causes.example.fact": ["Eiffel Tower", "에펠탑"],
  "causes.own_text": ["Use my text", "내 문장 가져오기"],
  "causes.text": ["Text", "문장"],
  "causes.clean": ["Original", "원래 문장"],
  "causes.corrupted": ["Changed", "바꾼 문장"],
  "causes.token": ["Next token", "다음 토큰"],
  "causes.token_placeholder": ["likeliest", "1위 예측"],
  "causes.versus": ["against", "비교 대상"],
  "causes.versus_placeholder": ["none", "없음"],
  "causes.type_token": ["or type", "직접 입력"],
  "causes.bos": ["start token", "시작 토큰"],
  "causes.bos_column": ["(start)", "(시작)"],
  "causes.with_bos": ["With the start token.", "시작 토큰을 붙였습니다."],
  "causes.suggestions": ["Likely next", "유력한 후보"],
  "causes.first_token": [
    "‘{text}’ is {count} tokens for this model, so its first, ‘{token}’, is measured.",
    "‘{text}’: 이 모델에서는 {count}토큰이라 첫 토큰(‘{token}’)을 잽니다.",
  ],
  "causes.space_missing": [
    "‘{token}’ has no space before it, which makes it another token than the next word.",
    "‘{token}’ 앞에 공백이 없어서, 다음 단어로 올 때와는 다른 토큰입니다.",
  ],
  "causes.use_token": ["Use {token}", "{token} 쓰기"],
  "causes.use_gpt2": ["Switch to GPT-2", "GPT-2로 바꾸기"],

  "causes.replacement": ["Replace the output with", "출력을 바꿀 값"],
  "causes.replacement.zero": ["set to zero", "0으로"],
  "causes.replacement.mean": ["set to its mean", "평균으로"],
  "causes.component": ["What is patched", "패칭할 대상"],
  "causes.component.head": ["heads", "헤드"],
  "causes.component.residual": ["residual stream", "잔차 스트림"],
  "causes.component.attention": ["attention", "어텐션"],
  "causes.component.mlp": ["MLP", "MLP"],
  "causes.save": ["Save as", "저장"],
  "causes.progress_label": ["Cells measured", "측정한 칸"],
  "causes.progress": ["{done} of {count}", "{count}칸 중 {done}칸"],
  "causes.stop": ["Stop", "멈추기"],
  "causes.resume": ["Resume", "이어서 하기"],

  "causes.metric.difference": ["logit({token}) − logit({versus})", "logit({token}) − logit({versus})"],
  "causes.metric.log_probability": ["log P({token})", "log P({token})"],
  "causes.title.zero": [
    "Change in {metric} when one output is set to zero",
    "출력 하나를 0으로 바꿀 때 {metric}의 변화",
  ],
  "causes.title.mean": [
    "Change in {metric} when one output is set to its mean over the text",
    "출력 하나를 문장 전체의 평균으로 바꿀 때 {metric}의 변화",
  ],
  "causes.title.head": [
    "Share of {metric} restored by one [[head|head]]’s output",
    "[[head|헤드]] 하나의 출력으로 되찾는 {metric}의 비율",
  ],
  "causes.title.residual": [
    "Share of {metric} restored by the [[residual|residual stream]] entering a layer, at one token",
    "한 토큰에서 층에 들어가는 [[residual|잔차 스트림]]으로 되찾는 {metric}의 비율",
  ],
  "causes.title.attention": [
    "Share of {metric} restored by a layer’s [[attention|attention]] output, at one token",
    "한 토큰에서 한 층의 [[attention|어텐션]] 출력으로 되찾는 {metric}의 비율",
  ],
  "causes.title.mlp": [
    "Share of {metric} restored by a layer’s [[mlp|MLP]] output, at one token",
    "한 토큰에서 한 층의 [[mlp|MLP]] 출력으로 되찾는 {metric}의 비율",
  ],
  "causes.cells": ["The map’s cells; rows are layers", "지도의 칸. 행은 층입니다"],
  "causes.unmeasured": ["not measured yet", "아직 재지 않음"],
  "causes.click_hint": ["Rows are layers. Click a cell to open it.", "행은 층입니다. 칸을 누르면 열립니다."],
  "causes.open_head": ["click to see where it looks", "누르면 어디를 보는지 보여 줍니다"],
  "causes.open_block": ["click to open its block", "누르면 그 블록을 엽니다"],
  "causes.negative.ablation": ["was helping", "돕고 있었음"],
  "causes.positive.ablation": ["was hindering", "막고 있었음"],
  "causes.negative.patching": ["pushes away", "더 멀어짐"],
  "causes.positive.patching": ["restores", "되찾음"],

  "causes.found": ["What it found", "결과"],
  "causes.found.incomplete": [
    "The finding appears once every cell is measured.",
    "모든 칸을 재고 나면 결과가 나옵니다.",
  ],
  "causes.found.supports": [
    "‘{token}’ loses the most without head {name} ({value}).",
    "‘{token}’ 예측은 헤드 {name} 없이 가장 약해집니다({value}).",
  ],
  "causes.found.opposes": [
    "It gains the most without {name} ({value}), so that head works against it.",
    "{name} 헤드를 끄면 가장 강해지니({value}), 이 헤드는 그 예측을 막고 있습니다.",
  ],
  "causes.found.no_head": [
    "No single head changes this prediction by as much as 0.01.",
    "헤드 하나만 꺼서는 이 예측이 0.01만큼도 달라지지 않습니다.",
  ],
  "causes.found.mlp": [
    "Of the MLPs, {name} changes it most ({value}).",
    "MLP 중에는 {name}의 영향이 가장 큽니다({value}).",
  ],
  "causes.site": ["Layer {layer} at ‘{token}’ (position {position})", "{layer}층의 ‘{token}’({position}번 위치)"],
  "causes.found.restores": [
    "{name} carries the most: alone, it restores {share} of the difference.",
    "차이를 가장 많이 전달하는 곳은 {name}입니다. 여기만 패칭해도 차이의 {share}를 되찾습니다.",
  ],
  "causes.found.widens": [
    "{name} pushes hardest the other way, by {share}.",
    "반대로 가장 세게 미는 곳은 {name}입니다({share}).",
  ],
  "causes.found.no_cell": [
    "No single cell restores as much as 1% of the difference.",
    "칸 하나만으로는 차이의 1%도 되찾지 못합니다.",
  ],
  "causes.found.starts": [
    "At layer 0, ‘{token}’ (position {position}) carries the most of the difference, {share}.",
    "0층에서는 {position}번 위치의 ‘{token}’ 토큰이 차이를 가장 많이 담고 있습니다({share}).",
  ],
  "causes.found.moves": [
    "From layer {layer} on, ‘{token}’ (position {position}) does, starting at {share}: attention has moved it there.",
    "{layer}층부터는 {position}번 위치의 ‘{token}’ 토큰이 가장 많이 담습니다({share}). 어텐션이 그리로 옮긴 것입니다.",
  ],
  "causes.found.stays": [
    "In every layer, ‘{token}’ (position {position}) carries the most of the difference, starting at {share}.",
    "모든 층에서 {position}번 위치의 ‘{token}’ 토큰이 차이를 가장 많이 담고 있습니다(0층에서 {share}).",
  ],
  "causes.all_on": ["All on", "끄기 전"],
  "causes.column.difference": ["[[logit|logit]] gap", "[[logit|로짓]] 차이"],
  "causes.column.log_probability": ["[[log_probability|log P]]", "[[log_probability|log P]]"],
  "causes.strongest_heads": ["Strongest heads", "영향이 큰 헤드"],
  "causes.strongest_cells": ["Strongest cells", "영향이 큰 칸"],
  "causes.note.ablation": [
    "One part is off at a time, at every position, on this text only. Later heads can make up for a missing one, so a value near 0 does not prove that a head is idle. The colours span the heads’ values.",
    "이 문장에서만, 한 번에 하나씩 모든 위치에서 끕니다. 뒤쪽 헤드가 빈자리를 메울 수 있으므로, 0에 가깝다고 하는 일이 없는 것은 아닙니다. 색의 범위는 헤드 값에 맞춥니다.",
  ],
  "causes.note.patching": [
    "0 leaves the changed text’s prediction, and 1 brings back the original’s. Cells are patched one at a time, so they need not add up to 1.",
    "0이면 바꾼 문장의 예측 그대로이고, 1이면 원래 문장의 예측을 다 되찾은 것입니다. 한 번에 한 칸씩 패칭하므로 합이 1이 되지는 않습니다.",
  ],
};
