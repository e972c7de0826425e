"""Read and write models and tokenizers with transformers. Code in a repository is never run."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
lazy import transformers  # the import takes seconds, and GPT-2 does not need it

from gpt2viz.errors import InputError
from gpt2viz.models.initialization import create_uninitialized_model
from gpt2viz.models.packed_linear import Linear

MAX_REPORTED_TENSORS = 6


def validate_model_type(source: str, stored_config: dict[str, Any]) -> None:
    model_type = stored_config.get("model_type")
    if isinstance(model_type, str) and model_type in transformers.CONFIG_MAPPING:
        return
    if "auto_map" in stored_config:
        raise InputError(
            f"{source} needs its own Python code (auto_map in config.json), and remote code is never run. "
            "Load the model yourself, and pass the object to gpt2viz.load.",
            "remote_code",
            model=source,
        )
    raise InputError(
        f"{source} has model_type {model_type!r}, which transformers {transformers.__version__} lacks.",
        "unknown_model_type",
        model=source,
        model_type=str(model_type),
    )


def read_network(source: str, directory: Path, state_dict: dict[str, Tensor] | None = None) -> nn.Module:
    """Load the model that config.json in `directory` describes, with its own weights or `state_dict`."""
    with _convert_errors(source):
        config = transformers.AutoConfig.from_pretrained(directory, trust_remote_code=False)
        for model_class in _list_model_classes(config):
            network, loading_info = model_class.from_pretrained(
                directory if state_dict is None else None,
                config=copy.deepcopy(config),
                state_dict=state_dict,
                attn_implementation="eager",
                dtype=torch.float32,
                output_loading_info=True,
                ignore_mismatched_sizes=True,  # reported below, by name
            )
            is_pooler_used = network.base_model is not network
            invalid_keys = sorted(
                [key for key in loading_info["missing_keys"] if is_pooler_used or "pooler." not in key]
                + [f"{key} (wrong shape)" for key, *_ in loading_info["mismatched_keys"]]
            )
            if not invalid_keys:
                return network
    tensors = ", ".join(invalid_keys[:MAX_REPORTED_TENSORS])
    message = f"{source} lacks tensors that {model_class.__name__} needs: {tensors}."
    raise InputError(message, "missing_tensors", model=source, tensors=tensors)


def read_tokenizer(source: str, directory: Path) -> Any:
    with _convert_errors(f"the tokenizer of {source}"):
        return transformers.AutoTokenizer.from_pretrained(directory, trust_remote_code=False)


def write_network(network: Any, directory: Path) -> None:
    """`save_pretrained` edits the config, so it is called on a copy that shares the weights."""
    network_copy = copy.copy(network)
    network_copy.config = copy.deepcopy(network.config)
    lm_head = network.get_output_embeddings()
    if lm_head is not None and not network.config.is_encoder_decoder:
        network_copy.config.tie_word_embeddings = lm_head.weight is network.get_input_embeddings().weight
    network_copy.save_pretrained(directory)


def _list_model_classes(config: Any) -> list[Any]:
    """Return the class that the checkpoint names, or else its type's language models and the bare body."""
    for name in config.architectures or ():
        model_class = getattr(transformers, name, None)
        is_match = isinstance(config, getattr(model_class, "config_class", None) or ())
        if is_match and not name.endswith("ForPreTraining"):
            return [model_class]
    mappings = (
        transformers.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING,
        transformers.MODEL_FOR_MASKED_LM_MAPPING,
        transformers.MODEL_FOR_CAUSAL_LM_MAPPING,
    )
    language_models = [mapping[type(config)] for mapping in mappings if type(config) in mapping]
    body = transformers.MODEL_MAPPING[type(config)]
    return [*language_models[:1], body[0] if isinstance(body, tuple) else body]


@contextmanager
def _convert_errors(source: str) -> Iterator[None]:
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()  # suppresses a warning about the unused pooler weights
    try:
        yield
    except Exception as error:  # each file format raises its own exception types
        cause = " ".join(str(error).split())
        raise InputError(
            f"Cannot load {source}: {cause}", "load_failed", model=source, cause=cause
        ) from error
    finally:
        transformers.logging.set_verbosity(verbosity)


def replace_linear_layers(network: nn.Module) -> None:
    """Replace each `nn.Linear` with a `Linear` that has the same parameters, so that ties are preserved."""
    for path, layer in list(network.named_modules()):
        if type(layer) is nn.Linear:
            replacement = create_uninitialized_model(Linear, layer.in_features, layer.out_features)
            replacement.weight = layer.weight
            replacement.bias = layer.bias
            network.set_submodule(path, replacement)
