"""Recognize the GPT-2 layouts that training scripts save with `torch.save`."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import torch

from gpt2viz.checkpoints.conversion import (
    LM_HEAD_KEY,
    OPENAI_KEY_PARTS,
    Checkpoint,
    StateDict,
    create_checkpoint,
    get_openai_key,
    get_parameter_shapes,
    is_tied,
    normalize_keys,
    validate_shapes,
)
from gpt2viz.checkpoints.options import LoadOptions, create_missing_option_error
from gpt2viz.checkpoints.tensor_files import StoredConfig
from gpt2viz.errors import InputError
from gpt2viz.models.config import Activation, GPT2Config

STATE_DICT_KEYS = "model", "model_state_dict", "state_dict"  # of a dict that also holds an optimizer's state
# Maps parts of the keys in Raschka's "Build a Large Language Model (From Scratch)" to `GPT2Transformer`'s.
RASCHKA_KEY_PARTS = {
    "tok_emb.": "token_embedding.",
    "pos_emb.": "position_embedding.",
    "trf_blocks.": "blocks.",
    ".att.out_proj.": ".attn.proj.",
    ".att.W_": ".attn.",
    ".ff.layers.0.": ".mlp.fc1.",
    ".ff.layers.2.": ".mlp.fc2.",
    ".norm1.": ".ln_1.",
    ".norm2.": ".ln_2.",
    "final_norm.": "ln_f.",
    ".scale": ".weight",
    ".shift": ".bias",
    "out_head.weight": LM_HEAD_KEY,
}
PROJECTIONS = "query", "key", "value"
_MATRIX_KEYS = "token_embedding.weight", "position_embedding.weight", "blocks.0.mlp.fc1.weight"


def get_state_dict(content: dict[str, Any]) -> dict[str, Any]:
    return next((content[key] for key in STATE_DICT_KEYS if isinstance(content.get(key), dict)), content)


def has_conv1d_weights(tensors: StateDict) -> bool:
    """transformers stores the fused projection as (width, 3 · width), and nanoGPT as its transpose."""
    weight = tensors.get("h.0.attn.c_attn.weight")
    return weight is not None and weight.dim() == 2 and weight.shape[0] < weight.shape[1]


def convert_from_file(content: dict[str, Any], options: LoadOptions) -> Checkpoint | None:
    """Return None if `content` is not a GPT-2 in a known layout."""
    tensors = normalize_keys(get_state_dict(content))
    if "h.0.attn.c_attn.weight" in tensors:
        return _convert_from_openai_keys(content, tensors, options)
    if any(key.startswith("trf_blocks.") for key in tensors):
        tensors = _rename_keys(tensors, RASCHKA_KEY_PARTS.items())
        config = _infer_config(tensors, options, None, "gelu_tanh")
        _fuse_projections(tensors, config, list(PROJECTIONS))
    elif any(".attn.heads.0." in key for key in tensors):
        config = _infer_config(tensors, options, _count_indexed_modules(tensors, "heads"), "gelu_tanh")
        paths = [f"heads.{head}.{name}" for name in PROJECTIONS for head in range(config.n_head)]
        _fuse_projections(tensors, config, paths)
    elif "blocks.0.attn.qkv.weight" in tensors:
        config = _infer_config(tensors, options, None, "gelu_tanh")
    else:
        return None
    return create_checkpoint(config, tensors)


def _convert_from_openai_keys(
    content: dict[str, Any], tensors: StateDict, options: LoadOptions
) -> Checkpoint:
    is_transposed = has_conv1d_weights(tensors)
    stored_arguments: dict[str, Any] = {}
    activation: Activation | None = "gelu_tanh" if is_transposed else None
    if isinstance(content.get("model_args"), dict):  # nanoGPT
        stored_arguments, activation = content["model_args"], "gelu"
    elif isinstance(content.get("config"), StoredConfig):  # build-nanogpt
        stored_arguments, activation = vars(content["config"]), "gelu_tanh"
    renamed_tensors = _rename_keys(tensors, [(new, old) for old, new in OPENAI_KEY_PARTS.items()])
    config = _infer_config(renamed_tensors, options, stored_arguments.get("n_head"), activation)
    if is_transposed:
        config = replace(config, n_inner=tensors["h.0.mlp.c_fc.weight"].shape[1])
    if not any(key.endswith("bias") for key in tensors):  # nanoGPT's bias=False
        shapes = get_parameter_shapes(config)
        tensors |= {get_openai_key(key): torch.zeros(shapes[key]) for key in shapes if key.endswith("bias")}
    return create_checkpoint(config, tensors, has_openai_keys=True, has_conv1d_weights=is_transposed)


def _infer_config(
    tensors: StateDict, options: LoadOptions, stored_head_count: int | None, activation: Activation | None
) -> GPT2Config:
    """`tensors` has the keys of `GPT2Transformer`. `activation` is the layout's own, if it has one."""
    if invalid_keys := [key for key in _MATRIX_KEYS if key not in tensors or tensors[key].dim() != 2]:
        raise InputError(f"missing or misshapen tensors: {', '.join(invalid_keys)}.")
    head_count = stored_head_count or options.n_head
    if head_count is None:
        raise create_missing_option_error("n_head", "the tensors' shapes do not give the number of heads", 12)
    if options.n_head not in (None, head_count):
        raise InputError(f"n_head is {options.n_head}, but the file has {head_count} heads.")
    activation = options.activation or activation
    if activation is None:
        reason = "the tensors do not say whether the MLP uses gelu (nanoGPT) or gelu_tanh (build-nanogpt)"
        raise create_missing_option_error("activation", reason, "gelu")
    vocab_size, width = tensors["token_embedding.weight"].shape
    return GPT2Config(
        vocab_size=vocab_size,
        block_size=len(tensors["position_embedding.weight"]),
        n_embd=width,
        n_head=head_count,
        n_layer=_count_indexed_modules(tensors, "blocks"),
        n_inner=len(tensors["blocks.0.mlp.fc1.weight"]),
        tie_weights=is_tied(tensors, "token_embedding.weight"),
        activation=activation,
        layer_norm_epsilon=options.layer_norm_epsilon or GPT2Config.layer_norm_epsilon,
    )


def _fuse_projections(tensors: StateDict, config: GPT2Config, paths: list[str]) -> None:
    """Concatenate, in place, the linear layers at `paths` in each attention module into its `qkv`."""
    row_count = 3 * config.n_embd // len(paths)
    for layer in range(config.n_layer):
        prefix = f"blocks.{layer}.attn"
        for name, shape in (("weight", (row_count, config.n_embd)), ("bias", (row_count,))):
            keys = [f"{prefix}.{path}.{name}" for path in paths]
            parts = {key: tensors.pop(key) for key in keys if key in tensors}
            if name == "bias" and not parts:
                parts = dict.fromkeys(keys, torch.zeros(shape))
            validate_shapes(parts, dict.fromkeys(keys, shape))
            tensors[f"{prefix}.qkv.{name}"] = torch.cat(list(parts.values()))


def _rename_keys(tensors: StateDict, replacements: Iterable[tuple[str, str]]) -> StateDict:
    for old, new in replacements:
        pattern = re.compile(("" if old.startswith(".") else "^") + re.escape(old))
        tensors = {pattern.sub(new, key): tensor for key, tensor in tensors.items()}
    return tensors


def _count_indexed_modules(keys: Iterable[str], list_name: str) -> int:
    """Return the length of the `ModuleList` called `list_name`, from its largest index in `keys`."""
    indices = re.findall(rf"{list_name}\.(\d+)\.", " ".join(keys))
    return max(map(int, indices), default=0) + 1
