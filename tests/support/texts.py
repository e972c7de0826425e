"""Model ids, prompts with known results, and a synthetic text generator."""

import random

GPT2_ID = "openai-community/gpt2"
MULTILINGUAL_BERT_ID = "google-bert/bert-base-multilingual-cased"

KOREAN_TEXT = "나는 오늘 SSAFY에 간다"
ANIMAL_TEXT = "The animal didn't cross the street because it was too tired"
GREETING_TEXT = "Hello, my name is"
# The indirect object identification (IOI) prompt, and GPT-2's token ids for " Mary" and " John".
IOI_TEXT = "When Mary and John went to the store, John gave a drink to"
MARY_TOKEN_ID = 5335
JOHN_TOKEN_ID = 1757

# A sentence consists of one "|"-separated alternative from each string.
_SENTENCE_TEMPLATES = {
    "english": [
        "The baker|A tired pilot|My neighbour|Every student|Her youngest brother|That old dog|The committee",
        "quietly|never|at last|often|still|suddenly",
        "painted|found|carried|forgot|measured|repaired|borrowed",
        "a wooden ladder|the morning train|three green apples|our only map|the broken radio",
        "near the harbour.|before dawn.|in 1987.|without a word.|after the storm.|for the festival.",
    ],
    "korean": [
        "할머니는|우리 동생이|그 기자는|옆집 아이가|선생님께서|젊은 농부가",
        "어제|조용히|드디어|아침마다|갑자기",
        "시장에서|강가에서|학교 앞에서|부엌에서|기차 안에서",
        "낡은 지도를|사과 세 개를|파란 우산을|긴 편지를|작은 라디오를",
        "찾았다.|샀습니다.|고쳤어요.|잃어버렸다.|보여 주었다.",
    ],
}


def generate_text(sentence_count, language="english", seed=0):
    random_generator = random.Random(seed)
    phrases = []
    for _ in range(sentence_count):
        for alternatives in _SENTENCE_TEMPLATES[language]:
            phrases.append(random_generator.choice(alternatives.split("|")))
    return " ".join(phrases)


def generate_text_of_length(tokenizer, token_count, language="english", seed=0):
    """Return a text that `tokenizer`, a `tokenizers.Tokenizer`, encodes as exactly `token_count` tokens."""
    for attempt in range(1000):
        full_text = generate_text(token_count // 6 + 2, language, f"{seed} {attempt}")
        _, end_offset = tokenizer.encode(full_text, add_special_tokens=False).offsets[token_count - 1]
        text = full_text[:end_offset]
        actual_token_count = len(tokenizer.encode(text, add_special_tokens=False).ids)
        if actual_token_count == token_count and not text.endswith(" "):
            return text
    raise ValueError(f"Cannot generate a text with token_count={token_count} and language={language!r}.")


def generate_corpus(language):
    """Return a 150-line training corpus."""
    return "\n".join(generate_text(3, language, seed) for seed in range(150))
