"""`--auth`: a login route, and signed, expiring sessions that every replica and restart accepts."""

import hashlib
import hmac
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Request
from starlette.middleware.sessions import SessionMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

SESSION_MAX_AGE_SECONDS = 7 * 24 * 60 * 60
KEY_DERIVATION_ITERATIONS = 200_000


class AuthenticationSessionMiddleware:
    """The signing key is derived from `credentials`, so changing the password ends every session."""

    def __init__(self, app: ASGIApp, credentials: str) -> None:
        username, _, password = credentials.partition(":")
        salt = f"gpt2viz:{username}".encode()
        key = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, KEY_DERIVATION_ITERATIONS)
        # Cookies ignore the port, so servers with different credentials need different cookie names.
        cookie_name = f"gpt2viz-session-{hashlib.sha256(key).hexdigest()[:12]}"
        self._http_app = SessionMiddleware(app, key.hex(), cookie_name, SESSION_MAX_AGE_SECONDS)
        # In an iframe, as on Spaces, browsers send only SameSite=None cookies, which require HTTPS.
        self._https_app = SessionMiddleware(
            app, key.hex(), cookie_name, SESSION_MAX_AGE_SECONDS, same_site="none", https_only=True
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_https = scope["type"] == "http" and _get_public_scheme(Request(scope)) == "https"
        await (self._https_app if is_https else self._http_app)(scope, receive, send)


def get_session_user(request: Request) -> str | None:
    return request.session.get("user")


def create_login_router(credentials: str) -> APIRouter:
    """`/login` takes the form that `gradio_client` sends."""
    expected_username, _, expected_password = credentials.partition(":")
    router = APIRouter()

    @router.post("/login")
    async def log_in(
        request: Request, username: Annotated[str, Form()] = "", password: Annotated[str, Form()] = ""
    ) -> dict[str, bool]:
        is_username_valid = _compare_secrets(username.strip(), expected_username)
        is_password_valid = _compare_secrets(password, expected_password)
        if not (is_username_valid and is_password_valid):
            raise HTTPException(400, "Incorrect credentials.")
        request.session["user"] = expected_username
        return {"success": True}

    return router


def _get_public_scheme(request: Request) -> str:
    return request.headers.get("x-forwarded-proto", request.url.scheme)


def _compare_secrets(actual: str, expected: str) -> bool:
    return hmac.compare_digest(actual.encode(errors="replace"), expected.encode())
