"""The Gradio app that hosts the page, with Gradio's permissive defaults disabled."""

import os
import secrets
from functools import cached_property
from typing import Any
from urllib.request import getproxies

import gradio as gr
from fastapi import FastAPI
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Receive, Scope, Send

from gpt2viz.errors import InputError
from gpt2viz.server.application import create_application_options
from gpt2viz.server.authentication import get_session_user
from gpt2viz.server.service import ComputeService
from gpt2viz.server.settings import API_PREFIX, is_loopback
from gpt2viz.ui.endpoints import add_client_endpoints
from gpt2viz.views.assets import STATIC_DIRECTORY, compute_asset_version, read_asset

MAX_QUEUED_CLIENT_CALLS = 32
INLINE_HEIGHT_PIXELS = 800


class App(gr.Blocks):
    """The page as a `gr.Blocks`. `launch` and `mount` add its routes and its access control."""

    def __init__(self, service: ComputeService, initial_link: str = "") -> None:
        """The page opens on the fragment `initial_link` if its URL has none."""
        super().__init__(title="gpt2viz", analytics_enabled=False, fill_width=True)
        self._service = service
        with self:
            # The template must stay constant, because Gradio interprets text in it as markup.
            gr.HTML(
                html_template='<div id="gpt2viz"></div>',
                js_on_load=read_asset("entries/boot.js"),
                apply_default_css=False,
                static_path=f"{API_PREFIX[1:]}/static/{compute_asset_version()}/",
                initial_link=initial_link,
                build_id=secrets.token_hex(4) if self.dev_mode else "",
            )
            add_client_endpoints(service)
        self.queue(max_size=MAX_QUEUED_CLIENT_CALLS, api_open=False)

    def __repr__(self) -> str:
        return f"<gpt2viz app at {self.local_url}>" if self.is_running else "<gpt2viz app, not running>"

    def launch(self, **options: Any) -> Any:  # type: ignore[override]
        """Take the keywords of `gr.Blocks.launch`. Raise `InputError` if they would bypass a guard."""
        settings = self._service.settings
        defaults = {
            "server_name": settings.host,
            "server_port": settings.port,
            "share": settings.share,
            "favicon_path": STATIC_DIRECTORY / "icon.svg",
            "state_session_capacity": 200,
            "height": INLINE_HEIGHT_PIXELS,
        }
        options = defaults | self._create_server_options(options)
        host = options["server_name"] = options["server_name"] or settings.host
        options["share"] = bool(options["share"])  # for None, Gradio may decide to share
        if options["share"] or not is_loopback(host):
            self._require_public_settings("share=True, or a server_name other than loopback,")
        if self.dev_mode:
            options["app_kwargs"]["middleware"].insert(0, Middleware(_ReloadMiddleware))
        _exclude_from_proxy(host)
        return super().launch(**options)

    def mount(self, application: FastAPI, path: str, **options: Any) -> FastAPI:
        """Serve the page under `path` of `application`. `options` are for `gr.mount_gradio_app`."""
        self._require_public_settings("mount()")
        return gr.mount_gradio_app(application, self, path, **self._create_server_options(options))

    def serve_until_interrupted(self) -> None:
        print(f"Open {self.local_url} in a browser. Ctrl+C stops the server.", flush=True)
        self.block_thread()

    @cached_property
    def page_routes(self) -> FastAPI:
        """The page's own routes with their access control, without Gradio's."""
        return FastAPI(**create_application_options(self._service))

    def _require_public_settings(self, cause: str) -> None:
        if not self._service.settings.is_public:
            raise InputError(
                f"{cause} lets others connect, but a private app lets visitors load any model. "
                "Pass hosted=True to create_app."
            )

    def _create_server_options(self, overrides: dict[str, Any]) -> dict[str, Any]:
        for name in ("auth", "auth_dependency", "app_kwargs"):
            if overrides.pop(name, None) is not None:
                raise InputError(
                    f"{name} would not cover the page's own routes. "
                    'For a login, pass auth="USER:PASSWORD" to create_app.'
                )
        return {
            "auth_dependency": get_session_user if self._service.settings.auth else None,
            "app_kwargs": create_application_options(self._service, self.dev_mode),
            "theme": gr.themes.Base(
                font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"]
            ),
            "css": read_asset("styles/gradio.css"),
            "footer_links": [],
            "show_error": False,
            "enable_monitoring": False,
            "run_history": False,
            "ssr_mode": False,
            "mcp_server": False,
            "pwa": False,
        } | overrides


class _ReloadMiddleware:
    """`gradio app.py` replaces the `App` but not the server, whose routes would keep running the old code."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_page_route = scope["type"] == "http" and scope["path"].startswith(API_PREFIX)
        application = scope["app"].get_blocks().page_routes if is_page_route else self._app
        await application(scope, receive, send)


def _exclude_from_proxy(host: str) -> None:
    """Gradio requests its own address at launch, which must not go through a proxy."""
    proxies = getproxies()
    if proxies.keys() - {"no"} and proxies.get("no") != "*":
        excluded_hosts = [*proxies.get("no", "").split(","), "localhost", host.strip("[]")]
        os.environ |= {f"{scheme}_proxy": url for scheme, url in proxies.items()}  # keeps system proxies
        os.environ["no_proxy"] = ",".join(filter(None, dict.fromkeys(excluded_hosts)))


def start_server(service: ComputeService, initial_link: str = "") -> App:
    """Start serving on a background thread, and return. In a notebook, this also displays the page."""
    settings = service.settings
    app = App(service, initial_link)
    try:
        # Gradio's hints refer to `launch()` arguments, which the callers do not have.
        app.launch(prevent_thread_lock=True, quiet=True)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {settings.host}, port {settings.port or 7860}: is it in use?"
        ) from error
    app.share = False  # the tunnel stays open; if this stayed true, browsers would load Gradio from a CDN
    return app
