"""Routes that start, stop and report training from the page. They exist only with `--train`."""

import asyncio

from fastapi import APIRouter, Request, Response

from gpt2viz.server.responses import create_json_response
from gpt2viz.server.settings import MAX_CORPUS_BYTES
from gpt2viz.server.training_manager import TrainingManager

MAX_FILENAME_LENGTH = 100


def create_training_router(manager: TrainingManager) -> APIRouter:
    router = APIRouter(prefix="/train")

    @router.post("/start", max_body_size=MAX_CORPUS_BYTES)
    async def start_training(request: Request, name: str = "text") -> Response:
        await asyncio.to_thread(manager.start_training, await request.body(), name[-MAX_FILENAME_LENGTH:])
        return create_json_response(manager.get_status())

    @router.post("/stop")
    async def stop_training() -> Response:
        manager.stop_training()
        return create_json_response(manager.get_status())

    @router.post("/status")
    async def get_training_status() -> Response:
        return create_json_response(manager.get_status())

    return router
