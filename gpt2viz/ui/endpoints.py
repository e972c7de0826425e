"""The named endpoints for `gradio_client`: /table and /predictions."""

import asyncio
from collections.abc import Callable
from typing import Any

import gradio as gr
from pydantic import TypeAdapter, ValidationError

from gpt2viz.analysis.predictions import get_top_predictions
from gpt2viz.analysis.weight_table import create_weight_table
from gpt2viz.errors import InputError
from gpt2viz.server.model_registry import ModelLoadingError
from gpt2viz.server.scheduler import QueueFullError
from gpt2viz.server.service import ComputeService
from gpt2viz.views.context import ViewContext
from gpt2viz.views.state import ViewState

MAX_PREDICTIONS = 100
CONCURRENCY_LIMIT = 8
LOADING_POLL_SECONDS = 0.1

_state_adapter = TypeAdapter(ViewState)


def add_client_endpoints(service: ComputeService) -> None:
    """Call inside `gr.Blocks`. The parameter names and the API names are public."""

    async def get_table(
        text: str,
        query: str | int = -1,
        layer: int | None = None,
        head: int | None = None,
        level: str = "word",
        model: str = "",
    ) -> list[dict[str, Any]]:
        """Return one word's or token's attention weight on each key: position, token, weight, note."""

        def build_rows(view: ViewContext) -> list[Any]:
            return create_weight_table(view.matrix, query, view.state.layer, view.state.head).to_dict(
                "records"
            )

        return await _compute_rows(
            service, build_rows, text=text, model=model, layer=layer, head=head, level=level
        )

    async def get_predictions(
        text: str, k: int = 10, temperature: float = 1.0, tying: str | None = None, model: str = ""
    ) -> list[dict[str, Any]]:
        """Return the most probable next tokens: id, token, probability."""

        def build_rows(view: ViewContext) -> list[Any]:
            predictions = get_top_predictions(view.run, k, temperature=view.state.temperature)
            return [prediction._asdict() for prediction in predictions]

        if not isinstance(k, int) or not 1 <= k <= MAX_PREDICTIONS:
            raise _create_client_error(f"k must be an integer between 1 and {MAX_PREDICTIONS}, got {k!r}.")
        return await _compute_rows(
            service, build_rows, text=text, model=model, temperature=temperature, tying=tying
        )

    gr.api(get_table, api_name="table", concurrency_limit=CONCURRENCY_LIMIT)
    gr.api(get_predictions, api_name="predictions", concurrency_limit=CONCURRENCY_LIMIT)


async def _compute_rows(
    service: ComputeService, build_rows: Callable[[ViewContext], list[Any]], **state_fields: object
) -> list[dict[str, Any]]:
    try:
        state = _state_adapter.validate_python(state_fields)  # Gradio does not validate the arguments
        while True:
            future = service.submit_request(
                "", "api", lambda context: build_rows(context.create_view_context(state)), state
            )
            try:
                return await asyncio.wrap_future(future)
            except ModelLoadingError:
                await asyncio.sleep(LOADING_POLL_SECONDS)
    except ValidationError as error:
        first_error = error.errors()[0]
        message = f"{first_error['loc'][0]}: {first_error['msg']}."
    except InputError as error:
        message = str(error)
    except QueueFullError:
        message = "The server is busy. Try again in a moment."
    raise _create_client_error(message)


def _create_client_error(message: str) -> gr.Error:
    """The message may quote the client's text, which must not be logged."""
    return gr.Error(message, print_exception=False)
