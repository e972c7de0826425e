"""The pretrained models that are bundled with the package."""

import json
import subprocess
import sys

import pytest

import gpt2viz
from gpt2viz.checkpoints.presets import WEIGHTS_DIRECTORY
from gpt2viz.experiments import weight_tying
from tests.support.references import assert_twins_load_in_transformers
from tests.support.texts import ANIMAL_TEXT


@pytest.mark.parametrize(
    ("language", "text"),
    [("korean", "오늘 날씨가 너무 좋아요."), ("english", ANIMAL_TEXT)],
    ids=["korean", "english"],
)
def test_bundled_twins_are_valid_and_trained(language, text):
    assert_twins_load_in_transformers(WEIGHTS_DIRECTORY / language)
    record = json.loads((WEIGHTS_DIRECTORY / language / "training.json").read_text("utf-8"))
    assert record["recipe"]["block_size"] >= 128
    assert len(record["corpus"]["sha256"]) == 64
    for variant in ("tied", "untied"):
        trace = gpt2viz.load(f"{language}-{variant}", "cpu").trace(text)
        loss = weight_tying.evaluate_text(trace._run).losses.mean()
        assert loss < 7  # A uniform distribution over 4,000 tokens has a loss of 8.3.


def test_bundled_weights_are_under_30_megabytes():
    assert 20e6 < sum(path.stat().st_size for path in WEIGHTS_DIRECTORY.rglob("*.*")) < 30e6


@pytest.mark.parametrize("text", ["2027년 1월 4일", "4 January 2027"], ids=["korean", "english"])
def test_date_model_cross_attention_aligns_year_digit(text):
    trace = gpt2viz.load("dates", "cpu").trace(text)
    assert "".join(trace.tokens[1:]) == "2027-01-04"
    # The query at position 3 predicts the last digit of the year.
    key_index = trace.table(3, level="token").weight.idxmax()
    assert trace.key_tokens[key_index] == "7"


@pytest.mark.slow
def test_gpt2_and_bundled_presets_do_not_import_transformers():
    script = (
        "import sys, gpt2viz\n"
        "for name in ('gpt2', 'korean-tied', 'dates'): gpt2viz.load(name, 'cpu').trace('1 2').predictions()\n"
        "print([name for name in sys.modules if name.partition('.')[0] == 'transformers'])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
