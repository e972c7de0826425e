"""Checkpoints written by version 0.1.0. The expected values were recorded with that version."""

import pytest
from pytest import approx

import gpt2viz
from gpt2viz.training.storage import read_training_record
from tests.support.paths import STORED_DATES_DIRECTORY, STORED_TWINS_DIRECTORY


@pytest.mark.parametrize(
    ("variant", "parameter_count", "expected_weights", "expected_tokens", "expected_probabilities"),
    [
        ("tied", 7968, [0.1466, 0.3133, 0.4573, 0.0827], ["i", "den", "␣d"], [0.4228, 0.2599, 0.1443]),
        ("untied", 11568, [0.1097, 0.2338, 0.4963, 0.1602], ["␣the", ".", "␣t"], [0.3993, 0.3394, 0.1079]),
    ],
    ids=["tied", "untied"],
)
def test_stored_twin_reproduces_recorded_outputs(
    variant, parameter_count, expected_weights, expected_tokens, expected_probabilities
):
    model = gpt2viz.load(STORED_TWINS_DIRECTORY / variant, "cpu")
    trace = model.trace("The baker quietly found")
    assert model.n_parameters == parameter_count
    assert trace.ids == [52, 258, 267, 65, 75, 264, 221, 81, 85, 73, 69, 84, 280, 269, 263, 78, 68]
    assert list(trace.table(-1, layer=1, head=1).weight) == approx(expected_weights, abs=1e-4)
    predictions = trace.predictions(3)
    assert list(predictions.token) == expected_tokens
    assert list(predictions.probability) == approx(expected_probabilities, abs=1e-4)


def test_stored_training_record_has_recorded_values():
    record = read_training_record(STORED_TWINS_DIRECTORY)
    assert record["format"] == 1
    assert record["corpus"] == {
        "name": "prose.txt",
        "sha256": "d6f3ec991538ba38a95c38dce830ce7f83257bf54f4525374be9b38d2a3d77dc",
        "columns": [],
    }
    assert record["recipe"] == {
        "steps": 300,
        "batch_size": 16,
        "vocab_size": 300,
        "block_size": 48,
        "n_embd": 12,
        "n_head": 2,
        "n_layer": 2,
        "dropout": 0.1,
        "learning_rate": 0.02,
        "weight_decay": 0.1,
        "seed": 0,
    }
    assert record["best"] == approx({"tied": 1.392119, "untied": 1.066849}, abs=1e-6)
    assert len(record["curve"]) == 15
    assert record["curve"][0] == {
        "step": 20,
        "train": approx({"tied": 4.844238, "untied": 4.783303}, abs=1e-6),
        "validation": approx({"tied": 4.067465, "untied": 3.644091}, abs=1e-6),
    }


def test_stored_date_model_reproduces_recorded_outputs():
    model = gpt2viz.load(STORED_DATES_DIRECTORY, "cpu")
    trace = model.trace("4 May 2027", target="2027-", kind="cross")
    assert model.n_parameters == 89_646
    assert trace.ids == [0, 5, 3, 5, 10, 42]
    expected_weights = [0.0033, 0.0016, 0.0171, 0.0019, 0.0010, 0.0025, 0.0004, 0.0367, 0.0055, 0.9301]
    assert list(trace.table(3, layer=0, head=1, level="token").weight) == approx(expected_weights, abs=1e-4)
    predictions = trace.predictions(3)
    assert list(predictions.token) == ["0", "5", "1"]
    assert list(predictions.probability) == approx([0.994550, 0.000795, 0.000652], abs=1e-5)
