"""`create_app` and `launch_app`: the live page on the caller's models."""

import os
import sys
from collections.abc import Mapping
from typing import Any, get_args
from urllib.parse import urlencode

from gradio.utils import ipython_check
from torch import nn

from gpt2viz.analysis.axis import Level
from gpt2viz.api.model import Model, load
from gpt2viz.checkpoints.loading import resolve_device
from gpt2viz.errors import InputError
from gpt2viz.server.model_registry import ModelRegistry
from gpt2viz.server.service import ComputeService
from gpt2viz.server.settings import ServerSettings
from gpt2viz.tokenization.normalization import validate_text
from gpt2viz.tracing.runner import ModelRunner
from gpt2viz.ui.blocks import App, start_server
from gpt2viz.validation import validate_choice, validate_integer
from gpt2viz.views.fields.attention import Tab

ModelSource = Model | nn.Module | str | os.PathLike[str]
Models = ModelSource | Mapping[str, ModelSource] | None


def create_app(
    models: Models = None,
    *,
    tokenizer: Any = None,
    auth: str | None = None,
    hosted: bool = True,
    train: bool = False,
    **initial_view: Any,
) -> App:
    """Return the page as a `gr.Blocks`. Call its `launch()`, or its `mount(fastapi_app, path)`.

    Args:
        models: A `Model`, a module, a name for `load`, or a dict of these. By default the presets.
        tokenizer: As in `load`, for each module in `models`.
        auth: "USER:PASSWORD" to require a login. By default the variable GPT2VIZ_AUTH.
        hosted: Whether others can connect. If false, visitors may load any model, so only loopback is served.
        train: Allow training in the page. Requires `hosted=False`.
        initial_view: What the page opens on: `text`, `layer`, `head`, `level`, `query` and `tab`.
    """
    if train and hosted:
        raise InputError(
            "train=True lets any visitor use this machine for minutes, so it needs hosted=False."
        )
    host = os.environ.get("GRADIO_SERVER_NAME", "127.0.0.1")
    settings = ServerSettings(host=host, hosted=hosted, auth=_resolve_auth(auth), train=train)
    return App(*_create_service(settings, models, tokenizer, initial_view))


def launch_app(
    models: Models = None,
    *,
    tokenizer: Any = None,
    auth: str | None = None,
    host: str = "127.0.0.1",
    port: int | None = None,
    share: bool = False,
    **initial_view: Any,
) -> App:
    """Serve the page on `models`, with their current weights at every keystroke. Two open side by side.

    A script blocks until Ctrl+C. A notebook or a prompt continues at once, and a notebook displays the page.
    The result has `local_url` and `close()`. `host`, `port` and `share` are as for the `gpt2viz` command, and
    the other arguments as in `create_app`.
    """
    settings = ServerSettings(host=host, port=port, share=share, auth=_resolve_auth(auth))
    app = start_server(*_create_service(settings, models, tokenizer, initial_view))
    if ipython_check() or hasattr(sys, "ps1") or sys.flags.interactive:
        print(f"Serving {app.local_url} until close() is called.")
    else:
        app.serve_until_interrupted()
    return app


def _resolve_auth(auth: str | None) -> str | None:
    if not isinstance(auth, str | None):
        raise InputError(f'auth must be a string "USER:PASSWORD", got {type(auth).__name__}.')
    return auth if auth is not None else os.environ.get("GPT2VIZ_AUTH") or None


def _create_service(
    settings: ServerSettings, models: Models, tokenizer: Any, initial_view: dict[str, Any]
) -> tuple[ComputeService, str]:
    """Return the service with its models loaded, and the link fragment that the page opens on."""
    link_fields = _format_link_fields(initial_view)
    runners = _resolve_runners(models, tokenizer)
    if len(runners) == 2:
        link_fields = {"tab": "compare", "compare": "models"} | link_fields
    device = next(iter(runners.values())).adapter.device if runners else resolve_device(None)
    registry = ModelRegistry(settings, device, runners)
    registry.load_initial_models()
    return ComputeService(settings, registry), urlencode(link_fields)


def _format_link_fields(initial_view: dict[str, Any]) -> dict[str, object]:
    link_fields: dict[str, object] = {}
    for name, value in initial_view.items():
        validate_choice("keyword", name, ("text", "layer", "head", "level", "query", "tab"))
        if name == "text":
            link_fields[name] = validate_text(value)
        elif name in ("level", "tab"):
            link_fields[name] = validate_choice(name, value, get_args(Level if name == "level" else Tab))
        elif value is not None:
            link_fields[name] = validate_integer(name, value, minimum=0)
        elif name != "query":
            link_fields[name] = "mean"
    return link_fields


def _resolve_runners(models: Models, tokenizer: Any) -> dict[str, ModelRunner]:
    if models is None:
        return {}
    if not isinstance(models, Mapping):
        runner = _resolve_runner(models, tokenizer)
        return {runner.name: runner}
    if not models:
        raise InputError("models must not be empty.")
    return {name: _resolve_runner(source, tokenizer) for name, source in models.items()}


def _resolve_runner(source: ModelSource, tokenizer: Any) -> ModelRunner:
    if isinstance(source, Model):
        return source._runner
    if isinstance(source, nn.Module):
        return load(source, tokenizer=tokenizer)._runner
    if isinstance(source, str | os.PathLike):
        return load(source)._runner
    raise InputError(
        f"models must be a Model, an nn.Module, a name, or a dict of these, got {type(source).__name__}."
    )
