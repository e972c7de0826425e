"""The declared dependencies of each payload."""

from dataclasses import fields, replace

import pytest

from gpt2viz.server.request_context import RequestContext
from gpt2viz.server.run_cache import RunCache
from gpt2viz.views.payloads.registry import PAYLOAD_BUILDERS
from gpt2viz.views.serialization import to_json
from gpt2viz.views.state import PAYLOAD_DEPENDENCIES, ViewState
from tests.support.texts import generate_text

NON_DEFAULT_STATE = ViewState(
    text=generate_text(3),
    layer=1,
    head=2,
    level="token",
    query=7,
    anchor=7,
    tying="untied",
    untied="copy",
    bos=True,
    drop=True,
    append=(13,),
    ablate=((0, 1),),
    zoom=12,
    measure="value-norm",
    reverse=True,
    overlay=((0, 0),),
    toward=3,
    token=5,
    versus=6,
    temperature=0.5,
    sample=True,
    top_k=50,
    top_p=0.9,
    seed=3,
)


def test_every_payload_declares_existing_fields():
    assert PAYLOAD_DEPENDENCIES.keys() == PAYLOAD_BUILDERS.keys()
    field_names = {field.name for field in fields(ViewState)}
    assert all(field_names.issuperset(names) for names in PAYLOAD_DEPENDENCIES.values())


@pytest.mark.parametrize("name", PAYLOAD_BUILDERS)
def test_payload_reads_only_its_declared_fields(model_registry, name):
    def build_payload(state):
        context = RequestContext("test", None, model_registry, RunCache(10**8), lambda: None)
        return to_json(PAYLOAD_BUILDERS[name](context.create_view_context(state)))

    declared_values = {field: getattr(NON_DEFAULT_STATE, field) for field in PAYLOAD_DEPENDENCIES[name]}
    assert build_payload(replace(ViewState(), **declared_values)) == build_payload(NON_DEFAULT_STATE)
