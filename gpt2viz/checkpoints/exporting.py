"""Write a loaded model as a directory that `load` reopens."""

from dataclasses import asdict
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from gpt2viz.adapters.encoder_decoder import EncoderDecoderAdapter
from gpt2viz.adapters.gpt2 import GPT2Adapter
from gpt2viz.adapters.huggingface import HuggingFaceAdapter
from gpt2viz.adapters.huggingface_io import write_network
from gpt2viz.checkpoints.conversion import convert_to_huggingface
from gpt2viz.checkpoints.loading import ENCODER_DECODER_MODEL_TYPE
from gpt2viz.checkpoints.saving import replace_directory_atomically, save_model, validate_writable, write_json
from gpt2viz.checkpoints.sources import METADATA_PATTERNS
from gpt2viz.checkpoints.tokenizer_loading import GENERIC_TOKENIZER_CLASS
from gpt2viz.errors import InputError
from gpt2viz.tokenization.tokenizer import Tokenizer
from gpt2viz.tracing.runner import ModelRunner


def save_checkpoint(runner: ModelRunner, output_directory: Path, overwrite: bool = False) -> None:
    adapter, tokenizer = runner.adapter, runner.tokenizer
    if not isinstance(adapter, GPT2Adapter | EncoderDecoderAdapter | HuggingFaceAdapter):
        raise InputError(
            f"{runner.name} is your own class, and a checkpoint holds no code. Save its state dict with "
            "torch.save, and pass the restored module to gpt2viz.load."
        )
    _validate_output_directory(output_directory, overwrite)
    validate_writable(output_directory, sum(parameter.nbytes for parameter in adapter.module.parameters()))
    with replace_directory_atomically(output_directory) as staging_directory:
        if isinstance(adapter, HuggingFaceAdapter):
            write_network(adapter.module, staging_directory)
        else:
            config, tensors = _convert_network(adapter)
            end_ids = list(tokenizer.end_ids)
            config |= {
                "bos_token_id": tokenizer.start_id,
                "eos_token_id": end_ids if len(end_ids) > 1 else tokenizer.end_id,
            }
            save_model(staging_directory, config, tensors, tokenizer.backend)
        _write_tokenizer(tokenizer, staging_directory)


def _convert_network(adapter: GPT2Adapter | EncoderDecoderAdapter) -> tuple[dict[str, Any], dict[str, Any]]:
    if isinstance(adapter, EncoderDecoderAdapter):
        config = {"model_type": ENCODER_DECODER_MODEL_TYPE, "sizes": asdict(adapter.module.config)}
        return config, {key: tensor.clone() for key, tensor in adapter.module.state_dict().items()}
    network = adapter.module
    config, tensors = convert_to_huggingface(network)
    # The caller may have untied `lm_head` or removed blocks without updating the config.
    is_tied = network.lm_head.weight is network.token_embedding.weight
    return config | {"tie_word_embeddings": is_tied, "n_layer": len(network.blocks)}, tensors


def _write_tokenizer(tokenizer: Tokenizer, directory: Path) -> None:
    if tokenizer.python_tokenizer is not None:
        tokenizer.python_tokenizer.save_pretrained(directory)
        return
    (directory / "tokenizer.json").write_text(tokenizer.backend.to_str(), "utf-8")
    special_ids = {
        "bos_token": tokenizer.start_id,
        "eos_token": tokenizer.end_id,
        "mask_token": tokenizer.mask_id,
    }
    special_tokens = {
        field: tokenizer.special_tokens[token_id]
        for field, token_id in special_ids.items()
        if token_id in tokenizer.special_tokens
    }
    write_json(
        directory / "tokenizer_config.json", {"tokenizer_class": GENERIC_TOKENIZER_CLASS, **special_tokens}
    )


def _validate_output_directory(output_directory: Path, overwrite: bool) -> None:
    if output_directory.is_file():
        raise InputError(f"{output_directory} is a file; output_directory must be a directory.")
    filenames = sorted(path.name for path in output_directory.glob("*"))
    if filenames and not overwrite:
        raise InputError(
            f"{output_directory} is not empty. Choose another directory, or pass overwrite=True."
        )
    for filename in filenames:
        if not any(fnmatch(filename, pattern) for pattern in (*METADATA_PATTERNS, "model*.safetensors")):
            raise InputError(
                f"{output_directory} contains {filename}, which is not a checkpoint's, so it is not replaced."
            )
