"""The browser's static files, and the bundles that carry them where no route serves them."""

import hashlib
import json
import posixpath
import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

from gpt2viz.views.plotly_bundle import create_plotly_module
from gpt2viz.views.serialization import compress_text

STATIC_DIRECTORY = Path(__file__).parents[1] / "static"
PLOTLY_ASSET = "plotly.js"  # generated, so not among `list_assets()`
_RELATIVE_IMPORT_PATTERN = re.compile(r'(from |import )"(\.{1,2}/[^"]+)"')
_COMMENT_LINE_PATTERN = re.compile(r"^ *(?://.*\n|/\*(?:[^*]|\*(?!/))*\*/\n)?", re.MULTILINE)
# `:is` has the specificity of its most specific argument, so the rules keep that of an id.
_EMBEDDED_ROOT_SELECTOR = ":is(.gpt2viz-view, #gpt2viz-view)"


@cache
def list_assets() -> dict[str, Path]:
    paths = sorted(STATIC_DIRECTORY.rglob("*.*"))
    return {path.relative_to(STATIC_DIRECTORY).as_posix(): path for path in paths}


@cache
def compute_asset_version() -> str:
    """Return a content hash for asset URLs, so that browsers can cache them indefinitely."""
    content = "".join(map(read_asset, [*list_assets(), PLOTLY_ASSET]))
    return hashlib.sha256(content.encode()).hexdigest()[:12]


def read_asset(name: str) -> str:
    return create_plotly_module() if name == PLOTLY_ASSET else list_assets()[name].read_text("utf-8")


def bundle_stylesheet() -> str:
    """Return the CSS of the page frame and the Attention tab, with its imports inlined."""
    return re.sub(
        r'@import "(.+)";', lambda match: read_asset(f"styles/{match[1]}"), read_asset("styles/index.css")
    )


def bundle_embedded_stylesheet() -> str:
    """Return the CSS for any number of `.gpt2viz-view` elements in a page that it must not restyle.

    Each view's layout depends on its own width instead of the window's.
    """
    css = bundle_stylesheet() + read_asset("styles/embedded.css")
    css = re.sub(r"^body(\.\w+)? \{", r"body\1 .gpt2viz-view {", css, flags=re.MULTILINE)
    css = re.sub(r"@media \(max-width: \d+px\), (?=\(pointer)", "@media ", css)  # narrow is not touch
    css = re.sub(r"@media (\((?:min|max)-width: \d+px\)) \{", r"@container gpt2viz \1 {", css)
    return re.sub(r"#gpt2viz(?![\w-])", _EMBEDDED_ROOT_SELECTOR, css)


@cache
def compress_plotly() -> str:
    """Return the plotly.js module for a page that has no route to serve it."""
    return compress_text(read_asset(PLOTLY_ASSET))


@cache
def compress_bundle(entry: str, is_embedded: bool) -> str:
    """Return the module `entry`, its imports and the CSS, for `importBundle` in entries/bundle-loader.js."""
    modules = [(name, _remove_comments(_rewrite_module_imports(name))) for name in list_module_imports(entry)]
    style = bundle_embedded_stylesheet() if is_embedded else bundle_stylesheet()
    return compress_text(
        json.dumps({"style": _remove_comments(style), "modules": modules}, ensure_ascii=False)
    )


@cache
def list_module_imports(entry: str) -> tuple[str, ...]:
    """Return every module that `entry` statically imports, each after its own imports, and then `entry`."""
    imports_by_name: dict[str, list[str]] = {}
    pending_names = [entry]
    while pending_names:
        name = pending_names.pop()
        if name not in imports_by_name:
            matches = _RELATIVE_IMPORT_PATTERN.finditer(read_asset(name))
            imports_by_name[name] = [_resolve_import(name, match[2]) for match in matches]
            pending_names += imports_by_name[name]
    return tuple(TopologicalSorter(imports_by_name).static_order())


def _rewrite_module_imports(name: str) -> str:
    """Return the ES module `name`, with each static import written as `gpt2viz:<asset name>`."""
    return _RELATIVE_IMPORT_PATTERN.sub(
        lambda match: f'{match[1]}"gpt2viz:{_resolve_import(name, match[2])}"', read_asset(name)
    )


def _remove_comments(code: str) -> str:
    """Remove indentation, and the comments that fill whole lines, from JavaScript or CSS."""
    return _COMMENT_LINE_PATTERN.sub("", code)


def _resolve_import(importer_name: str, specifier: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(importer_name), specifier))
