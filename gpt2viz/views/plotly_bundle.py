"""Derive a smaller plotly.js from the one in the installed plotly package, by removing unused trace types.

plotly.js is built by esbuild, which wraps each source file in a function with a unique name, and calls that
function wherever the file is imported. A file that no remaining code calls can be removed.
"""

import re
from functools import cache
from importlib.resources import files

TRACE_TYPES = ("bar", "heatmap")  # besides scatter, which is part of plotly.js's core

_NAME = r"[\w$]+"
# The group is the name of esbuild's wrapper of CommonJS modules, or of ES modules.
_COMMONJS_WRAPPER_PATTERN = re.compile(rf"({_NAME})=\({_NAME},{_NAME}\)=>\(\)=>\{{")
_ES_WRAPPER_PATTERN = re.compile(rf"({_NAME})=\({_NAME},{_NAME},{_NAME}\)=>\(\)=>\{{")
_REGISTRATION_PATTERN = re.compile(rf"\.register\(\[((?:{_NAME}\(\),?){{20,}})\]\)")
_TRACE_TYPE_PATTERN = re.compile(r'moduleType:"trace",name:"(\w+)"')
_REVERSED_CALL_PATTERN = re.compile(rf"\)\(({_NAME})")  # a literal prefix makes the search many times faster


def read_full_plotly() -> str:
    return (files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8")


@cache
def create_plotly_module() -> str:
    """Return an ES module whose default export is Plotly. It leaves `window.Plotly` to other scripts."""
    return convert_to_module(remove_unused_traces(read_full_plotly()))


def convert_to_module(source: str) -> str:
    """The bundle is a UMD script, which exports to `module` if that exists."""
    source = source.replace("window.Plotly = Plotly;", "")
    return f"const module = {{ exports: {{}} }};\n{source}\nexport default module.exports;\n"


def remove_unused_traces(source: str) -> str:
    """Return `source` with only `TRACE_TYPES`, or unchanged if its structure is not the expected one."""
    commonjs_wrapper = _COMMONJS_WRAPPER_PATTERN.search(source, endpos=5000)
    es_wrapper = _ES_WRAPPER_PATTERN.search(source, endpos=5000)
    if not (commonjs_wrapper and es_wrapper):
        return source
    # Each chunk is one CommonJS module and the ES modules that follow it. The last is the entry point.
    preamble, *chunks = re.split(rf"(?=var {_NAME}={re.escape(commonjs_wrapper[1])}\()", source)
    registration = _REGISTRATION_PATTERN.search(chunks[-1]) if chunks else None
    if not registration:
        return source
    chunk_indices = _index_module_names(chunks, es_wrapper[1])

    def list_imports(code: str) -> set[int]:
        names = (reversed_name[::-1] for reversed_name in set(_REVERSED_CALL_PATTERN.findall(code[::-1])))
        return {chunk_indices[name] for name in names if name in chunk_indices}

    # Each registered module only re-exports the module that declares the trace type.
    calls_by_type = {
        trace_type: call
        for call in registration[1].split(",")
        for alias_index in list_imports(call)
        for index in list_imports(chunks[alias_index])
        for trace_type in _TRACE_TYPE_PATTERN.findall(chunks[index])
    }
    if not calls_by_type.keys() >= set(TRACE_TYPES):
        return source
    chunks[-1] = chunks[-1].replace(registration[1], ",".join(calls_by_type[name] for name in TRACE_TYPES))
    used_indices = {len(chunks) - 1}
    pending_indices = set(used_indices)
    while pending_indices:
        imported_indices = list_imports(chunks[pending_indices.pop()])
        pending_indices |= imported_indices - used_indices
        used_indices |= imported_indices
    return preamble + "".join(_remove_map_styles(chunks[index]) for index in sorted(used_indices))


def _remove_map_styles(chunk: str) -> str:
    """The core imports a module that only adds the style sheet of map traces to the document."""
    is_map_stylesheet = ".maplibregl-map{" in chunk and chunk.count("=>{") == 1
    return chunk.partition("=")[0] + "=()=>{};" if is_map_stylesheet else chunk


def _index_module_names(chunks: list[str], es_wrapper_name: str) -> dict[str, int]:
    """Map the name of each module's function to the index of its chunk."""
    chunk_indices = {}
    for index, chunk in enumerate(chunks):
        *prefixes, _ = chunk.split(f"={es_wrapper_name}(")
        for prefix in [chunk.partition("=")[0], *prefixes]:
            chunk_indices[re.split(r"[^\w$]", prefix[-16:])[-1]] = index
    return chunk_indices
