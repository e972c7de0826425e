"""Access control for every route, including Gradio's."""

import json
import re
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gpt2viz.server.authentication import get_session_user
from gpt2viz.server.responses import create_not_found_page, create_page_response, is_page_navigation
from gpt2viz.server.settings import API_PREFIX, ServerSettings, is_loopback

# Every other route is closed: uploads, /file= and /proxy=, monitoring, run history and deep links.
_ANONYMOUS_ROUTE_PATTERN = re.compile(
    r"/(login|health|theme\.css|favicon\.ico|manifest\.json|robots\.txt|(assets|static|svelte)/.+"
    rf"|gradio_api/(startup-events|app_id))|{API_PREFIX}/static/.+"
)
_PAGE_ROUTE_PATTERN = re.compile(rf"/|{API_PREFIX}/.+")
_RELOAD_ROUTE = "/gradio_api/dev/reload"
_CLIENT_ROUTE_PATTERN = re.compile(
    r"/config/?|/gradio_api/(info/?|queue/(join|data)|call/.+|heartbeat/[\w-]+|cancel|reset/?)"
)


class RequestRejectedError(Exception):
    def __init__(self, response: Response) -> None:
        self.response = response


class AccessControlMiddleware:
    def __init__(self, app: ASGIApp, settings: ServerSettings, is_reloading: bool = False) -> None:
        self._app = app
        self._settings = settings
        self._is_reloading = is_reloading

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        path = scope["path"].removeprefix(scope.get("root_path", "")) or "/"
        try:
            self._validate_site(request)
            self._validate_route(request, path)
            if _CLIENT_ROUTE_PATTERN.fullmatch(path):
                receive = await _validate_client_body(request)
        except RequestRejectedError as error:
            return await error.response(scope, receive, send)
        except ClientDisconnect:
            return None
        if "deep_link" in request.query_params:  # Gradio would look it up on disk
            scope["query_string"] = b""
        return await self._app(scope, receive, send)

    def _validate_site(self, request: Request) -> None:
        """The Host check prevents DNS rebinding, and the origin check cross-site request forgery."""
        if not self._settings.is_public and not is_loopback(_parse_hostname(request.headers.get("host", ""))):
            detail = "A private server accepts only a loopback Host header. Behind a proxy, pass --hosted."
            raise _create_rejection(403, detail)
        if request.method not in ("GET", "HEAD") and _is_cross_origin(request):
            raise _create_rejection(403, "Cross-origin requests are refused.")

    def _validate_route(self, request: Request, path: str) -> None:
        if _ANONYMOUS_ROUTE_PATTERN.fullmatch(path):
            return
        is_reload_route = self._is_reloading and path == _RELOAD_ROUTE
        if not (
            _PAGE_ROUTE_PATTERN.fullmatch(path) or _CLIENT_ROUTE_PATTERN.fullmatch(path) or is_reload_route
        ):
            if is_page_navigation(request):
                raise RequestRejectedError(create_not_found_page(request))
            raise _create_rejection(403, "This route is closed.")
        if self._settings.auth and get_session_user(request) is None:
            if path == "/":
                raise RequestRejectedError(create_page_response(request, "entries/login.html"))
            raise _create_rejection(401, "Log in first.")


def _create_rejection(status_code: int, detail: str) -> RequestRejectedError:
    return RequestRejectedError(JSONResponse({"detail": detail}, status_code))


def _parse_hostname(host_header: str) -> str:
    try:
        return urlsplit(f"//{host_header}").hostname or ""
    except ValueError:
        return ""


def _is_cross_origin(request: Request) -> bool:
    """Browsers omit Sec-Fetch-Site on plain HTTP beyond loopback. Other clients send neither header."""
    headers = request.headers
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] not in ("same-origin", "none")
    if "origin" not in headers:
        return False
    origin_host = headers["origin"].partition("://")[2]
    return origin_host not in (headers.get("host"), headers.get("x-forwarded-host"))


async def _validate_client_body(request: Request) -> Receive:
    """Read and validate the body, and return a `receive` that replays it."""
    try:
        body = await request.body()
    except HTTPException as error:  # the body limit
        raise _create_rejection(error.status_code, error.detail) from None
    if body and not _has_only_scalar_arguments(body):
        raise _create_rejection(
            400, "The body must be a JSON object whose arguments are strings, numbers or null."
        )
    pending_messages: list[Message] = [{"type": "http.request", "body": body}]

    async def replay_body() -> Message:
        return pending_messages.pop() if pending_messages else await request.receive()

    return replay_body


def _has_only_scalar_arguments(body: bytes) -> bool:
    """Gradio treats an object among the arguments as a file, and fetches the path or URL in it."""
    try:
        values = list(json.loads(body).values())
    except ValueError, AttributeError, RecursionError:
        return False
    arguments = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return not any(isinstance(argument, dict | list) for argument in arguments)
