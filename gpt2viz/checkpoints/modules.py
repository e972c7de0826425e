"""Create a `ModelRunner` on a module that belongs to the caller. The module is never modified."""

import json
from typing import Any

import torch
from torch import nn

from gpt2viz.adapters.base import ModelAdapter
from gpt2viz.adapters.encoder_decoder import EncoderDecoderAdapter
from gpt2viz.adapters.gpt2 import GPT2Adapter
from gpt2viz.adapters.huggingface import create_huggingface_adapter, is_transformers_model
from gpt2viz.adapters.module import create_module_adapter, find_token_embedding
from gpt2viz.checkpoints.options import LoadOptions
from gpt2viz.checkpoints.runners import create_runner
from gpt2viz.checkpoints.tokenizer_loading import load_default_tokenizer, resolve_tokenizer
from gpt2viz.errors import InputError
from gpt2viz.models.attention import AttentionHead
from gpt2viz.models.encoder_decoder import Transformer
from gpt2viz.models.gpt2 import GPT2Transformer
from gpt2viz.tokenization.tokenizer import Tokenizer
from gpt2viz.tracing.hooks import disable_autocast
from gpt2viz.tracing.runner import ModelRunner

END_TOKEN, START_TOKEN = "</s>", "<s>"  # of `Transformer`, which has no config field for them


@torch.inference_mode(False)
def wrap_module(module: nn.Module, options: LoadOptions) -> ModelRunner:
    while isinstance(module, nn.DataParallel | nn.parallel.DistributedDataParallel) or hasattr(
        module, "_orig_mod"
    ):
        module = module.get_submodule("_orig_mod" if hasattr(module, "_orig_mod") else "module")
    name = type(module).__name__
    options.reject_unused("a module, whose own forward pass is run", "causal", "context_length")
    if isinstance(module, torch.jit.ScriptModule):
        raise InputError(
            "The calls inside a TorchScript module cannot be observed; pass the original module."
        )
    if next(module.parameters(), None) is None or any(tensor.is_meta for tensor in module.parameters()):
        raise InputError(f"{name} has no parameters, or has some on the meta device.")
    tokenizer = _find_tokenizer(module, options.tokenizer)
    with disable_autocast():
        adapter = _create_adapter(module, tokenizer, options)
    runner = create_runner(name, adapter, tokenizer)
    runner.mark_exposed()
    return runner


def _find_tokenizer(module: Any, argument: Any) -> Tokenizer:
    config: dict[str, Any] = {}
    if is_transformers_model(module):
        config = json.loads(module.config.get_text_config().to_json_string(use_diff=False))
        for field in ("eos_token_id", "decoder_start_token_id"):
            value = getattr(getattr(module, "generation_config", None), field, None)
            config |= {} if value is None else {field: value}
        argument = (module.name_or_path or None) if argument is None else argument
    if argument is None:
        _, embedding = find_token_embedding(module) or (None, None)
        return load_default_tokenizer(
            type(module).__name__, getattr(embedding, "num_embeddings", None), config
        )
    tokenizer = resolve_tokenizer(argument, config)
    if type(module) is Transformer and tokenizer.start_id is None:
        start_id, end_id = map(tokenizer.backend.token_to_id, (START_TOKEN, END_TOKEN))
        return Tokenizer(tokenizer.backend, start_id, [] if end_id is None else [end_id])
    return tokenizer


def _create_adapter(module: nn.Module, tokenizer: Tokenizer, options: LoadOptions) -> ModelAdapter:
    if type(module) is Transformer:
        options.reject_unused("a Transformer")
        return EncoderDecoderAdapter(module)
    if _is_unmodified_gpt2(module) and options.causal is not False and options.context_length is None:
        return GPT2Adapter(module)
    if is_transformers_model(module):
        return create_huggingface_adapter(
            module, tokenizer.separator_id, options.causal, options.context_length
        )
    token_count, has_mask_token = tokenizer.backend.get_vocab_size(), tokenizer.mask_id is not None
    return create_module_adapter(module, token_count, has_mask_token, options.causal, options.context_length)


def _is_unmodified_gpt2(module: nn.Module) -> bool:
    """A subclass, a replaced part or a removed mask must run through its own `forward`."""
    return (
        type(module) is GPT2Transformer
        and all(
            (
                type(part).__module__.startswith("gpt2viz.models.")
                or type(part) in (nn.Embedding, nn.ModuleList, nn.Softmax)
            )
            and "forward" not in vars(part)
            and (not isinstance(part, AttentionHead) or (part.causal and part.softmax.dim == -1))
            for part in module.modules()
        )
        and all(parameter.dtype == torch.float32 for parameter in module.parameters())
    )
