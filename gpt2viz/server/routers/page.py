"""Routes that the page needs before it computes anything: the server's configuration and the static files."""

import gzip
from functools import cache
from pathlib import PurePosixPath
from typing import Annotated, TypedDict

from fastapi import APIRouter, Body, Header, HTTPException, Response

from gpt2viz.experiments.lesson_texts import LESSON_TEXTS, LessonTexts
from gpt2viz.server.model_registry import ModelListing
from gpt2viz.server.responses import create_json_response
from gpt2viz.server.service import ComputeService
from gpt2viz.server.settings import MAX_CORPUS_BYTES
from gpt2viz.server.training_manager import register_saved_runs
from gpt2viz.tokenization.normalization import MAX_CHARACTERS
from gpt2viz.views.assets import PLOTLY_ASSET, list_assets, read_asset
from gpt2viz.views.schema import ViewSchema, get_view_schema

GZIP_LEVEL = 6
_MEDIA_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}


class ServerConfigPayload(TypedDict):
    models: list[ModelListing]
    default_model: str
    twin_pairs: list[str]
    is_training_enabled: bool
    can_add_models: bool
    max_characters: int
    max_corpus_bytes: int
    lesson_texts: LessonTexts
    view_schema: ViewSchema


def create_page_router(service: ComputeService) -> APIRouter:
    router = APIRouter()

    @router.get("/server")
    def get_server_config() -> Response:
        settings, registry = service.settings, service.registry
        if settings.offers_saved_runs:
            register_saved_runs(registry)
        config: ServerConfigPayload = {
            "models": registry.list_models(),
            "default_model": registry.default_model,
            "twin_pairs": list(registry.twin_pairs),
            "is_training_enabled": settings.train,
            "can_add_models": not settings.is_public,
            "max_characters": MAX_CHARACTERS,
            "max_corpus_bytes": MAX_CORPUS_BYTES,
            "lesson_texts": LESSON_TEXTS,
            "view_schema": get_view_schema(),
        }
        return create_json_response(config)

    if not service.settings.is_public:

        @router.post("/models")
        def add_model(source: Annotated[str, Body(embed=True, min_length=1, max_length=1000)]) -> Response:
            return create_json_response({"name": service.registry.add_model(source.strip())})

    @router.get("/static/{version}/{name:path}")
    def get_asset(name: str, accept_encoding: Annotated[str, Header()] = "") -> Response:
        if name != PLOTLY_ASSET and name not in list_assets():
            raise HTTPException(404)
        headers = {"Cache-Control": "max-age=31536000, immutable", "Vary": "Accept-Encoding"}
        media_type = _MEDIA_TYPES.get(PurePosixPath(name).suffix)
        if "gzip" not in accept_encoding:
            return Response(read_asset(name), 200, headers, media_type)
        return Response(_compress_asset(name), 200, headers | {"Content-Encoding": "gzip"}, media_type)

    return router


@cache
def _compress_asset(name: str) -> bytes:
    """Gradio's middleware would compress plotly.js again for every client."""
    return gzip.compress(read_asset(name).encode(), GZIP_LEVEL)
