"""The reduced plotly.js. tests/browser/test_page_size.py compares what it draws with the full one."""

import re

from gpt2viz.views.plotly_bundle import create_plotly_module, read_full_plotly, remove_unused_traces
from tests.support.paths import REPOSITORY_ROOT

TRACE_TYPE_PATTERN = r'moduleType:"trace",name:"(\w+)"'


def test_bundle_has_exactly_the_trace_types_that_the_source_uses():
    available_types = set(re.findall(TRACE_TYPE_PATTERN, read_full_plotly()))
    paths = [path for path in (REPOSITORY_ROOT / "gpt2viz").rglob("*") if path.suffix in (".py", ".js")]
    source = "".join(path.read_text("utf-8") for path in paths)
    used_types = available_types & set(re.findall(r'\btype"?: "(\w+)"', source))
    assert used_types | {"scatter"} == set(re.findall(TRACE_TYPE_PATTERN, create_plotly_module()))


def test_bundle_keeps_license_and_drops_map_styles():
    assert "Licensed under the MIT license" in create_plotly_module()
    assert ".maplibregl-map{" not in create_plotly_module()


def test_unrecognized_bundle_is_left_whole():
    source = read_full_plotly()
    for changed_source in ("var Plotly = {};", source.replace('name:"heatmap"', 'name:"other"')):
        assert remove_unused_traces(changed_source) == changed_source
