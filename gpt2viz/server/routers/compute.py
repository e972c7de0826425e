"""Routes whose handlers run on the compute thread."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Hashable, Mapping
from concurrent.futures import Future
from functools import partial
from typing import Annotated, get_type_hints

from fastapi import APIRouter, Header, Response

from gpt2viz.server.request_context import Handler
from gpt2viz.server.responses import create_json_response
from gpt2viz.server.routers import attention, causes, compare, lessons, many_sentences, tying
from gpt2viz.server.service import ComputeService
from gpt2viz.server.shared_responses import SharedResponses, is_built_in_request
from gpt2viz.views.serialization import to_json

MAX_HEADER_LENGTH = 64

HANDLERS: Mapping[str, Handler] = {
    name: handler
    for module in (attention, causes, many_sentences, tying, compare, lessons)
    for name, handler in module.HANDLERS.items()
}


def create_compute_router(service: ComputeService) -> APIRouter:
    router = APIRouter()
    shared_responses = SharedResponses()
    for name, handler in HANDLERS.items():
        router.add_api_route(
            f"/{name}", _create_endpoint(service, shared_responses, handler), methods=["POST"]
        )
    return router


def _create_endpoint(
    service: ComputeService, shared_responses: SharedResponses, handler: Handler
) -> Callable[..., Awaitable[Response]]:
    request_type = get_type_hints(handler)["request"]

    async def compute_response(
        request: request_type,  # type: ignore[valid-type]
        # `deploy/nginx.conf` routes by this header, so its name is fixed.
        client_id: Annotated[str, Header(alias="x-visitor", max_length=MAX_HEADER_LENGTH)] = "",
        channel: Annotated[str, Header(alias="x-channel", max_length=MAX_HEADER_LENGTH)] = "",
    ) -> Response:
        body: object = request
        batch_arguments = (body, body.view_id) if isinstance(body, attention.ViewRequest) else ()

        def submit_job(channel_key: Hashable) -> Future[bytes]:
            return service.submit_request(
                client_id,
                channel_key,
                lambda context: to_json(handler(context, body)).encode(),
                *batch_arguments,
            )

        if service.shares_responses and is_built_in_request(body, service.registry):
            # Other visitors wait for this job too, so its channel is one that nothing supersedes.
            key = handler, hashlib.sha256(ascii(body).encode()).digest()
            future = shared_responses.get_response(key, partial(submit_job, key))
        else:
            future = submit_job((handler, channel))
        return create_json_response(await asyncio.wrap_future(future))

    return compute_response
