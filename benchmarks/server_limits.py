"""The largest legal requests: how long they delay another visitor, and how much memory they take."""

import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from benchmarks.measurement import TextGenerator, print_table, time_call
from benchmarks.server import INITIAL_PAYLOADS, request_view, sample_memory
from tests.support.server import ServerProcess
from tests.support.texts import MULTILINGUAL_BERT_ID

LLAMA_ID = "HuggingFaceTB/SmolLM2-135M"
T5_ID = "google-t5/t5-small"
TOUR_MODELS = [
    "openai-community/gpt2",
    "untrained",
    MULTILINGUAL_BERT_ID,
    "FacebookAI/xlm-roberta-base",
    "FacebookAI/roberta-base",
    T5_ID,
    LLAMA_ID,
]
TOUR_LIMIT_GB = 4
TYPING_INTERVAL_SECONDS = 0.1
EMOJI_WORD = "😀" * 512  # 1,024 tokens


def list_large_requests(text_generator: TextGenerator) -> dict[str, tuple[str, dict[str, object]]]:
    """Return each request's route and body, by label."""

    def create_view(text: str, *payloads: str, **fields: object) -> tuple[str, dict[str, object]]:
        return "view", {"text": text, "payloads": payloads or INITIAL_PAYLOADS, **fields}

    long_text = text_generator.generate_text(1000)
    llama_text = text_generator.generate_text(950)
    emoji_words = [[emoji * 340, 0] for emoji in "😀😁😂"]
    return {
        "GPT-2, 1,000 tokens": create_view(long_text),
        "the same, by rollout": create_view(long_text, measure="rollout", layer=11),
        "the same, by value norm": create_view(long_text, measure="value-norm", layer=None, head=None),
        "the same, every row": create_view(long_text, level="token", zoom=0, layer=None, head=None),
        "the same, head scores": create_view(long_text, "scores", "effects", "key_weights"),
        "the same, Model tab": create_view(long_text, "model_flow", "model_tokens", "model_output"),
        "a word of 512 emoji": create_view(EMOJI_WORD),
        "the same, with details": create_view(EMOJI_WORD, "key_weights", "worksheet", "lens", "vectors"),
        "the same, Model tab too": create_view(EMOJI_WORD, "model_flow", "model_tokens", "model_output"),
        "SmolLM2, 950 tokens": create_view(llama_text, model=LLAMA_ID),
        "the same, a word added": create_view(f"{llama_text} and", model=LLAMA_ID),
        "BERT, 400 tokens": create_view(text_generator.generate_text(400), model=MULTILINGUAL_BERT_ID),
        "T5, 300 tokens": create_view(text_generator.generate_text(300), model=T5_ID),
        "export, 150 tokens": ("export", {"text": text_generator.generate_text(150)}),
        "Compare, three runs of emoji": ("compare", {"words": emoji_words}),
    }


def benchmark_large_requests(text_generator: TextGenerator) -> None:
    rows = []
    arguments = "--hosted", "--device", "cpu", "--model", "gpt2", LLAMA_ID, MULTILINGUAL_BERT_ID, T5_ID
    numbers = count()
    with (
        ServerProcess(*arguments) as server,
        sample_memory(server) as memory_samples,
        ThreadPoolExecutor(1) as executor,
    ):
        request_view(server, "Warm up")
        for label, (route, body) in list_large_requests(text_generator).items():
            start_gb = memory_samples[-1]
            memory_samples[:] = [start_gb]
            start_time = time.perf_counter()
            future = executor.submit(server.post, route, "large", **body)
            waits: list[float] = []
            while not waits or not future.done():
                time.sleep(TYPING_INTERVAL_SECONDS)
                waits.append(time_call(request_view, server, f"{next(numbers)} cats sat down"))
            duration_ms = (time.perf_counter() - start_time) * 1000
            assert "error" not in future.result().json(), future.result().text
            rows.append([label, duration_ms, max(waits), f"{max(memory_samples) - start_gb:.2f}"])
    headers = ["request", "its time, ms", "the typist's longest wait, ms", "peak GB added"]
    print_table("One large request while another visitor types", headers, rows)


def benchmark_model_tour(text_generator: TextGenerator) -> None:
    rows = []
    for limit_gb in (TOUR_LIMIT_GB, None):
        environment = {"GPT2VIZ_MEMORY_GB": str(limit_gb or "")}
        with (
            ServerProcess("--device", "cpu", env=environment) as server,
            sample_memory(server) as memory_samples,
        ):
            for model_id in TOUR_MODELS:
                for token_count in (16, 256):
                    request_view(server, text_generator.generate_text(token_count), model=model_id)
            rows.append([limit_gb or "none", f"{max(memory_samples):.2f}", f"{memory_samples[-1]:.2f}"])
    title = f"A private server's resident GB in a tour of {len(TOUR_MODELS)} models"
    print_table(title, ["GPT2VIZ_MEMORY_GB", "peak", "at the end"], rows)
