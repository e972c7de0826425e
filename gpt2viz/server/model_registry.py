"""The models that a server offers. A visitor's model name is only ever a key into this registry."""

import sys
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import torch

from gpt2viz.checkpoints.loading import load_runner
from gpt2viz.checkpoints.presets import (
    DEFAULT_MODEL,
    PRESETS,
    UNTRAINED_MODEL,
    WEIGHTS_DIRECTORY,
    ModelDescription,
    describe_model,
    resolve_model_name,
)
from gpt2viz.checkpoints.sources import HubRepository, downloaded_bytes
from gpt2viz.checkpoints.tokenizer_loading import load_gpt2_tokenizer
from gpt2viz.errors import InputError
from gpt2viz.server.memory_budget import MemoryBudget, ModelEntry
from gpt2viz.server.scheduler import run_in_thread
from gpt2viz.server.settings import ServerSettings
from gpt2viz.tracing.features import FEATURES, Feature, list_features
from gpt2viz.tracing.lm_head import replace_lm_head
from gpt2viz.tracing.runner import LMHeadType, ModelRunner
from gpt2viz.training.storage import RECORD_FILENAME
from gpt2viz.training.trainer import TWIN_NAMES

LOADING_TIMEOUT_SECONDS = 0.05
OFFLINE_DEFAULT_MODEL = "korean-tied"
MAX_QUOTED_NAME_LENGTH = 80
IN_MEMORY_SOURCE = "\0"  # no path or Hub id has this character
# Lessons and experiments need these, so every server offers them, even if its menu omits them.
BUILT_IN_MODELS = [name for name, preset in PRESETS.items() if not preset.download_megabytes]


class ModelListing(ModelDescription):
    is_ready: bool  # needs no download
    is_in_menu: bool
    features: list[Feature]  # may be incomplete until the model is loaded


class TwinPair(NamedTuple):
    directory: Path
    model_names: list[str]  # in the order of `TWIN_NAMES`


class ModelLoadingError(Exception):
    """The model is still loading; the client should retry."""

    def __init__(self, name: str) -> None:
        self.progress = {**describe_model(name), "downloaded": downloaded_bytes[name] // 1_000_000}


class ModelRegistry:
    def __init__(
        self,
        settings: ServerSettings,
        device: torch.device,
        runners: Mapping[str, ModelRunner] | None = None,
    ) -> None:
        """`runners` are models in memory, by name. With `settings.models`, they form the whole menu."""
        self.device = device
        self.twin_pairs: dict[str, TwinPair] = {}
        self._settings = settings
        self._sources: dict[str, str] = {}  # maps a public name to the argument of `load_runner`
        self.memory = MemoryBudget()
        self.has_in_memory_models = bool(runners)  # their weights can change
        self._pending_loads: dict[str, Future[None]] = {}
        self._lock = threading.RLock()
        self._loading_lock = threading.Lock()  # a reservation holds only while no other model loads
        default_menu = [DEFAULT_MODEL, *BUILT_IN_MODELS] if settings.is_public else list(PRESETS)
        for name, runner in (runners or {}).items():
            self._register_runner(name, runner)
        for source in settings.models or (() if runners else default_menu):
            self.register_model(source)
        self.default_model = next(iter(self._sources))
        self._unlisted_models = [name for name in BUILT_IN_MODELS if name not in self._sources]
        self._sources |= {name: name for name in self._unlisted_models}
        for language in ("korean", "english"):
            model_names = [f"{language}-{twin}" for twin in TWIN_NAMES]
            self.twin_pairs.setdefault(language, TwinPair(WEIGHTS_DIRECTORY / language, model_names))

    def register_model(self, source: str) -> str:
        """Add a model, or both twins in a directory, to the menu. Return its public name. Idempotent."""
        source = resolve_model_name(source)
        name = describe_model(source)["name"]
        with self._lock:
            while self._get_registered_source(name) not in (None, source):
                name += "+"
            if source not in PRESETS and (Path(source) / RECORD_FILENAME).is_file():
                model_names = [self.register_model(str(Path(source, twin))) for twin in TWIN_NAMES]
                self.twin_pairs[name] = TwinPair(Path(source), model_names)
            else:
                self._sources[name] = source
        return name

    def add_model(self, source: str) -> str:
        """Register and load a model that the user named, and return its public name.

        Raises `ModelLoadingError` until it has loaded. A model that fails to load is not kept in the menu.
        """
        name = self.register_model(str(Path(source).expanduser()) if source.startswith("~") else source)
        if name in self.twin_pairs:
            return self.twin_pairs[name].model_names[0]
        try:
            self.get_runner(name)
        except InputError:
            if name not in PRESETS:
                del self._sources[name]
            raise
        return name

    def load_initial_models(self) -> None:
        """Load the whole menu if it was given or the server is public, and otherwise the default model."""
        is_menu_fixed = bool(self._settings.models) or self.has_in_memory_models or self._settings.is_public
        menu = [name for name in self._sources if name not in self._unlisted_models]
        try:
            for name in menu if is_menu_fixed else [self.default_model]:
                if self.memory.get_entry(name) is None:
                    self._load_model(name, is_pinned=is_menu_fixed)
        except InputError as error:
            if is_menu_fixed:
                raise
            print(f"{error}\nStarting with the Korean twin, which needs no download.", file=sys.stderr)
            self.default_model = OFFLINE_DEFAULT_MODEL
        if UNTRAINED_MODEL in self._unlisted_models:
            try:
                load_gpt2_tokenizer()  # downloaded now, because a visitor must never cause a download
            except InputError as error:
                print(
                    f"{error}\nThe untrained model needs that tokenizer, and is unavailable.", file=sys.stderr
                )
                del self._sources[UNTRAINED_MODEL]

    def start_loading_built_in_models(self) -> None:
        """Load them in the background, so that a class does not wait when it first opens a lesson."""
        for name in BUILT_IN_MODELS:
            with suppress(ModelLoadingError, InputError):  # a request for the model reports any error
                self.get_runner(name)

    def list_models(self) -> list[ModelListing]:
        with self._lock:
            sources = dict(self._sources)
        return [self._create_listing(name, source) for name, source in sources.items()]

    def get_runners(self, names: Sequence[str]) -> list[ModelRunner]:
        """Return models that are needed together, so that loading one does not evict another."""
        names = [name or self.default_model for name in names]
        return [self.get_runner(name, names) for name in names]

    def get_runner(self, name: str, retained_names: Sequence[str] = ()) -> ModelRunner:
        """Raise `ModelLoadingError` while the model loads, so that other clients are not blocked."""
        name = name or self.default_model
        if name not in self._sources:
            quoted_name = name[:MAX_QUOTED_NAME_LENGTH]
            offered_names = ", ".join(self._sources)
            message = f"This server does not offer the model {quoted_name!r}. It offers: {offered_names}."
            raise InputError(message, "not_offered", model=quoted_name)
        if entry := self.memory.get_entry(name, is_use=True):
            self._pending_loads.pop(name, None)
            return entry.runner
        if name not in self._pending_loads:
            self._pending_loads[name] = run_in_thread(lambda: self._load_on_demand(name, retained_names))
        if wait([self._pending_loads[name]], LOADING_TIMEOUT_SECONDS).not_done:
            raise ModelLoadingError(name)
        self._pending_loads.pop(name).result()
        return self.get_runner(name, retained_names)

    def get_lm_head_variant(self, runner: ModelRunner, lm_head_type: LMHeadType) -> ModelRunner:
        entry = self.memory.get_entry(runner.name)
        variants = entry.variants if entry and entry.runner is runner else {}
        if lm_head_type not in variants:
            if lm_head_type == "fresh":
                self.memory.reserve_for_run(runner.name, runner.adapter.embeddings.token.nbytes)
            variants[lm_head_type] = replace_lm_head(runner, lm_head_type, share_memory=True)
        return variants[lm_head_type]

    def is_loaded(self, runner: ModelRunner) -> bool:
        entry = self.memory.get_entry(runner.name)
        return entry is not None and entry.runner is runner

    def is_offered(self, name: str) -> bool:
        return name in self._sources or name in self.twin_pairs

    def _register_runner(self, name: str, runner: ModelRunner) -> None:
        if not isinstance(name, str) or not name.strip():
            raise InputError(f"A model's name must be a non-empty string, got {name!r}.")
        while self._get_registered_source(name) is not None:
            name += "+"
        self._sources[name] = IN_MEMORY_SOURCE
        self.memory.store_entry(ModelEntry(replace(runner, name=name), is_pinned=True))

    def _get_registered_source(self, name: str) -> str | None:
        """Built-in names are reserved, even before they are registered."""
        if name in self.twin_pairs:
            return str(self.twin_pairs[name].directory)
        return self._sources.get(name, name if name in (*BUILT_IN_MODELS, "korean", "english") else None)

    def _create_listing(self, name: str, source: str) -> ModelListing:
        description = describe_model(source)
        if source == IN_MEMORY_SOURCE:
            description["title"] = name
        entry = self.memory.get_entry(name)
        is_twin = any(name in pair.model_names for pair in list(self.twin_pairs.values()))
        features: list[Feature] = []
        if entry:
            features = list_features(entry.runner.adapter)
        elif is_twin or description["group"] == "gpt2":
            features = list(FEATURES)  # a GPT-2 supports every feature
        return {
            **description,
            "name": name,
            "is_ready": bool(entry) or not description["megabytes"] or HubRepository(source).is_cached(),
            "is_in_menu": name not in self._unlisted_models,
            "features": features,
        }

    def _load_model(self, name: str, is_pinned: bool, retained_names: Sequence[str] = ()) -> None:
        source = self._sources[name]
        is_user_checkpoint = source in self._settings.models and source not in PRESETS
        options = self._settings.load_options if is_user_checkpoint else {}
        with ExitStack() as stack:

            def reserve_memory(weight_bytes: int) -> None:
                stack.enter_context(self._loading_lock)
                self.memory.reserve_for_model(name, weight_bytes, retained_names)

            runner = replace(load_runner(source, self.device, reserve_memory, **options), name=name)
            run = runner.run_tokens(runner.tokenize_text([0, 0]))  # pages in the weights
            if runner.adapter.output_type == "tokens":
                run.get_logits(-1)
            self.memory.store_entry(ModelEntry(runner, is_pinned))

    def _load_on_demand(self, name: str, retained_names: Sequence[str]) -> None:
        """A public server loads only its few built-in models on demand, and keeps them."""
        try:
            self._load_model(name, self._settings.is_public, retained_names)
        except InputError as error:
            if error.code != "other":
                raise
            raise InputError(str(error), "load_failed", model=name, cause=str(error)) from None
