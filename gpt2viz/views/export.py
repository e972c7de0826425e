"""Render one HTML file that runs the attention view without a server or a network."""

import html
from collections.abc import Sequence
from string import Template

from gpt2viz.views.assets import compress_bundle, compress_plotly, read_asset
from gpt2viz.views.context import ViewContext
from gpt2viz.views.export_data import ExportContent, pack_export_data

MAX_TITLE_LENGTH = 60


def render_export(context: ViewContext, layers: Sequence[int] | None = None, compact: bool = False) -> str:
    """Embed every head of `layers`. Settings that need the model stay as in `context`.

    If `compact`, the page has only the sentence and the table, at the level of `context`, and no plotly.js.
    """
    if compact:
        content = ExportContent(layers, ("sentence", "table"), (context.state.level,))
    else:
        content = ExportContent(layers)
    return Template(read_asset("entries/standalone.html")).substitute(
        title=html.escape(" ".join(context.state.text.split())[:MAX_TITLE_LENGTH]),
        data=pack_export_data(context, content),
        plotly="" if compact else compress_plotly(),
        bundle=compress_bundle("entries/compact-export.js" if compact else "entries/export.js", compact),
        bundle_loader=read_asset("entries/bundle-loader.js"),
    )
