"""Serialize payloads that contain tensors as JSON."""

import base64
import gzip
import json
import math
from typing import TypedDict

import torch
from torch import Tensor

_DTYPE_CODES = {torch.float32: "f4", torch.uint8: "u1"}

JsonVector = list[float | None]


class EncodedTensor(TypedDict):
    dtype: str
    shape: tuple[int, ...]
    base64: str


def to_json_list(values: Tensor) -> JsonVector:
    """Flatten `values`, with None for NaN and infinities, which JSON cannot represent."""
    return [value if math.isfinite(value) else None for value in values.flatten().tolist()]


def to_json(payload: object) -> str:
    """Tensors are encoded as base64, which `static/api/deserialize.js` decodes."""
    return json.dumps(payload, default=_encode_tensor, separators=(",", ":"), allow_nan=False)


def compress_text(text: str) -> str:
    """Return gzip in base64, which a page can embed, and which Git and every static host treat as text."""
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()


def _encode_tensor(tensor: Tensor) -> EncodedTensor:
    data = tensor.detach().cpu().contiguous().numpy().tobytes()
    return {
        "dtype": _DTYPE_CODES[tensor.dtype],
        "shape": tensor.shape,
        "base64": base64.b64encode(data).decode(),
    }
