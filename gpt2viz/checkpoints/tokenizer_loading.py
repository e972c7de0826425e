"""Load the tokenizer that belongs to a checkpoint, or convert the one that a caller passes."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tokenizers

from gpt2viz.adapters.huggingface_io import read_tokenizer
from gpt2viz.checkpoints.presets import DEFAULT_MODEL, PRESETS, is_hub_id, resolve_model_name
from gpt2viz.checkpoints.sources import HubRepository, HubSnapshot, LocalDirectory, read_json
from gpt2viz.checkpoints.tensor_files import read_character_list
from gpt2viz.errors import InputError
from gpt2viz.tokenization.tokenizer import Tokenizer

END_OF_TEXT = "<|endoftext|>"
GPT2_VOCAB_SIZES = 50257, 50304  # as released, and as padded by nanoGPT
GENERIC_TOKENIZER_CLASS = "TokenizersBackend"  # transformers applies tokenizer.json as it is
_SPECIAL_TOKEN_FIELDS = "bos_token", "eos_token", "unk_token", "mask_token"

Config = dict[str, Any]


def load_gpt2_tokenizer() -> Tokenizer:
    return resolve_tokenizer(DEFAULT_MODEL, {})


def load_tokenizer(source: LocalDirectory, config: Config) -> Tokenizer:
    """A GPT-2 without tokenizer files gets the released tokenizer, if its `vocab_size` matches."""
    path = source.find_file("tokenizer.json")
    if path is None and not source.has_vocabulary():
        tokenizer_config = source.find_file("tokenizer_config.json")
        if config.get("model_type") == "gpt2" or tokenizer_config is None:
            return load_default_tokenizer(str(source), config.get("vocab_size", 50257), config)
    if path is not None:
        backend = _read_backend(path)
        if _is_backend_complete(source, config, backend):
            return _create_tokenizer(backend, config)
    return _convert_transformers_tokenizer(read_tokenizer(str(source), source.path), config)


def load_default_tokenizer(name: str, vocab_size: int | None, config: Config) -> Tokenizer:
    if vocab_size in GPT2_VOCAB_SIZES and config.get("model_type", "gpt2") == "gpt2":
        return load_gpt2_tokenizer()
    raise InputError(
        f"{name} has no tokenizer files, and its vocabulary is not GPT-2's. Pass tokenizer (--tokenizer): "
        "a Hub id, a path, a tokenizer object or a list of characters.",
        "missing_tokenizer",
        model=name,
    )


def resolve_tokenizer(value: Any, config: Config) -> Tokenizer:
    """Convert the `tokenizer` argument of `load`. An object is copied, so that the caller's is unchanged."""
    if isinstance(value, str | os.PathLike):
        return _load_named_tokenizer(resolve_model_name(os.fspath(value)), config)
    if isinstance(value, list | tuple):
        return _create_tokenizer(create_character_backend(value), config)
    if hasattr(value, "convert_ids_to_tokens"):
        return _convert_transformers_tokenizer(value, config)
    if hasattr(value, "to_str"):
        return _create_tokenizer(tokenizers.Tokenizer.from_str(value.to_str()), config)
    raise InputError(
        "tokenizer must be a transformers or tokenizers object, a name such as 'gpt2', a path, or a list of "
        f"characters, got {type(value).__name__}."
    )


def create_character_backend(characters: Sequence[Any]) -> tokenizers.Tokenizer:
    are_characters = all(isinstance(item, str) and len(item) == 1 for item in characters)
    if not characters or not are_characters or len(set(characters)) < len(characters):
        raise InputError(
            "A character vocabulary must list distinct single characters, in the order of their ids."
        )
    vocabulary = {character: token_id for token_id, character in enumerate(characters)}
    backend = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, []))
    backend.decoder = tokenizers.decoders.Fuse()
    return backend


def _load_named_tokenizer(name: str, config: Config) -> Tokenizer:
    path = Path(name).expanduser()
    directory = PRESETS[name].directory if name in PRESETS else path
    if path.is_file():
        if path.suffix == ".pkl":
            return resolve_tokenizer(read_character_list(path), config)
        return _create_tokenizer(_read_backend(path), config)
    if directory is not None and directory.is_dir():
        source = LocalDirectory(directory)
    elif is_hub_id(name):
        source = snapshot = HubRepository(name).open_snapshot(requires_weights=False)
        if not snapshot.repository.is_cached():  # keeps a cached commit that has weights reachable
            snapshot.record_revision()
    else:
        raise InputError(f"Unknown tokenizer {name!r}. Pass a preset, a Hub id (owner/name) or a path.")
    config_path = source.find_file("config.json")
    return load_tokenizer(source, (read_json(config_path) if config_path else {}) | config)


def _read_backend(path: Path) -> tokenizers.Tokenizer:
    try:
        return tokenizers.Tokenizer.from_file(str(path))
    except Exception as error:  # tokenizers raises plain `Exception`
        raise InputError(f"Cannot read {path}: {error}") from error


def _is_backend_complete(source: LocalDirectory, config: Config, backend: tokenizers.Tokenizer) -> bool:
    """Return whether tokenizer.json alone gives the model's own ids, which saves importing transformers."""
    if isinstance(source, HubSnapshot) and source.repository.name in PRESETS:
        return True
    if config.get("model_type") == "gpt2" and "ByteLevel" not in repr(backend.pre_tokenizer):
        return True  # KoGPT2 and its fine-tunes, which transformers would rebuild as a byte-level BPE
    if source.find_file("added_tokens.json", "special_tokens_map.json"):
        return False
    path = source.find_file("tokenizer_config.json")
    added_tokens = [token.content for token in backend.get_added_tokens_decoder().values()]
    return all(
        field == "model_max_length"
        or (field == "tokenizer_class" and value == GENERIC_TOKENIZER_CLASS)
        or (field in _SPECIAL_TOKEN_FIELDS and value in added_tokens)
        for field, value in (read_json(path) if path else {}).items()
    )


def _convert_transformers_tokenizer(original: Any, config: Config) -> Tokenizer:
    if hasattr(original, "backend_tokenizer"):
        backend = tokenizers.Tokenizer.from_str(original.backend_tokenizer.to_str())
        tokenizer = _create_tokenizer(backend, config, original.bos_token_id, original.eos_token_id)
    else:  # written in Python, as Marian's is: `backend` only holds the vocabulary
        backend = tokenizers.Tokenizer(tokenizers.models.WordLevel(original.get_vocab(), original.unk_token))
        backend.add_special_tokens(original.all_special_tokens)
        tokenizer = _create_tokenizer(backend, config, original.bos_token_id, original.eos_token_id)
        tokenizer.python_tokenizer = original
    if original.mask_token_id is not None:
        tokenizer.mask_id = original.mask_token_id
    return tokenizer


def _create_tokenizer(
    backend: tokenizers.Tokenizer, config: Config, bos_id: int | None = None, eos_id: int | None = None
) -> Tokenizer:
    def list_valid_ids(*candidates: Any) -> list[int]:
        """Return the ids in the first candidate that has any in the vocabulary. A candidate may be a list."""
        for candidate in (*candidates, backend.token_to_id(END_OF_TEXT)):
            values = candidate if isinstance(candidate, list) else [candidate]
            if ids := [
                item for item in values if isinstance(item, int) and 0 <= item < backend.get_vocab_size()
            ]:
                return ids
        return []

    start_ids = list_valid_ids(config.get("decoder_start_token_id"), config.get("bos_token_id"), bos_id)
    return Tokenizer(backend, next(iter(start_ids), None), list_valid_ids(config.get("eos_token_id"), eos_id))
