"""JSON and HTML responses, and the mapping from exceptions to them."""

import html
from string import Template
from typing import Any

from fastapi import Request, Response
from fastapi.exception_handlers import http_exception_handler
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException

from gpt2viz.errors import InputError
from gpt2viz.server.model_registry import ModelLoadingError
from gpt2viz.server.scheduler import JobSupersededError, QueueFullError
from gpt2viz.server.settings import API_PREFIX
from gpt2viz.views.assets import compute_asset_version, read_asset
from gpt2viz.views.serialization import to_json


def create_json_response(payload: object, status_code: int = 200) -> Response:
    """A `payload` of bytes is already JSON."""
    body = payload if isinstance(payload, bytes) else to_json(payload)
    return Response(body, status_code, {"Cache-Control": "no-store"}, "application/json")


def create_page_response(request: Request, template_name: str, status_code: int = 200) -> Response:
    """Render a page outside Gradio. Its URLs start at the root path, which a reverse proxy may prefix."""
    root_path = html.escape(request.scope.get("root_path", "").rstrip("/"))
    page = Template(read_asset(template_name)).substitute(
        root=root_path, static=f"{root_path}{API_PREFIX}/static/{compute_asset_version()}"
    )
    return HTMLResponse(page, status_code, {"Cache-Control": "no-store"})


def is_page_navigation(request: Request) -> bool:
    return request.method == "GET" and "text/html" in request.headers.get("accept", "")


def create_not_found_page(request: Request) -> Response:
    return create_page_response(request, "entries/not_found.html", 404)


async def _handle_input_error(request: Request, error: InputError) -> Response:
    """Invalid input is routine while a user types, so its status is 200 and browsers log nothing."""
    return create_json_response({"error": {"code": error.code, "message": str(error), **error.details}})


async def _handle_superseded_job(request: Request, error: JobSupersededError) -> Response:
    return create_json_response({"error": {"code": "superseded"}})


async def _handle_model_loading(request: Request, error: ModelLoadingError) -> Response:
    return create_json_response({"loading": error.progress}, 202)


async def _handle_full_queue(request: Request, error: QueueFullError) -> Response:
    response = create_json_response({"error": {"code": "busy"}}, 503)
    response.headers["Retry-After"] = "1"
    return response


async def _handle_validation_error(request: Request, error: RequestValidationError) -> Response:
    first_error = error.errors()[0]
    name = ".".join(map(str, first_error["loc"][1:]))
    details = {
        "message": f"{name}: {first_error['msg']}",
        "name": name,
        "value": str(first_error.get("input"))[:80],
    }
    return create_json_response({"error": {"code": "invalid_value", **details}}, 400)


async def _handle_unknown_route(request: Request, error: HTTPException) -> Response:
    if is_page_navigation(request):
        return create_not_found_page(request)
    return await http_exception_handler(request, error)


EXCEPTION_HANDLERS: dict[type[Exception] | int, Any] = {
    InputError: _handle_input_error,
    JobSupersededError: _handle_superseded_job,
    ModelLoadingError: _handle_model_loading,
    QueueFullError: _handle_full_queue,
    RequestValidationError: _handle_validation_error,
    404: _handle_unknown_route,
    405: _handle_unknown_route,
}
