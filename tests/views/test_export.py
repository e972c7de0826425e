"""The standalone HTML export, and the precomputed data in it."""

import base64
import gzip
import json
import re

import numpy as np
import pytest

from gpt2viz import InputError
from gpt2viz.cli import main
from tests.support.texts import KOREAN_TEXT, generate_text


def read_export_data(html):
    """Return the export's JSON data and the bytes of its matrices."""
    packed_data = re.search(r'id="data">(.*?)</script>', html, re.DOTALL)[1]
    json_bytes, matrix_bytes = (gzip.decompress(base64.b64decode(part)) for part in packed_data.split("."))
    return json.loads(json_bytes), matrix_bytes


def decode_matrices(stack, matrix_bytes):
    """Return each matrix of a `MatrixStack` by name."""
    shape = 3, *stack["shape"]
    planes = np.frombuffer(matrix_bytes, np.uint8, np.prod(shape), stack["offset"]).reshape(shape)
    codes = np.tensordot([2**16, 2**8, 1], planes, 1)
    maxima = np.frombuffer(base64.b64decode(stack["maxima"]["base64"]), np.float32)
    values = np.where(codes == 2**24 - 1, np.nan, codes / (2**24 - 2) * maxima)
    return dict(zip(stack["names"], np.moveaxis(values, -1, 0), strict=True))


@pytest.mark.parametrize("seed", range(3))
def test_exported_weights_equal_attention_within_float32_resolution(tiny_model, seed):
    generator = np.random.default_rng(seed)
    trace = tiny_model.trace(generator.integers(0, 50_000, generator.integers(1, 30)).tolist())
    data, matrix_bytes = read_export_data(trace.html())
    matrices = decode_matrices(
        data["attention_types"]["decoder"]["levels"]["token"]["matrices"], matrix_bytes
    )
    is_future = np.triu(np.ones(trace.attention.shape[2:], bool), 1)
    for layer, head in np.ndindex(trace.attention.shape[:2]):
        expected = np.where(is_future, np.nan, trace.attention[layer, head].numpy())
        np.testing.assert_allclose(matrices[f"{layer}.{head}"], expected, rtol=0, atol=2**-24)


def test_export_rejects_size_over_limit_and_reports_layer_count_that_fits(gpt2_model, tmp_path):
    trace = gpt2_model.trace(generate_text(24))
    with pytest.raises(InputError, match=r"the limit is 50 MB\. Export at most (\d+)") as exception_info:
        trace.save(tmp_path / "full.html")
    layer_count = exception_info.value.details["layers"]
    trace.save(tmp_path / "partial.html", layers=range(layer_count))
    _, matrix_bytes = read_export_data((tmp_path / "partial.html").read_text("utf-8"))
    float32_bytes_per_layer = len(matrix_bytes) / 3 * 4 / layer_count
    assert float32_bytes_per_layer * layer_count <= 50e6 < float32_bytes_per_layer * (layer_count + 1)
    assert [path.name for path in tmp_path.iterdir()] == ["partial.html"]


def test_export_embeds_view_state_and_omits_model_path(tiny_model_directory, tmp_path):
    output_path = tmp_path / "export.html"
    options = ["--model", str(tiny_model_directory), "--ablate", "1.2", "--layers", "1"]
    main(["export", KOREAN_TEXT, "-o", str(output_path), *options])
    html = output_path.read_text("utf-8")
    embedded_data, _ = read_export_data(html)
    assert embedded_data["layers"] == [1]
    assert embedded_data["state"]["layer"] == 1
    assert embedded_data["state"]["ablate"] == [[1, 2]]
    assert str(tiny_model_directory.parents[1]) not in html + json.dumps(embedded_data)


@pytest.mark.parametrize("level", ["word", "token"])
def test_compact_export_of_24_tokens_is_under_300_kilobytes(gpt2_model, level):
    html = gpt2_model.trace(KOREAN_TEXT).html(compact=True, level=level)
    assert len(html.encode()) < 300_000
    assert list(read_export_data(html)[0]["attention_types"]["decoder"]["levels"]) == [level]
