"""Write a site that shows fixed sentences, for a static Space, GitHub Pages or any file server."""

import json
import shutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from string import Template
from typing import NamedTuple, TypedDict

from gpt2viz.checkpoints.loading import load_runner, resolve_device
from gpt2viz.checkpoints.presets import DEFAULT_MODEL, ModelDescription, describe_model
from gpt2viz.deployment.output import create_repository_files
from gpt2viz.errors import InputError
from gpt2viz.tokenization.text_files import decode_text, read_file_bytes
from gpt2viz.tracing.lm_head import replace_lm_head
from gpt2viz.tracing.runner import ModelRunner
from gpt2viz.views.assets import (
    bundle_stylesheet,
    compress_plotly,
    list_assets,
    list_module_imports,
    read_asset,
)
from gpt2viz.views.context import ViewContext
from gpt2viz.views.export_data import ExportContent, pack_export_data
from gpt2viz.views.schema import ViewSchema, get_view_schema
from gpt2viz.views.serialization import to_json
from gpt2viz.views.state import ViewState

SPACE_CONFIG = {"sdk": "static", "app_file": "index.html"}
ENTRY_MODULE = "entries/static-site.js"
MAX_SENTENCES = 200


class Sentence(NamedTuple):
    text: str
    location: str  # identifies the sentence in an error message
    gpt2_selection: dict[str, int] | None = None  # the layer, head and query that GPT-2 opens on


class SiteManifest(TypedDict):
    """The data of model `m` and sentence `s` is in `data/<m>-<s>.txt`, by index."""

    view_schema: ViewSchema
    models: list[ModelDescription]
    texts: list[str]
    gpt2_selections: list[dict[str, int] | None]


def read_sentences(path: Path) -> list[Sentence]:
    """Read one sentence from each line, ignoring blank lines, duplicates and surrounding whitespace."""
    sentences: dict[str, Sentence] = {}
    lines = decode_text(read_file_bytes(path), path.name).split("\n")
    for line_number, text in enumerate(map(str.strip, lines), start=1):
        if text:
            sentences.setdefault(text, Sentence(text, f"{path}, line {line_number}"))
    if not 0 < len(sentences) <= MAX_SENTENCES:
        raise InputError(f"{path} must have between 1 and {MAX_SENTENCES} sentences, got {len(sentences):,}.")
    return list(sentences.values())


def write_static_site(
    output_directory: Path,
    models: Sequence[str] = (),
    sentences: Sequence[Sentence] | None = None,
    device: str | None = None,
) -> None:
    """Without `sentences`, the site has the page's examples."""
    sentences = sentences or _read_examples()
    descriptions: list[ModelDescription] = []
    with create_repository_files(output_directory, SPACE_CONFIG) as directory:
        (directory / "data").mkdir()
        for model_index, name in enumerate(dict.fromkeys(models or [DEFAULT_MODEL])):
            runner = load_runner(name, resolve_device(device))
            description = describe_model(runner.name)
            while any(description["name"] == other["name"] for other in descriptions):
                description["name"] += "+"
            descriptions.append(description)
            _write_model_data(runner, sentences, directory / "data", model_index)
        manifest: SiteManifest = {
            "view_schema": get_view_schema(),
            "models": descriptions,
            "texts": [sentence.text for sentence in sentences],
            "gpt2_selections": [sentence.gpt2_selection for sentence in sentences],
        }
        _write_app(directory, manifest)


def _read_examples() -> list[Sentence]:
    return [
        Sentence(example["text"], "An example", {key: example[key] for key in ("layer", "head", "query")})
        for example in json.loads(read_asset("examples.json"))
    ]


def _write_model_data(
    runner: ModelRunner, sentences: Sequence[Sentence], directory: Path, model_index: int
) -> None:
    get_lm_head_variant = cache(replace_lm_head)
    for sentence_index, sentence in enumerate(sentences):
        try:
            run = runner.run_tokens(runner.tokenize_text(sentence.text))
            context = ViewContext(ViewState(text=sentence.text), run, get_lm_head_variant)
            data = pack_export_data(context, ExportContent())
        except InputError as error:
            cause = (
                "The sentence is too long for a static site." if error.code.startswith("export") else error
            )
            raise InputError(f"{sentence.location}, with {runner.name}: {cause}") from None
        (directory / f"{model_index}-{sentence_index}.txt").write_text(data, "ascii")


def _write_app(directory: Path, manifest: SiteManifest) -> None:
    page = Template(read_asset("entries/static_site.html")).substitute(
        style=bundle_stylesheet(), manifest=to_json(manifest).replace("<", "\\u003c")
    )
    (directory / "index.html").write_text(page, "utf-8")
    (directory / "plotly.txt").write_text(compress_plotly(), "ascii")
    (directory / ".nojekyll").touch()
    for name in ["icon.svg", *list_module_imports(ENTRY_MODULE)]:
        destination = directory / "static" / name
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(list_assets()[name], destination)
