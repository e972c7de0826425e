"""Store twins as two Hugging Face model directories and a training record."""

from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import TypedDict, cast

from gpt2viz.checkpoints.conversion import convert_to_huggingface
from gpt2viz.checkpoints.saving import replace_directory_atomically, save_model, validate_writable, write_json
from gpt2viz.checkpoints.sources import LocalDirectory, read_json, require_file
from gpt2viz.checkpoints.tokenizer_loading import END_OF_TEXT
from gpt2viz.errors import InputError
from gpt2viz.training.config import TrainingConfig
from gpt2viz.training.corpus import Corpus
from gpt2viz.training.trainer import TWIN_NAMES, EvaluationRecord, Twins

RECORD_FILENAME = "training.json"
RECORD_FORMAT = 1
_MODEL_FILENAMES = "config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"
_OUTPUT_PATHS = {
    Path(RECORD_FILENAME),
    *map(Path, TWIN_NAMES),
    *(Path(twin, filename) for twin in TWIN_NAMES for filename in _MODEL_FILENAMES),
}


class CorpusRecord(TypedDict):
    name: str
    sha256: str
    columns: list[str]


class TrainingRecord(TypedDict):
    """The content of `training.json`."""

    format: int
    corpus: CorpusRecord
    recipe: dict[str, float]  # the fields of `TrainingConfig`
    best: dict[str, float]  # the lowest validation loss, by twin
    curve: list[EvaluationRecord]


def validate_output_directory(output_directory: Path, overwrite: bool, required_bytes: int = 0) -> None:
    """Call before training, so that an unusable path or a full disk is reported before the work is done."""
    if output_directory.exists() and not output_directory.is_dir():
        raise InputError(f"{output_directory} is a file; the output must be a directory.")
    existing_paths = {
        path.relative_to(output_directory)
        for pattern in ("*", *(f"{twin}/*" for twin in TWIN_NAMES))
        for path in output_directory.glob(pattern)
    }
    if existing_paths and not overwrite:
        raise InputError(f"{output_directory} is not empty. Choose another directory, or pass --overwrite.")
    if foreign_paths := sorted(existing_paths - _OUTPUT_PATHS):
        raise InputError(
            f"{output_directory} contains {foreign_paths[0]}, which training did not write, "
            "so it is not overwritten."
        )
    validate_writable(output_directory, required_bytes)


def save_twins(
    twins: Twins, corpus: Corpus, config: TrainingConfig, output_directory: Path, overwrite: bool = False
) -> None:
    """Write `output_directory` atomically."""
    validate_output_directory(output_directory, overwrite)
    end_id = twins.tokenizer.token_to_id(END_OF_TEXT)
    tokenizer_config = {
        "model_max_length": config.block_size,
        **dict.fromkeys(("bos_token", "eos_token", "unk_token"), END_OF_TEXT),
    }
    record: TrainingRecord = {
        "format": RECORD_FORMAT,
        "corpus": {"name": corpus.name, "sha256": corpus.sha256, "columns": corpus.columns},
        "recipe": asdict(config),
        "best": {name: twins.get_best_loss(name) for name in TWIN_NAMES},
        "curve": twins.curve,
    }
    with replace_directory_atomically(output_directory) as staging_directory:
        for name, network in twins.networks.items():
            model_config, state_dict = convert_to_huggingface(network)
            model_config |= {"bos_token_id": end_id, "eos_token_id": end_id}
            save_model(staging_directory / name, model_config, state_dict, twins.tokenizer)
            write_json(staging_directory / name / "tokenizer_config.json", tokenizer_config)
        write_json(staging_directory / RECORD_FILENAME, record)


def read_training_record(directory: Path) -> TrainingRecord:
    path = directory / RECORD_FILENAME
    record = read_json(path)
    if record.get("format") != RECORD_FORMAT:
        raise InputError(f"{path} has format {record.get('format')!r}; this version reads {RECORD_FORMAT}.")
    if missing_keys := sorted(TrainingRecord.__required_keys__ - record.keys()):
        raise InputError(f"{path} has no {missing_keys[0]!r}.")
    return cast(TrainingRecord, record)


def validate_saved_twins(directory: Path) -> None:
    """Raise `InputError` if the training record is unreadable or a model file is missing."""
    read_training_record(directory)
    for twin, filename in product(TWIN_NAMES, _MODEL_FILENAMES):
        require_file(LocalDirectory(directory / twin), filename)
