"""Latency of the sense test."""

from functools import partial

import torch

import gpt2viz
from benchmarks.baselines import run_eager_forward
from benchmarks.measurement import TextGenerator, format_ratio, print_table, time_call
from gpt2viz.experiments.word_senses import analyze_senses

WORD = "bank"
# The number of texts for each sense, and of tokens on each side of the word.
CASES = [(6, 8), (20, 8), (20, 60), (100, 8)]


def run_texts_in_transformers(texts: list[str]) -> None:
    for text in texts:
        run_eager_forward(text, class_name="AutoModel")  # without lm_head, which the test does not need


def benchmark_senses(text_generator: TextGenerator) -> None:
    model = gpt2viz.load(device="cpu")
    run_texts_in_transformers([WORD])
    model.compare_senses(WORD, [f"a {WORD}"], [f"the {WORD}"])
    rows = []
    for text_count, token_count in CASES:
        generate_text = partial(text_generator.generate_text, token_count)
        texts = [f"{generate_text()} {WORD} {generate_text()} {index}" for index in range(2 * text_count)]
        baseline_ms = time_call(run_texts_in_transformers, texts)
        total_ms = time_call(model.compare_senses, WORD, texts[:text_count], texts[text_count:])
        vectors = list(torch.randn(len(texts), 13, 768))
        test_ms = time_call(analyze_senses, model._runner, WORD, vectors, text_count)
        label = f"2 x {text_count} texts of about {2 * token_count + 2} tokens"
        rows.append([label, baseline_ms, total_ms, test_ms, format_ratio(baseline_ms, total_ms)])
    headers = ["", "transformers, a pass a text", "compare_senses", "its permutation test", "speedup"]
    print_table("The sense test on GPT-2, with the word in the middle (ms)", headers, rows)
