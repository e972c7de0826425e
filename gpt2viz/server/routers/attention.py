"""Handlers for the attention view, which the other tabs also embed."""

from dataclasses import dataclass
from typing import TypedDict

from gpt2viz.server.request_context import Handler, RequestContext
from gpt2viz.validation import validate_choice
from gpt2viz.views.export import render_export
from gpt2viz.views.payloads.attention import OutlinePayload, build_outline_payload
from gpt2viz.views.payloads.registry import PAYLOAD_BUILDERS
from gpt2viz.views.state import ViewState

SLOW_SCAN_TOKEN_COUNT = 256  # above this, reading all of a run's weights belongs in the slow queue


@dataclass(frozen=True, kw_only=True)
class ViewRequest(ViewState):
    payloads: tuple[str, ...] = ()
    view_id: str = ""


@dataclass(frozen=True, kw_only=True)
class ExportRequest(ViewState):
    layers: tuple[int, ...] | None = None
    compact: bool = False


class ExportPayload(TypedDict):
    html: str


def handle_view(context: RequestContext, request: ViewRequest) -> dict[str, object]:
    names = [validate_choice("payloads", name, PAYLOAD_BUILDERS) for name in dict.fromkeys(request.payloads)]
    view = context.create_view_context(request, request.view_id)
    reads_all_weights = (
        "scores" in names
        or request.measure == "rollout"
        or request.reverse
        or len(view.rows) > SLOW_SCAN_TOKEN_COUNT
    )
    if reads_all_weights and len(view.base_run.source) > SLOW_SCAN_TOKEN_COUNT:
        context.yield_control()
    return {name: PAYLOAD_BUILDERS[name](view) for name in names}


def handle_outline(context: RequestContext, request: ViewState) -> OutlinePayload:
    """Update the page's header without a forward pass, while another tab hides the view."""
    runner = context.registry.get_runner(request.model)
    return build_outline_payload(
        runner, runner.tokenize_text(request.text, bos=request.bos, append=request.append)
    )


def handle_export(context: RequestContext, request: ExportRequest) -> ExportPayload:
    view = context.create_view_context(request)
    context.yield_control()
    return {"html": render_export(view, request.layers, request.compact)}


HANDLERS: dict[str, Handler] = {
    "view": handle_view,
    "outline": handle_outline,
    "export": handle_export,
}
