"""Run the server as the whole process."""

import gc
import os
import signal

from gpt2viz.checkpoints.loading import resolve_device
from gpt2viz.models.packed_linear import limit_kernel_cache
from gpt2viz.server.model_registry import ModelRegistry
from gpt2viz.server.scheduler import run_in_thread
from gpt2viz.server.service import ComputeService
from gpt2viz.server.settings import ServerSettings
lazy from gpt2viz.ui.blocks import start_server


def run_server(settings: ServerSettings) -> None:
    """Serve until interrupted."""
    _configure_environment()
    # A container's first process ignores SIGTERM unless it has a handler.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    limit_kernel_cache()
    gc.disable()  # objects created at startup live until exit, and scanning them takes seconds
    try:
        registry = ModelRegistry(settings, resolve_device(settings.device))
        initial_load = run_in_thread(registry.load_initial_models)
        launch = start_server  # resolves the lazy import of Gradio while the models load
        initial_load.result()
        service = ComputeService(settings, registry)
        app = launch(service)
        gc.freeze()
    finally:
        gc.enable()
    if settings.is_public:
        service.submit_request("", "", lambda _context: registry.start_loading_built_in_models())
    app.serve_until_interrupted()


def _configure_environment() -> None:
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    # In its Spaces mode, Gradio's page sends requests to Google Fonts and the Hub's API.
    if os.environ.get("SYSTEM") == "spaces":
        del os.environ["SYSTEM"]
