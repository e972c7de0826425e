"""Assemble the routers, middleware and error handlers as options for a FastAPI application."""

from typing import Any

from fastapi import APIRouter
from starlette.middleware import Middleware

from gpt2viz.server.authentication import AuthenticationSessionMiddleware, create_login_router
from gpt2viz.server.middleware import AccessControlMiddleware
from gpt2viz.server.responses import EXCEPTION_HANDLERS
from gpt2viz.server.routers.compute import create_compute_router
from gpt2viz.server.routers.page import create_page_router
from gpt2viz.server.routers.training import create_training_router
from gpt2viz.server.service import ComputeService
from gpt2viz.server.settings import API_PREFIX, MAX_BODY_BYTES
from gpt2viz.server.training_manager import TrainingManager, register_saved_runs


def create_application_options(service: ComputeService, is_reloading: bool = False) -> dict[str, Any]:
    """Return keyword arguments for `FastAPI`, which Gradio accepts as `app_kwargs`.

    `is_reloading` opens the route on which `gradio app.py` announces a reload.
    """
    settings = service.settings
    router = APIRouter()
    router.include_router(create_compute_router(service), prefix=API_PREFIX)
    router.include_router(create_page_router(service), prefix=API_PREFIX)
    router.add_api_route("/health", _get_health, methods=["GET", "HEAD"])
    middleware = [Middleware(AccessControlMiddleware, settings=settings, is_reloading=is_reloading)]
    if settings.offers_saved_runs:  # a page that stayed open during a restart may request them at once
        register_saved_runs(service.registry)
    if settings.train:
        router.include_router(create_training_router(TrainingManager(service.registry)), prefix=API_PREFIX)
    if settings.auth:
        router.include_router(create_login_router(settings.auth))
        middleware.insert(0, Middleware(AuthenticationSessionMiddleware, credentials=settings.auth))
    return {
        "routes": router.routes,
        "middleware": middleware,
        "exception_handlers": EXCEPTION_HANDLERS,
        "max_body_size": MAX_BODY_BYTES,
    }


async def _get_health() -> dict[str, str]:
    """The server listens only after its initial models are loaded, so any response means that it is ready."""
    return {"status": "ok"}
