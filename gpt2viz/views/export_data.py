"""Precompute the attention view's payloads for every head, so that a browser needs no model."""

import base64
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NotRequired, TypedDict, get_args

import torch
from torch import Tensor

from gpt2viz.adapters.base import AttentionType
from gpt2viz.analysis.attention_matrix import AttentionMatrix
from gpt2viz.analysis.axis import Level
from gpt2viz.checkpoints.presets import ModelDescription, describe_model
from gpt2viz.errors import InputError
from gpt2viz.plotting.heatmap import compute_heatmap_values
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.validation import validate_index, validate_list
from gpt2viz.views.context import ViewContext
from gpt2viz.views.payloads import attention
from gpt2viz.views.payloads.predictions import (
    PredictionsPayload,
    build_characters_payload,
    build_predictions_payload,
)
from gpt2viz.views.schema import ViewSchema, get_view_schema
from gpt2viz.views.serialization import compress_text, to_json
from gpt2viz.views.state import get_exported_fields

Panel = Literal["sentence", "heads", "heatmap", "table", "predictions"]
Selection = tuple[int | None, int | None]  # layer and head; None selects a mean

MAX_MEGABYTES = 50  # of float32 weights, which the browser holds uncompressed
# A weight is stored as a 24-bit fraction of its matrix's maximum: float32's own resolution above 0.5.
MASKED_CODE = 2**24 - 1
MAX_CODE = MASKED_CODE - 1
COMPRESSION_CHUNK_BYTES = 2**22


@dataclass(frozen=True)
class ExportContent:
    """What an export includes."""

    layers: Sequence[int] | None = None  # None is all layers
    panels: Sequence[Panel] = get_args(Panel)
    levels: Sequence[Level] = get_args(Level)
    has_tying_toggle: bool = True


class MatrixStack(TypedDict):
    """Describes bytes of shape (3, row, column, matrix): each code's high, middle and low byte."""

    offset: int
    shape: tuple[int, ...]  # (row, column, matrix)
    names: list[str]  # "layer.head", with "null" for a mean
    maxima: Tensor


class LevelData(TypedDict):
    text: attention.TextPayload
    frame: attention.FramePayload
    matrices: MatrixStack
    thumbnails: NotRequired[Tensor]


class AttentionTypeData(TypedDict):
    fixed_state: dict[str, object]  # the settings that these values were computed with
    scores: attention.ScoresPayload | None
    levels: dict[Level, LevelData]


class ExportData(TypedDict):
    state: dict[str, object]
    view_schema: ViewSchema
    model: ModelDescription
    layers: list[int] | None
    panels: Sequence[Panel]
    predictions: dict[str, PredictionsPayload]  # by tying, or "default"
    characters: dict[str, PredictionsPayload]
    attention_types: dict[AttentionType, AttentionTypeData]


def pack_export_data(context: ViewContext, content: ExportContent) -> str:
    """Return `ExportData` and its matrices as ASCII text, for `unpackExportData` in api/export-data.js.

    Settings that need the model stay as in `context`. Raises `InputError` if the result would be too large.
    """
    layers = _validate_layers(context.base_run, content)
    packer = _ExportPacker(context, content, layers)
    data = packer.build_data()
    return f"{compress_text(to_json(data))}.{packer.compress_matrices()}"


def _validate_layers(run: RunResult, content: ExportContent) -> list[int] | None:
    """Return the sorted `layers`. Raise `InputError` if one is invalid or the export would be too large."""
    layer_count = min(weights.shape[0] for weights in run.activations.attention.values())
    layers = None
    if content.layers is not None:
        indices = validate_list("layers", content.layers, "layer indices")
        layers = sorted({validate_index("layer", layer, layer_count) for layer in indices})
        if not layers:
            raise InputError("layers must not be empty.", "no_layer", last=layer_count - 1)
    megabytes = _count_megabytes(run, layers, content.levels)
    if megabytes <= MAX_MEGABYTES:
        return layers
    max_layers = sum(
        _count_megabytes(run, range(last + 1), content.levels) <= MAX_MEGABYTES for last in range(layer_count)
    )
    advice = f"Export at most {max_layers} chosen layers." if max_layers else "Shorten the text."
    raise InputError(
        f"The export would hold {megabytes:,.0f} MB of weights; the limit is {MAX_MEGABYTES} MB. {advice}",
        "export_layers" if max_layers else "export_size",
        count=round(megabytes),
        limit=MAX_MEGABYTES,
        layers=max_layers,
    )


def _count_megabytes(run: RunResult, layers: Sequence[int] | None, levels: Sequence[Level]) -> float:
    cell_count = 0
    for attention_type in run.activations.attention:
        for level in levels:
            matrix = AttentionMatrix(run, attention_type, level)
            matrix_size = len(matrix.queries.positions) * len(matrix.keys.positions)
            cell_count += matrix_size * len(_list_selections(matrix, layers))
    return cell_count * torch.float32.itemsize / 1e6


def _list_selections(matrix: AttentionMatrix, layers: Sequence[int] | None) -> list[Selection]:
    layer_count, head_count, _, _ = matrix.weights.shape
    layer_choices: Sequence[int | None] = layers or [*range(layer_count), None]
    return [(layer, head) for layer in layer_choices for head in [*range(head_count), None]]


def _encode_matrix(values: Tensor) -> tuple[Tensor, Tensor]:
    """Return the bytes of the codes, uint8 (3, row, column), and the value that `MAX_CODE` stands for."""
    is_masked = ~values.isfinite()
    values = values.masked_fill(is_masked, 0)
    maximum = values.max().clamp_min(torch.finfo(values.dtype).tiny)
    codes = (
        (values.double() * (MAX_CODE / maximum.double())).round_().int().masked_fill_(is_masked, MASKED_CODE)
    )
    return torch.stack([codes >> 16, codes >> 8, codes]).to(torch.uint8), maximum


class _ExportPacker:
    def __init__(self, context: ViewContext, content: ExportContent, layers: list[int] | None) -> None:
        self._context = context
        self._content = content
        self._layers = layers
        self._yield_control = context.yield_control or (lambda: None)
        self._matrix_bytes = bytearray()

    def build_data(self) -> ExportData:
        context, layers = self._context, self._layers
        context = context.replace_state(zoom=0, kind=context.matrix.attention_type, tying=context.tying)
        if layers is not None and context.state.layer not in layers:
            context = context.replace_state(layer=layers[0])
        overlay = tuple(head for head in context.state.overlay if layers is None or head[0] in layers)
        query = None if context.state.query is None else context.query
        context = context.replace_state(overlay=overlay, query=query)
        data: ExportData = {
            "state": get_exported_fields(context.state),
            "view_schema": get_view_schema(),
            "model": describe_model(context.base_run.runner.name),
            "layers": layers,
            "panels": self._content.panels,
            "predictions": {},
            "characters": {},
            "attention_types": {
                attention_type: self._build_attention_type_data(context.replace_state(kind=attention_type))
                for attention_type in context.base_run.activations.attention
            },
        }
        if "predictions" in self._content.panels:
            has_toggle = context.tying and self._content.has_tying_toggle
            for tying in ("tied", "untied") if has_toggle else (context.tying,):
                self._yield_control()
                tying_context = context.replace_state(tying=tying)
                data["predictions"][tying or "default"] = build_predictions_payload(tying_context)
                data["characters"][tying or "default"] = build_characters_payload(tying_context)
        return data

    def compress_matrices(self) -> str:
        """Return gzip in base64. Masked cells are the only repetition, so run-length matching suffices."""
        compressor = zlib.compressobj(wbits=zlib.MAX_WBITS + 16, strategy=zlib.Z_RLE)
        chunks = []
        for start in range(0, len(self._matrix_bytes), COMPRESSION_CHUNK_BYTES):
            self._yield_control()
            chunks.append(compressor.compress(self._matrix_bytes[start : start + COMPRESSION_CHUNK_BYTES]))
        return base64.b64encode(b"".join([*chunks, compressor.flush()])).decode()

    def _build_attention_type_data(self, context: ViewContext) -> AttentionTypeData:
        if context.state.kind == "cross":
            context = context.replace_state(drop=False, measure="weight")
        self._yield_control()
        return {
            "fixed_state": {"drop": context.state.drop, "measure": context.state.measure},
            "scores": attention.build_scores_payload(context) if "heads" in self._content.panels else None,
            "levels": {
                level: self._build_level_data(context.replace_state(level=level))
                for level in self._content.levels
            },
        }

    def _build_level_data(self, context: ViewContext) -> LevelData:
        text = attention.build_text_payload(context)
        if not self._content.has_tying_toggle:
            text["model"]["features"] = [name for name in text["model"]["features"] if name != "tying"]
        data: LevelData = {
            "text": text,
            "frame": attention.build_frame_payload(context),
            "matrices": self._build_matrix_stack(context),
        }
        if "heads" in self._content.panels:
            self._yield_control()
            data["thumbnails"] = attention.build_thumbnails_payload(context)
        return data

    def _build_matrix_stack(self, context: ViewContext) -> MatrixStack:
        selections = _list_selections(context.matrix, self._layers)
        encoded_matrices = []
        for layer, head in selections:
            self._yield_control()
            values = compute_heatmap_values(context.matrix, layer, head, context.rows)
            encoded_matrices.append(_encode_matrix(values))
        byte_planes, maxima = zip(*encoded_matrices, strict=True)
        stacked_bytes = torch.stack(byte_planes, dim=-1)  # a masked cell is then one long run
        offset = len(self._matrix_bytes)
        self._matrix_bytes += stacked_bytes.numpy().tobytes()
        return {
            "offset": offset,
            "shape": stacked_bytes.shape[1:],
            "names": [f"{json.dumps(layer)}.{json.dumps(head)}" for layer, head in selections],
            "maxima": torch.stack(maxima),
        }
