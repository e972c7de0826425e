"""CUDA results must match CPU results. This module is collected only if CUDA is available."""

import base64

import numpy as np
import pytest
from torch.testing import assert_close

import gpt2viz
from gpt2viz.cli import main
from gpt2viz.training.storage import read_training_record
from gpt2viz.views.payloads.registry import PAYLOAD_BUILDERS
from tests.support.random_checkpoints import save_random_bert, save_random_llama, save_random_t5
from tests.support.references import assert_matches_reference, assert_traces_close, load_reference_gpt2
from tests.support.server import ServerProcess
from tests.support.texts import (
    ANIMAL_TEXT,
    IOI_TEXT,
    KOREAN_TEXT,
    generate_corpus,
    generate_text,
    generate_text_of_length,
)

ALL_PAYLOADS = list(PAYLOAD_BUILDERS)
# The payloads that every model family supports.
COMMON_PAYLOADS = "text", "frame", "matrix", "thumbnails", "scores", "key_weights", "predictions", "csv"
CHECKPOINT_WRITERS = {
    "custom/bert": save_random_bert,
    "custom/llama": save_random_llama,
    "custom/t5": save_random_t5,
}
LESSON_ROUTES = "weighted_sum", "many_heads", "positions", "position_vectors", "block", "influence"
REQUESTS = [
    ("view", {"payloads": ALL_PAYLOADS}),
    ("view", {"payloads": ALL_PAYLOADS, "text": f"{IOI_TEXT} her", "ablate": [[1, 2]], "tying": "untied"}),
    (
        "view",
        {"payloads": ALL_PAYLOADS, "text": generate_text(12), "level": "token", "sample": True, "top_p": 0.9},
    ),
    *(("view", {"payloads": COMMON_PAYLOADS, "measure": measure}) for measure in ("value-norm", "rollout")),
    *(
        ("view", {"payloads": COMMON_PAYLOADS, "model": model_name, "text": "It is [MASK] here."})
        for model_name in CHECKPOINT_WRITERS
    ),
    ("view", {"payloads": COMMON_PAYLOADS, "model": "dates", "text": "4 January 2027"}),
    *(
        ("compare", {"model": model_name, "words": [[IOI_TEXT, 3], [ANIMAL_TEXT, 1]]})
        for model_name in ("custom/tiny", *CHECKPOINT_WRITERS)
    ),
    ("untrained", {"scale": 0.5}),
    ("compare-models", {"other": "korean-tied"}),
    ("ablation", {"token": " Mary"}),
    *(("pretrained", {"lm_head": lm_head, "tuning": ANIMAL_TEXT}) for lm_head in ("copy", "fresh", "tuned")),
    ("twins", {"pair": "korean", "text": KOREAN_TEXT}),
    *((route, {"ablated_heads": [1]}) for route in LESSON_ROUTES),
    *(("positions", {"position_encoding": encoding}) for encoding in ("sinusoidal", "learned")),
]


@pytest.fixture(scope="module")
def servers(tiny_model_directory, tmp_path_factory):
    """A CUDA server and a CPU server with the same models."""
    models = [tiny_model_directory, "untrained", "dates", "korean-tied", "korean-untied"]
    for model_name, save_checkpoint in CHECKPOINT_WRITERS.items():
        directory = tmp_path_factory.mktemp("models") / model_name
        save_checkpoint(directory)
        models.append(directory)
    with (
        ServerProcess("--train", "--model", *models, "--device", "cuda") as cuda_server,
        ServerProcess("--train", "--model", *models, "--device", "cpu") as cpu_server,
    ):
        yield cuda_server, cpu_server
        assert "Traceback" not in cuda_server.read_log()


def decode_array(payload):
    return np.frombuffer(base64.b64decode(payload["base64"]), payload["dtype"]).astype(float)


def assert_payloads_close(actual, expected, path="payload"):
    """Compare two JSON values recursively. `path` identifies the current value in failure messages."""
    if isinstance(expected, dict) and "base64" in expected:
        tolerance = 1 if expected["dtype"] == "u1" else 1e-3
        np.testing.assert_allclose(
            decode_array(actual), decode_array(expected), rtol=1e-3, atol=tolerance, err_msg=path
        )
    elif isinstance(expected, dict | list):
        assert len(actual) == len(expected), path
        keys = expected.keys() if isinstance(expected, dict) else range(len(expected))
        for key in keys:
            if key != "csv":  # The CSV payload repeats the matrix as rounded text.
                assert_payloads_close(actual[key], expected[key], f"{path}.{key}")
    elif isinstance(expected, float):
        assert actual == pytest.approx(expected, rel=1e-3, abs=1e-3), path
    else:
        assert actual == expected, path


def assert_numeric_columns_close(actual, expected):
    assert_close(
        actual.select_dtypes("number").to_numpy(),
        expected.select_dtypes("number").to_numpy(),
        atol=1e-3,
        rtol=0,
    )


@pytest.mark.parametrize(("route", "body_overrides"), REQUESTS)
def test_cuda_server_responses_match_cpu(servers, route, body_overrides):
    cuda_server, cpu_server = servers
    body = {"text": IOI_TEXT} | body_overrides
    actual = cuda_server.post(route, **body)
    expected = cpu_server.post(route, **body)
    assert actual.status_code == 200, cuda_server.read_log()
    assert "error" not in expected.json()
    assert_payloads_close(actual.json(), expected.json())


@pytest.mark.parametrize("token_count", [1, 24, 300])
def test_model_defaults_to_cuda_and_matches_transformers(tiny_model_directory, gpt2_tokenizer, token_count):
    model = gpt2viz.load(tiny_model_directory)
    assert model.network.lm_head.weight.is_cuda
    reference_model = load_reference_gpt2(tiny_model_directory)
    text = generate_text_of_length(gpt2_tokenizer, token_count)
    trace = model.trace(text)
    assert_matches_reference(trace, reference_model)
    assert_matches_reference(model.trace(f"{text} and more", reuse=trace), reference_model)


def test_cuda_api_results_match_cpu(tiny_model, tiny_model_directory):
    actual = gpt2viz.load(tiny_model_directory, "cuda").trace(IOI_TEXT)
    expected = tiny_model.trace(IOI_TEXT)
    assert_traces_close(actual.generate(5, temperature=1), expected.generate(5, temperature=1))
    assert_numeric_columns_close(actual.heads(" Mary"), expected.heads(" Mary"))
    assert_numeric_columns_close(actual.lens(), expected.lens())
    assert_numeric_columns_close(actual.worksheet(-1, 1, 2).table(), expected.worksheet(-1, 1, 2).table())
    np.testing.assert_allclose(actual.heatmap(1, 2).data[0].z, expected.heatmap(1, 2).data[0].z, atol=1e-4)
    assert len(actual.html()) == pytest.approx(len(expected.html()), rel=0.01)


@pytest.mark.parametrize("family", ["gpt2", "llama"])
def test_cuda_experiments_match_cpu(tiny_model_directory, tmp_path, family):
    directory = tiny_model_directory
    if family == "llama":
        directory = tmp_path / "llama"
        save_random_llama(directory)
    sentences = [f"{word} bank {ending}" for word in ("A", "The", "One", "My") for ending in ("is", "of it")]

    def run_experiments(device):
        model = gpt2viz.load(directory, device)
        trace = model.trace(IOI_TEXT)
        corrupted_text = IOI_TEXT.replace("John gave", "Mary gave")
        return [
            trace.compute_flow(threshold=0),
            trace.lens(token=5),
            *(trace.measure_ablations(5, mode=mode) for mode in ("zero", "mean")),
            model.patch_activations(IOI_TEXT, corrupted_text, 5, component="head"),
            model.patch_activations(IOI_TEXT, corrupted_text, 5, component="residual"),
            model.score_heads(sentences).fillna(0),
            model.compare_senses("bank", sentences[::2], sentences[1::2]).layers,
            model.trace(f"{IOI_TEXT} her", reuse=trace).predictions(),
        ]

    for actual, expected in zip(run_experiments("cuda"), run_experiments("cpu"), strict=True):
        assert_numeric_columns_close(actual, expected)


def test_cuda_training_reduces_loss_and_checkpoints_load_on_cpu(tmp_path):
    corpus_path = tmp_path / "corpus.txt"
    corpus_path.write_text(generate_corpus("korean"), "utf-8")
    output_directory = tmp_path / "output"
    main(["train", str(corpus_path), "-o", str(output_directory), "--device", "cuda"])
    record = read_training_record(output_directory)
    for variant in ("tied", "untied"):
        assert record["best"][variant] < record["curve"][0]["validation"][variant] - 1
        trace = gpt2viz.load(output_directory / variant, "cpu").trace(KOREAN_TEXT)
        assert_matches_reference(trace, load_reference_gpt2(output_directory / variant))
