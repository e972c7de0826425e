"""Locate a model's files, on disk or on the Hugging Face Hub."""

import atexit
import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

lazy from huggingface_hub import HfApi, constants, errors, hf_hub_download, try_to_load_from_cache, utils

from gpt2viz.checkpoints.presets import PRESETS
from gpt2viz.errors import InputError

WEIGHT_FILENAMES = (
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
)
VOCABULARY_PATTERNS = "tokenizer.json", "vocab.json", "vocab.txt", "*.model", "*.spm"
METADATA_PATTERNS = (
    *VOCABULARY_PATTERNS,
    *("config.json", "generation_config.json", "adapter_config.json", "*.index.json"),
    *("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"),
    *("merges.txt", "bpe.codes", "target_vocab.json"),
)
LFS_POINTER_PREFIX = b"version https://git-lfs.github.com/spec/"
REVISION_TIMEOUT_SECONDS = 10
downloaded_bytes: Counter[str] = Counter()  # of the latest download, by the name that was loaded
_partial_files: set[Path] = set()


@dataclass(frozen=True)
class LocalDirectory:
    path: Path

    def __str__(self) -> str:
        return str(self.path)

    def find_file(self, *filenames: str) -> Path | None:
        """Return the first of `filenames` that exists."""
        paths = (self.path / filename for filename in filenames)
        return next((reject_lfs_pointer(path) for path in paths if path.is_file()), None)

    def get_file_size(self, filename: str) -> int | None:
        path = self.find_file(filename)
        return None if path is None else path.stat().st_size

    def has_vocabulary(self) -> bool:
        return any(any(self.path.glob(pattern)) for pattern in VOCABULARY_PATTERNS)


@dataclass(frozen=True)
class HubSnapshot(LocalDirectory):
    """One commit of a Hub repository. `path` is its directory in the cache."""

    repository: HubRepository
    remote_sizes: dict[str, int]  # by filename; empty if the Hub was not asked or did not answer

    def __str__(self) -> str:
        return self.repository.name

    def get_file_size(self, filename: str) -> int | None:
        return self.remote_sizes.get(filename) or super().get_file_size(filename)

    def find_file(self, *filenames: str) -> Path | None:
        """Return the first of `filenames` that is cached, or else download the first that exists."""
        if path := super().find_file(*filenames):
            return path
        filename = next((filename for filename in filenames if filename in self.remote_sizes), None)
        if filename is None:
            return None
        return reject_lfs_pointer(self.repository.download_file(filename, commit=self.path.name))

    def record_revision(self) -> None:
        """Call once the files are complete, so that an interrupted update leaves the old commit usable."""
        if self.remote_sizes and self.repository.revision != self.path.name:
            reference = self.path.parents[1] / "refs" / self.repository.revision
            with suppress(OSError):  # the cache may be read-only
                reference.parent.mkdir(parents=True, exist_ok=True)
                if not reference.exists() or reference.read_text() != self.path.name:
                    reference.write_text(self.path.name)


@dataclass(frozen=True)
class HubRepository:
    name: str  # owner/name, with an optional @revision

    @property
    def repository_id(self) -> str:
        return self.name.partition("@")[0]

    @property
    def revision(self) -> str:
        return self.name.partition("@")[2] or "main"

    def is_cached(self) -> bool:
        return self._find_cached_snapshot(requires_weights=True) is not None

    def open_snapshot(self, requires_weights: bool = True) -> HubSnapshot:
        """Resolve the revision and download the configuration and tokenizer files, but not the weights.

        The cache is used without asking for a preset, and for any model if the Hub does not answer.
        """
        cached = self._find_cached_snapshot(requires_weights)
        if cached and self.name in PRESETS and cached.has_vocabulary():
            return cached
        try:
            info = HfApi().model_info(
                self.repository_id,
                revision=self.revision,
                files_metadata=True,
                timeout=REVISION_TIMEOUT_SECONDS,
            )
        except Exception as error:  # includes the HTTP client's own exception types
            is_refusal = isinstance(error, errors.RepositoryNotFoundError | errors.RevisionNotFoundError)
            if cached and not is_refusal:
                return cached
            raise self._convert_error(error) from error
        sizes = {file.rfilename: file.size or 0 for file in info.siblings or ()}
        snapshot = HubSnapshot(self._get_cache_directory() / "snapshots" / str(info.sha), self, sizes)
        downloaded_bytes[self.name] = 0
        for filename in sizes:
            if "/" not in filename and any(fnmatch(filename, pattern) for pattern in METADATA_PATTERNS):
                snapshot.find_file(filename)
        return snapshot

    def download_file(self, filename: str, commit: str) -> Path:
        progress_class = create_progress_class(self.name, self._get_cache_directory() / "blobs")
        try:
            return Path(
                hf_hub_download(self.repository_id, filename, revision=commit, tqdm_class=progress_class)
            )
        except Exception as error:  # includes the HTTP client's own exception types
            raise self._convert_error(error) from error

    def _get_cache_directory(self) -> Path:
        return Path(constants.HF_HUB_CACHE, "--".join(["models", *self.repository_id.split("/")]))

    def _find_cached_snapshot(self, requires_weights: bool) -> HubSnapshot | None:
        for filename in ["config.json"] if requires_weights else ["config.json", "tokenizer.json"]:
            with suppress(InputError, ValueError):  # the files are incomplete, or the id is invalid
                path = try_to_load_from_cache(self.repository_id, filename, revision=self.revision)
                if isinstance(path, str):
                    snapshot = HubSnapshot(Path(path).parent, self, {})
                    if not requires_weights or find_weight_files(snapshot):
                        return snapshot
        return None

    def _convert_error(self, error: Exception) -> InputError:
        """The Hub explains a refusal in the exception itself; a connection error is in its cause."""
        is_answer = isinstance(error, errors.HfHubHTTPError)
        text = str(error if is_answer else error.__cause__ or error)
        cause = " ".join(re.sub(r"\(Request ID.*?\)", "", text).split())
        code = "download"
        if isinstance(error, errors.GatedRepoError):
            code = "gated_repository"
        elif isinstance(error, errors.RepositoryNotFoundError | errors.RevisionNotFoundError):
            code = "missing_repository"
        message = f"Cannot download {self.name} from the Hugging Face Hub: {cause}"
        return InputError(message, code, model=self.name, cause=cause)


def create_progress_class(name: str, blob_directory: Path) -> Any:
    """Return the `tqdm_class` for one file, which adds its progress to `downloaded_bytes[name]`."""
    initial_count = downloaded_bytes[name]
    byte_counts = {"written": 0, "received": 0}  # Xet reports both for the same file

    def add_bytes(counter: str, increment: float | None) -> int:
        previous_count = max(byte_counts.values())
        byte_counts[counter] += int(increment or 0)
        downloaded_bytes[name] = initial_count + max(byte_counts.values())
        return max(byte_counts.values()) - previous_count

    class CountingProgressBar(utils.tqdm):  # a lazy import of `tqdm` itself can resolve to its module
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(*args, **kwargs)
            with suppress(OSError, ValueError):  # the client has just created its file, which is the newest
                _partial_files.add(max(blob_directory.glob("*.incomplete"), key=_rank_partial_file))

        def update(self, n: float | None = 1) -> None:
            super().update(add_bytes("written", n))

        def update_transfer(self, n: float | None = 1) -> None:
            """With this method, Xet reports the transfer here instead of creating a second bar."""
            super().update(add_bytes("received", n))

        def set_transfer_postfix_str(self, postfix: str, refresh: bool = False) -> None:
            self.set_postfix_str(postfix, refresh)

    return CountingProgressBar


def _rank_partial_file(path: Path) -> tuple[bool, float]:
    """Another process may be writing to a file of its own, but that one is no longer empty."""
    status = path.stat()
    return status.st_size == 0, status.st_mtime


@atexit.register
def _remove_partial_files() -> None:
    """The Hub client removes its partial file in `finally`, which never runs on a daemon thread at exit."""
    for path in list(_partial_files):
        with suppress(OSError):
            path.unlink()


def reject_lfs_pointer(path: Path) -> Path:
    with suppress(OSError), path.open("rb") as file:
        if file.read(len(LFS_POINTER_PREFIX)) == LFS_POINTER_PREFIX:
            message = (
                f"{path} is a Git LFS pointer, not the file itself. Run `git lfs pull` in its repository."
            )
            raise InputError(message, "lfs_pointer", file=path.name)
    return path


def require_file(source: LocalDirectory, *filenames: str) -> Path:
    if path := source.find_file(*filenames):
        return path
    message = f"{source} has no {' or '.join(filenames)}."
    raise InputError(message, "missing_file", model=str(source), file=filenames[0])


def list_weight_filenames(source: LocalDirectory) -> list[str]:
    """Return the names of the weight files, without downloading any of them."""
    filenames = [filename for filename in WEIGHT_FILENAMES if source.get_file_size(filename) is not None]
    if filenames and not filenames[0].endswith(".json"):
        return filenames[:1]
    index = read_json(require_file(source, *filenames[:1] or WEIGHT_FILENAMES))
    return sorted(set(index.get("weight_map", {}).values()))


def find_weight_files(source: LocalDirectory) -> list[Path]:
    return [require_file(source, filename) for filename in list_weight_filenames(source)]


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path} must contain a JSON object.")
    return content
