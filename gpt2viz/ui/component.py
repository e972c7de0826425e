"""`AttentionView`: the attention view as a component for any Gradio app."""

import secrets
import threading
from abc import ABCMeta
from collections.abc import Callable, Sequence
from typing import Any, TypedDict, get_args
from weakref import WeakValueDictionary

import gradio as gr
from cachetools import LRUCache
from gradio.component_meta import ComponentMeta, updateable

from gpt2viz.analysis.axis import Level
from gpt2viz.api.trace import Trace
from gpt2viz.errors import InputError
from gpt2viz.validation import validate_choice, validate_integer, validate_list
from gpt2viz.views.assets import compress_bundle, compress_plotly, read_asset
from gpt2viz.views.export_data import ExportContent, Panel, pack_export_data

RECENT_TRACE_BYTES = 256_000_000


class ViewValue(TypedDict):
    trace_id: str
    data: str  # the result of `pack_export_data`


class _TraceStore:
    """Finds the trace that a browser displays: a recent one, or one that the app still references."""

    def __init__(self) -> None:
        self._traces: WeakValueDictionary[str, Trace] = WeakValueDictionary()
        self._recent_traces: LRUCache[str, Trace] = LRUCache(
            RECENT_TRACE_BYTES, lambda trace: min(trace._run.activations.nbytes, RECENT_TRACE_BYTES)
        )
        self._lock = threading.Lock()

    def add_trace(self, trace: Trace) -> str:
        """Return an id that other visitors cannot guess."""
        trace_id = secrets.token_urlsafe(16)
        with self._lock:
            self._traces[trace_id] = self._recent_traces[trace_id] = trace
        return trace_id

    def get_trace(self, trace_id: str) -> Trace | None:
        with self._lock:
            return self._traces.get(trace_id)


_trace_store = _TraceStore()


class _ComponentMetaWithoutStub(ComponentMeta):
    """Gradio's metaclass would write a .pyi file into this package on import, hiding the module's types."""

    def __new__(cls, name: str, bases: tuple[type, ...], attributes: dict[str, Any]) -> Any:
        if "__init__" in attributes:
            attributes["__init__"] = updateable(attributes["__init__"])
        return ABCMeta.__new__(cls, name, bases, attributes)


def get_view_asset(name: str) -> str:
    """Return the view's code, or plotly.js. A page requests each once, however many views it has."""
    return compress_plotly() if name == "plotly" else compress_bundle("entries/component.js", True)


class AttentionView(gr.HTML, metaclass=_ComponentMetaWithoutStub):
    """A Gradio component whose value is a `Trace`, or None.

    `select` fires when the user picks a word, layer, head or level. Its `gr.SelectData` has the query's
    position as `index` and its label as `value`, and also `layer`, `head` and `level`.

    Args:
        value: The initial trace, or a function that returns one.
        layer, head, level: The initial selection; None is the mean. A new value keeps the user's selection.
        panels: Any of "sentence", "heads", "heatmap", "table" and "predictions".
        layers: The layers to send to the browser, by default all. Fewer allow a longer text.
        options: Arguments of `gr.HTML`, such as `label`, `visible` and `elem_id`.
    """

    def __init__(
        self,
        value: Trace | Callable[..., Trace | None] | None = None,
        *,
        layer: int | None = 0,
        head: int | None = 0,
        level: Level = "word",
        panels: Sequence[Panel] = get_args(Panel),
        layers: Sequence[int] | None = None,
        **options: Any,
    ) -> None:
        panel_names = validate_list("panels", panels, "panel names")
        if not panel_names:
            raise InputError("panels must not be empty.")
        for panel_name in panel_names:
            validate_choice("panels", panel_name, get_args(Panel))
        selection: dict[str, object] = {"level": validate_choice("level", level, get_args(Level))}
        for name, index in (("layer", layer), ("head", head)):
            selection[name] = None if index is None else validate_integer(name, index, minimum=0)
        self._content = ExportContent(layers, panel_names, has_tying_toggle=False)
        has_label = bool(options.get("label"))
        options = {"show_label": has_label, "container": has_label} | options
        super().__init__(
            value,
            html_template="<div></div>",  # constant, because Gradio interprets text in it as markup
            js_on_load=read_asset("entries/bundle-loader.js") + read_asset("entries/component-boot.js"),
            apply_default_css=False,
            server_functions=[get_view_asset],
            **options,
        )
        self.props = {"selection": selection}

    @property
    def constructor_args(self) -> dict[str, Any]:
        """Gradio sends these to the browser when a handler returns an `AttentionView`.

        It would take `head` for the parameter of `gr.HTML`, so the selection is repeated in one prop.
        """
        arguments = super().constructor_args
        selection = {name: arguments[name] for name in ("layer", "head", "level") if name in arguments}
        # The browser applies only a changed prop, although the user may have selected another head since.
        return arguments | {"selection": selection, "update_id": secrets.token_hex(4)}

    def postprocess(self, value: Trace | None) -> ViewValue | None:  # type: ignore[override]
        if value is None:
            return None
        if not isinstance(value, Trace):
            raise gr.Error(f"AttentionView's value must be a Trace or None, got {type(value).__name__}.")
        try:
            data = pack_export_data(value._create_view_context(), self._content)
        except InputError as error:
            hint = " AttentionView takes them as layers=[...]." if error.code == "export_layers" else ""
            raise gr.Error(f"{error}{hint}", print_exception=False) from None
        return {"trace_id": _trace_store.add_trace(value), "data": data}

    def preprocess(self, payload: ViewValue | None) -> Trace | None:  # type: ignore[override]
        if not payload:
            return None
        trace = _trace_store.get_trace(str(payload.get("trace_id"))) if isinstance(payload, dict) else None
        if trace is None:
            raise gr.Error("The server no longer holds the displayed trace. Run the text again.")
        return trace

    def api_info(self) -> dict[str, Any]:
        return {"type": "object", "description": "Data for the browser, in a format that may change."}

    def example_payload(self) -> None:
        return None

    def example_value(self) -> None:
        return None
