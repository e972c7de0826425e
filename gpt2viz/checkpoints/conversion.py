"""Convert between transformers' GPT-2 checkpoints and the names and shapes of `GPT2Transformer`."""

import re
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from gpt2viz.errors import InputError
from gpt2viz.models.config import Activation, GPT2Config
from gpt2viz.models.gpt2 import GPT2Transformer
from gpt2viz.models.initialization import create_uninitialized_model

StateDict = dict[str, Tensor]
Shapes = dict[str, tuple[int, ...]]

# Maps parts of `GPT2Transformer`'s keys to OpenAI's, which transformers and nanoGPT use.
OPENAI_KEY_PARTS = {
    "token_embedding.": "wte.",
    "position_embedding.": "wpe.",
    "blocks.": "h.",
    ".attn.qkv.": ".attn.c_attn.",
    ".attn.proj.": ".attn.c_proj.",
    ".mlp.fc1.": ".mlp.c_fc.",
    ".mlp.fc2.": ".mlp.c_proj.",
}
HUGGINGFACE_ACTIVATIONS: dict[str, Activation] = {
    "gelu_new": "gelu_tanh",
    "gelu_pytorch_tanh": "gelu_tanh",
    "gelu_fast": "gelu_tanh",
    "gelu": "gelu",
    "relu": "relu",
}
REQUIRED_CONFIG_VALUES = {
    "scale_attn_weights": True,
    "scale_attn_by_inverse_layer_idx": False,
    "add_cross_attention": False,
}
SHARED_CONFIG_FIELDS = "vocab_size", "n_embd", "n_head", "n_layer", "n_inner", "layer_norm_epsilon"
LM_HEAD_KEY = "lm_head.weight"
MAX_REPORTED_TENSORS = 4
_WRAPPER_PREFIX_PATTERN = re.compile(r"^(_orig_mod\.|module\.|transformer\.)+")
_MASK_BUFFER_PATTERN = re.compile(r"\.attn\.(bias|masked_bias)$|\.causal_mask$|\.att\.mask$|\.tril$")
_CONV1D_WEIGHT_PATTERN = re.compile(r"\.c_\w+\.weight$")  # transformers stores these transposed


@dataclass(frozen=True)
class Checkpoint:
    config: GPT2Config
    state_dict: StateDict  # with the keys of `GPT2Transformer`


def is_native_gpt2(stored_config: dict[str, Any]) -> bool:
    """Return whether `GPT2Transformer` computes this model. transformers runs every other one."""
    class_names = stored_config.get("architectures") or []
    return (
        stored_config.get("model_type") == "gpt2"
        and all(name in ("GPT2LMHeadModel", "GPT2Model") for name in class_names)
        and stored_config.get("activation_function", "gelu_new") in HUGGINGFACE_ACTIVATIONS
        and all(stored_config.get(field, value) == value for field, value in REQUIRED_CONFIG_VALUES.items())
    )


def convert_from_huggingface(stored_config: dict[str, Any], stored_tensors: StateDict) -> Checkpoint:
    """`stored_config` must satisfy `is_native_gpt2`."""
    activation_name = stored_config.get("activation_function", "gelu_new")
    tensors = normalize_keys(stored_tensors)
    config = GPT2Config(
        block_size=stored_config.get("n_positions", 1024),
        dropout=stored_config.get("resid_pdrop", 0.1),
        activation=HUGGINGFACE_ACTIVATIONS[activation_name],
        tie_weights=stored_config.get("tie_word_embeddings", True) and is_tied(tensors, "wte.weight"),
        **{field: stored_config[field] for field in SHARED_CONFIG_FIELDS if field in stored_config},
    )
    return create_checkpoint(config, tensors, has_openai_keys=True, has_conv1d_weights=True)


def convert_to_huggingface(network: GPT2Transformer) -> tuple[dict[str, Any], StateDict]:
    """Return the contents of config.json and model.safetensors."""
    config = network.config
    activation_names = [name for name, value in HUGGINGFACE_ACTIVATIONS.items() if value == config.activation]
    stored_config = {
        "model_type": "gpt2",
        "architectures": ["GPT2LMHeadModel"],
        "n_positions": config.block_size,
        "activation_function": activation_names[0],
        "tie_word_embeddings": config.tie_weights,
        **dict.fromkeys(("resid_pdrop", "embd_pdrop", "attn_pdrop"), config.dropout),
        **{field: getattr(config, field) for field in SHARED_CONFIG_FIELDS},
    }
    tensors = {}
    for key, parameter in network.named_parameters():  # omits a tied `lm_head`
        stored_key = key if key == LM_HEAD_KEY else "transformer." + get_openai_key(key)
        tensor = parameter.T if _CONV1D_WEIGHT_PATTERN.search(stored_key) else parameter
        tensors[stored_key] = tensor.detach().contiguous()
    return stored_config, tensors


def create_network(checkpoint: Checkpoint, copy: bool = True) -> GPT2Transformer:
    """With `copy=False`, float32 parameters alias the checkpoint's tensors, which may be memory-mapped."""
    network = create_uninitialized_model(GPT2Transformer, checkpoint.config)
    memory_format = torch.contiguous_format if copy else torch.preserve_format
    state_dict = {
        key: tensor.to(torch.float32, copy=copy, memory_format=memory_format)
        for key, tensor in checkpoint.state_dict.items()
    }
    network.load_state_dict({LM_HEAD_KEY: state_dict["token_embedding.weight"]} | state_dict, assign=True)
    if checkpoint.config.tie_weights:
        network.lm_head.weight = network.token_embedding.weight
    return network


def get_openai_key(key: str) -> str:
    for part, openai_part in OPENAI_KEY_PARTS.items():
        key = key.replace(part, openai_part)
    return key


def normalize_keys(content: dict[str, Any]) -> StateDict:
    """Remove wrapper prefixes, mask buffers and values that are not tensors."""
    return {
        _WRAPPER_PREFIX_PATTERN.sub("", str(key)): value
        for key, value in content.items()
        if isinstance(value, Tensor) and not _MASK_BUFFER_PATTERN.search(str(key))
    }


def is_tied(tensors: StateDict, embedding_key: str) -> bool:
    if LM_HEAD_KEY not in tensors or embedding_key not in tensors:
        return True
    return torch.equal(tensors[LM_HEAD_KEY], tensors[embedding_key])


def get_parameter_shapes(config: GPT2Config) -> Shapes:
    network = create_uninitialized_model(GPT2Transformer, config)
    return {key: tuple(parameter.shape) for key, parameter in network.named_parameters()}


def create_checkpoint(
    config: GPT2Config, tensors: StateDict, has_openai_keys: bool = False, has_conv1d_weights: bool = False
) -> Checkpoint:
    shapes = get_parameter_shapes(config)
    stored_keys = {key: get_openai_key(key) if has_openai_keys else key for key in shapes}
    transposed_keys = {
        key for key in shapes if has_conv1d_weights and _CONV1D_WEIGHT_PATTERN.search(stored_keys[key])
    }
    if config.tie_weights:
        tensors = {key: tensor for key, tensor in tensors.items() if key != LM_HEAD_KEY}
    expected_shapes = {
        stored_keys[key]: shape[::-1] if key in transposed_keys else shape for key, shape in shapes.items()
    }
    validate_shapes(tensors, expected_shapes)
    state_dict = {key: tensors[stored_key] for key, stored_key in stored_keys.items()}
    return Checkpoint(config, state_dict | {key: state_dict[key].T for key in transposed_keys})


def validate_shapes(tensors: StateDict, expected_shapes: Shapes) -> None:
    """Report missing, extra and misshapen tensors by their keys in the file."""
    errors_by_category = {
        "missing": [key for key in expected_shapes if key not in tensors],
        "extra": [key for key in tensors if key not in expected_shapes],
        "misshapen": [
            f"{key} is {tuple(tensor.shape)}, not {expected_shapes[key]}"
            for key, tensor in tensors.items()
            if key in expected_shapes and tuple(tensor.shape) != expected_shapes[key]
        ],
    }
    messages = []
    for category, errors in errors_by_category.items():
        omitted_count = len(errors) - MAX_REPORTED_TENSORS
        suffix = f" and {omitted_count} more" if omitted_count > 0 else ""
        if errors:
            messages.append(f"{category} tensors: {', '.join(errors[:MAX_REPORTED_TENSORS])}{suffix}")
    if messages:
        raise InputError("; ".join(messages) + ".")
