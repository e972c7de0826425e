"""The named Gradio endpoints."""

import pytest
from gradio_client import Client
from gradio_client.exceptions import AppError
from pytest import approx

from tests.support.texts import IOI_TEXT, KOREAN_TEXT, MARY_TOKEN_ID


@pytest.fixture(scope="module")
def gradio_client(server):
    client = Client(server.url, verbose=False, analytics_enabled=False)
    yield client
    client.close()


def test_table_endpoint_returns_weights(gradio_client):
    rows = gradio_client.predict(KOREAN_TEXT, "간다", 0, 11, api_name="/table")
    assert [row["weight"] for row in rows] == approx([0.2503, 0.2278, 0.3942, 0.1277], abs=1e-4)


def test_table_endpoint_rejects_layer_out_of_range(gradio_client):
    with pytest.raises(AppError, match="layer must be between 0 and 11"):
        gradio_client.predict(KOREAN_TEXT, layer=12, api_name="/table")


def test_predictions_endpoint_returns_top_tokens(gradio_client):
    rows = gradio_client.predict(IOI_TEXT, k=1, api_name="/predictions")
    assert rows == [{"id": MARY_TOKEN_ID, "token": "␣Mary", "probability": approx(0.4460, abs=1e-4)}]
