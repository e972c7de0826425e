"""The payload of the Compare tab's three-sentence view."""

from collections.abc import Sequence
from typing import TypedDict

from gpt2viz.experiments.word_senses import WordVectors, YieldControl, compute_similarity
from gpt2viz.plotting.axes import FigureSpec
from gpt2viz.plotting.charts import create_line_chart
from gpt2viz.tracing.runner import ModelRunner

MAX_MASKED_WORDS = 8


class ComparePayload(TypedDict):
    chart: FigureSpec
    final_cosines: dict[str, float]  # by series
    words: list[str]
    masked_words: list[list[str]]  # for each of the pair: the following words, which a decoder cannot use
    has_first_word: bool  # a decoder's first position is an outlier


def build_compare_payload(
    runner: ModelRunner, words: Sequence[WordVectors], yield_control: YieldControl
) -> ComparePayload:
    """`words` is the pair to compare, optionally followed by a baseline with the first word's sense."""
    first_word, *other_words = words
    similarities = {
        name: compute_similarity(runner, first_word, other_word, yield_control)
        for name, other_word in zip(("pair", "same"), other_words, strict=False)
    }
    series = {name: similarity.standardized.tolist() for name, similarity in similarities.items()}
    series |= {f"{name}.raw": similarity.raw.tolist() for name, similarity in similarities.items()}
    is_causal = runner.adapter.architecture == "decoder"
    return {
        "chart": create_line_chart(range(len(series["pair"])), series),
        "final_cosines": {name: cosines[-1] for name, cosines in series.items()},
        "words": [word.axis.labels[word.position] for word in words],
        "masked_words": [
            word.axis.labels[word.position + 1 :][:MAX_MASKED_WORDS] if is_causal else []
            for word in words[:2]
        ],
        "has_first_word": is_causal and any(word.position == 0 for word in words),
    }
