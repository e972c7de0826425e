"""The view state, declared once for the server and the browser."""

from dataclasses import dataclass

from gpt2viz.views.fields.attention import AttentionFields
from gpt2viz.views.fields.causes import CausesFields
from gpt2viz.views.fields.compare import CompareFields
from gpt2viz.views.fields.learn import LearnFields
from gpt2viz.views.fields.many_sentences import ManySentencesFields
from gpt2viz.views.fields.model import MODEL_PAYLOAD_FIELDS, ModelFields
from gpt2viz.views.fields.tying import TyingFields


@dataclass(frozen=True, kw_only=True)
class ViewState(
    CompareFields, LearnFields, TyingFields, ManySentencesFields, CausesFields, ModelFields, AttentionFields
):
    """Everything that selects what the page displays.

    Field names are released link keys. Links list them in declaration order, from the last base class.
    """


_RUN_FIELDS = ("text", "model", "target", "bos", "append", "ablate")
_AXIS_FIELDS = (*_RUN_FIELDS, "kind", "level", "drop")
_LOGIT_FIELDS = (*_RUN_FIELDS, "tying", "untied")
_SELECTION_FIELDS = (*_AXIS_FIELDS, "measure", "layer", "head", "query", "reverse", "toward")
_DISPLAY_FIELDS = "sort", "order", "expand", "find"  # no payload depends on these

# The browser requests a payload again only when one of these fields has changed.
PAYLOAD_DEPENDENCIES: dict[str, tuple[str, ...]] = {
    "text": _AXIS_FIELDS,
    "frame": (*_AXIS_FIELDS, "zoom", "anchor"),
    "matrix": (*_AXIS_FIELDS, "zoom", "anchor", "measure", "layer", "head"),
    "thumbnails": (*_AXIS_FIELDS, "measure"),
    "scores": (*_RUN_FIELDS, "kind"),
    "key_weights": (*_AXIS_FIELDS, "measure", "query", "toward"),
    "effects": (*_LOGIT_FIELDS, "token", "versus"),
    "predictions": (*_LOGIT_FIELDS, "temperature"),
    "characters": (*_LOGIT_FIELDS, "temperature"),
    "next_token": (*_LOGIT_FIELDS, "temperature", "sample", "top_k", "top_p", "seed"),
    "lens": (*_AXIS_FIELDS, "tying", "untied", "query", "temperature"),
    "worksheet": (*_AXIS_FIELDS, "measure", "query", "layer", "head"),
    "vectors": (*_SELECTION_FIELDS, "overlay"),
    "csv": _SELECTION_FIELDS,
    **{name: (*_AXIS_FIELDS, *names) for name, names in MODEL_PAYLOAD_FIELDS.items()},
}


def get_exported_fields(state: ViewState) -> dict[str, object]:
    """Return the Attention tab's fields, so that an export does not disclose text typed into other tabs."""
    payloads = PAYLOAD_DEPENDENCIES.keys() - MODEL_PAYLOAD_FIELDS.keys()
    names = {name for payload in payloads for name in PAYLOAD_DEPENDENCIES[payload]} | set(_DISPLAY_FIELDS)
    return {name: getattr(state, name) for name in sorted(names)}
