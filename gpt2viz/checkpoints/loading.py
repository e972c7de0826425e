"""Create a `ModelRunner` from a preset name, a Hub id, a directory or a checkpoint file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from gpt2viz.adapters.encoder_decoder import EncoderDecoderAdapter
from gpt2viz.adapters.gpt2 import GPT2Adapter
from gpt2viz.adapters.huggingface_io import read_network, validate_model_type
from gpt2viz.checkpoints.conversion import (
    Checkpoint,
    convert_from_huggingface,
    create_network,
    is_native_gpt2,
    normalize_keys,
)
from gpt2viz.checkpoints.memory import ReserveMemory, estimate_weight_bytes, validate_memory
from gpt2viz.checkpoints.options import LoadOptions
from gpt2viz.checkpoints.presets import PRESETS, UNTRAINED_MODEL, is_hub_id, resolve_model_name
from gpt2viz.checkpoints.runners import create_huggingface_runner, create_packed_runner
from gpt2viz.checkpoints.sources import (
    HubRepository,
    HubSnapshot,
    LocalDirectory,
    find_weight_files,
    read_json,
    require_file,
)
from gpt2viz.checkpoints.state_dicts import convert_from_file, get_state_dict, has_conv1d_weights
from gpt2viz.checkpoints.tensor_files import read_tensors
from gpt2viz.checkpoints.tokenizer_loading import load_gpt2_tokenizer, load_tokenizer, resolve_tokenizer
from gpt2viz.errors import InputError
from gpt2viz.models.config import GPT2Config
from gpt2viz.models.encoder_decoder import Transformer, TransformerConfig
from gpt2viz.models.gpt2 import GPT2Transformer
from gpt2viz.models.initialization import create_uninitialized_model, initialize_parameters
from gpt2viz.models.packed_linear import Linear
from gpt2viz.tokenization.tokenizer import Tokenizer
from gpt2viz.tracing.runner import ModelRunner

ENCODER_DECODER_MODEL_TYPE = "gpt2viz-transformer"  # stored in config.json for `models/encoder_decoder.py`
CHECKPOINT_SUFFIXES = ".pt", ".pth", ".bin", ".ckpt", ".safetensors"
_COMPILED_PREFIX_PATTERN = re.compile(r"^(_orig_mod\.|module\.)+")


def resolve_device(name: str | torch.device | None = None) -> torch.device:
    """Return the named device after testing it. The default is CUDA if available."""
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.zeros(1, device=name).add(1).cpu().to(name).device
    except (RuntimeError, AssertionError, ImportError, TypeError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"device {name!r} is not available; try cpu. {cause}") from None


@torch.inference_mode(False)  # parameters created in the caller's inference mode could not be trained
def load_runner(
    name: str, device: torch.device, reserve_memory: ReserveMemory = lambda _: None, /, **keywords: Any
) -> ModelRunner:
    """`keywords` are the fields of `LoadOptions`."""
    options = LoadOptions(**keywords)
    name = resolve_model_name(name)
    if name == UNTRAINED_MODEL:
        options.reject_unused("a preset")
        network = create_uninitialized_model(GPT2Transformer, GPT2Config())
        reserve_memory(sum(parameter.nbytes for parameter in network.parameters()))
        initialize_parameters(network, torch.Generator().manual_seed(0))
        tokenizer = (
            load_gpt2_tokenizer() if options.tokenizer is None else resolve_tokenizer(options.tokenizer, {})
        )
        return create_packed_runner(name, GPT2Adapter(network), tokenizer, device)
    path = Path(name).expanduser()
    if name not in PRESETS and path.is_file():
        return _load_from_file(name, path, device, options, reserve_memory)
    source = _open_source(name)
    _reject_peft_adapter(source)
    if not isinstance(source, HubSnapshot) and source.find_file("config.json") is None:
        return _load_from_file(name, _find_checkpoint_file(source.path), device, options, reserve_memory)
    runner = _load_from_source(name, source, device, options, reserve_memory)
    if isinstance(source, HubSnapshot):
        source.record_revision()
    return runner


def _open_source(name: str, requires_weights: bool = True) -> LocalDirectory:
    path = Path(name).expanduser()
    if name in PRESETS:
        directory = PRESETS[name].directory
        return LocalDirectory(directory) if directory else HubRepository(name).open_snapshot(requires_weights)
    if path.is_dir():
        return LocalDirectory(path)
    if is_hub_id(name) and path.suffix not in CHECKPOINT_SUFFIXES and not path.parent.is_dir():
        return HubRepository(name).open_snapshot(requires_weights)
    raise InputError(
        f"Unknown model {name!r}. Pass a Hub id (owner/name), a directory, a checkpoint file, or one of: "
        f"{', '.join(preset.rpartition('/')[2] for preset in PRESETS)}.",
        "unknown_model",
        model=name,
    )


def _reject_peft_adapter(source: LocalDirectory) -> None:
    if path := source.find_file("adapter_config.json"):
        base_model = str(read_json(path).get("base_model_name_or_path") or "another model")
        raise InputError(
            f"{source} is a PEFT adapter for {base_model}, not a whole model. Load it with peft, and pass "
            "the result of merge_and_unload() to gpt2viz.load.",
            "peft_adapter",
            model=str(source),
            base_model=base_model,
        )


def _find_checkpoint_file(directory: Path) -> Path:
    if (directory / "tied").is_dir():
        raise InputError(f"{directory} contains twins; load {directory / 'tied'} or {directory / 'untied'}.")
    if (directory / "ckpt.pt").is_file():
        return directory / "ckpt.pt"
    filenames = sorted(path.name for path in directory.iterdir() if path.suffix in CHECKPOINT_SUFFIXES)
    if len(filenames) > 1:
        raise InputError(f"{directory} has several checkpoints; pass one of: {', '.join(filenames)}.")
    return require_file(LocalDirectory(directory), "config.json", *filenames or ["ckpt.pt"])


def _read_config(source: LocalDirectory) -> dict[str, Any]:
    """Return config.json, with the end tokens of generation_config.json, which have priority."""
    config = read_json(require_file(source, "config.json"))
    if path := source.find_file("generation_config.json"):
        fields = "eos_token_id", "decoder_start_token_id"
        config |= {
            name: value for name, value in read_json(path).items() if name in fields and value is not None
        }
    if not is_native_gpt2(config) and config.get("model_type") != ENCODER_DECODER_MODEL_TYPE:
        validate_model_type(str(source), config)
    return config


def _find_tokenizer(source: LocalDirectory, config: dict[str, Any], options: LoadOptions) -> Tokenizer:
    if options.tokenizer is None:
        return load_tokenizer(source, config)
    return resolve_tokenizer(options.tokenizer, config)


def _load_from_source(
    name: str,
    source: LocalDirectory,
    device: torch.device,
    options: LoadOptions,
    reserve_memory: ReserveMemory,
) -> ModelRunner:
    config = _read_config(source)
    is_own_network = is_native_gpt2(config) or config["model_type"] == ENCODER_DECODER_MODEL_TYPE
    options.reject_unused(
        f"{source}, which has a config.json", *() if is_own_network else ("causal", "context_length")
    )
    weight_bytes = estimate_weight_bytes(source, config)
    validate_memory(str(source), weight_bytes, device)
    tokenizer = _find_tokenizer(source, config, options)
    weight_files = find_weight_files(source)
    reserve_memory(weight_bytes)
    if not is_own_network:
        return create_huggingface_runner(
            name, read_network(str(source), source.path), tokenizer, device, options
        )
    if config["model_type"] == ENCODER_DECODER_MODEL_TYPE:
        transformer = create_uninitialized_model(Transformer, TransformerConfig(**config["sizes"]))
        transformer.load_state_dict(read_tensors(weight_files[0]))
        return create_packed_runner(name, EncoderDecoderAdapter(transformer), tokenizer, device)

    # Files in the Hub cache are immutable, so they can stay mapped. A user's files may be overwritten.
    is_immutable = isinstance(source, HubSnapshot) and weight_files[0].suffix == ".safetensors"
    is_mapped = is_immutable and device.type == "cpu"
    network = create_network(_read_gpt2_checkpoint(source, config, weight_files), copy=not is_mapped)
    runner = create_packed_runner(name, GPT2Adapter(network), tokenizer, device)
    if is_mapped:
        # Packing from a second, temporary mapping leaves the network's own pages out of memory.
        state_dict = _read_gpt2_checkpoint(source, config, weight_files).state_dict
        for path, layer in network.named_modules():
            if isinstance(layer, Linear) and layer.is_frozen:
                layer.pack_weight(state_dict[f"{path}.weight"].float())
    return runner


def _read_gpt2_checkpoint(source: LocalDirectory, config: dict[str, Any], paths: list[Path]) -> Checkpoint:
    tensors = {key: tensor for path in paths for key, tensor in read_tensors(path).items()}
    with _add_source_to_errors(source):
        return convert_from_huggingface(config, tensors)


def _load_from_file(
    name: str, path: Path, device: torch.device, options: LoadOptions, reserve_memory: ReserveMemory
) -> ModelRunner:
    directory = LocalDirectory(path.parent)
    if path.stem == "adapter_model":
        _reject_peft_adapter(directory)
    validate_memory(str(path), path.stat().st_size, device)
    reserve_memory(path.stat().st_size)
    content = read_tensors(path)
    state_dict = get_state_dict(content)
    has_config = directory.find_file("config.json") is not None and options.n_head is None
    checkpoint = None
    if options.config is None and not (has_config and has_conv1d_weights(normalize_keys(state_dict))):
        with _add_source_to_errors(path):
            checkpoint = convert_from_file(content, options)
    if checkpoint is None:
        if options.config is None and not has_config:
            raise InputError(
                f"Cannot load {path}: it is not a GPT-2 in a known layout (its first keys: "
                f"{', '.join(map(str, list(state_dict)[:3]))}). For a transformers state dict, pass config "
                "(--config): the Hub id or directory of its config.json. For another class, pass the module.",
                "unknown_layout",
                file=path.name,
            )
        source = (
            _open_source(resolve_model_name(options.config), requires_weights=False)
            if options.config
            else directory
        )
        return _load_transformers_state_dict(name, state_dict, source, device, options)

    options.reject_unused("a GPT-2 state dict", "n_head", "activation", "layer_norm_epsilon")
    config = {"model_type": "gpt2", "vocab_size": checkpoint.config.vocab_size}
    if options.tokenizer is None and (vocabulary_path := _find_character_vocabulary(path, content)):
        tokenizer = resolve_tokenizer(vocabulary_path, config)
    else:
        tokenizer = _find_tokenizer(directory, config, options)
    return create_packed_runner(name, GPT2Adapter(create_network(checkpoint)), tokenizer, device)


def _load_transformers_state_dict(
    name: str, state_dict: dict[str, Any], source: LocalDirectory, device: torch.device, options: LoadOptions
) -> ModelRunner:
    config = _read_config(source)
    used_options = () if is_native_gpt2(config) else ("causal", "context_length")
    options.reject_unused("a state dict that has a config.json", "config", *used_options)
    tokenizer = _find_tokenizer(source, config, options)
    if is_native_gpt2(config):
        with _add_source_to_errors(name):
            network = create_network(convert_from_huggingface(config, state_dict))
        return create_packed_runner(name, GPT2Adapter(network), tokenizer, device)
    tensors = {
        _COMPILED_PREFIX_PATTERN.sub("", str(key)): value
        for key, value in state_dict.items()
        if isinstance(value, Tensor)
    }
    return create_huggingface_runner(
        name, read_network(name, source.path, tensors), tokenizer, device, options
    )


def _find_character_vocabulary(checkpoint_path: Path, content: dict[str, Any]) -> Path | None:
    """nanoGPT keeps meta.pkl in data/<dataset>/, relative to the directory that training ran in."""
    candidates = [checkpoint_path.with_name("meta.pkl")]
    training_config = content.get("config")
    if isinstance(training_config, dict) and isinstance(dataset := training_config.get("dataset"), str):
        roots = *checkpoint_path.resolve().parents[:3], Path.cwd()
        candidates += [root / "data" / dataset / "meta.pkl" for root in roots]
    return next((path for path in candidates if path.is_file()), None)


@contextmanager
def _add_source_to_errors(source: object) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Cannot load {source}: {error}", error.code, **error.details) from None
