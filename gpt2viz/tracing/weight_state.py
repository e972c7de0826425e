"""Detect changes to a network's weights.

Until a caller has obtained the network, nothing can change it: its layers use packed weights and no check is
needed. Once it is exposed, any edit is possible, including edits through `.data` or a NumPy view that PyTorch
does not version. The layers then use the live weights, and changes are detected from the values themselves.
"""

import hashlib
import threading
from collections.abc import Iterable
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from gpt2viz.adapters.hooks import ThreadLocalHook
from gpt2viz.tracing.hooks import disable_autocast

_IGNORED_ATTRIBUTES = frozenset({"training", "is_frozen", "_output_capturing_hooks_installed"})
# transformers installs these hooks when a caller first requests `output_attentions`. They only read.
_IGNORED_HOOK_MODULE = "transformers.utils.output_capturing"


class Fingerprint(NamedTuple):
    digest: bytes
    has_user_hooks: bool


class WeightMonitor:
    """Tracks one group of modules. Runners that share the modules share the monitor."""

    def __init__(self) -> None:
        self.lock = threading.RLock()  # held while an exposed network is in evaluation mode
        self._initial_fingerprint: Fingerprint | None = None

    @property
    def is_exposed(self) -> bool:
        return self._initial_fingerprint is not None

    def mark_exposed(self, modules: Iterable[nn.Module]) -> None:
        if not self.is_exposed:
            self._initial_fingerprint = compute_fingerprint(modules)

    def get_version(self, modules: Iterable[nn.Module]) -> Fingerprint | None:
        """Return the current fingerprint, or None if `modules` are as they were loaded."""
        if not self.is_exposed:
            return None
        fingerprint = compute_fingerprint(modules)
        return None if fingerprint == self._initial_fingerprint else fingerprint

    def __getstate__(self) -> dict[str, Any]:
        return {"_initial_fingerprint": self._initial_fingerprint}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, lock=threading.RLock())


class WeightVersion(NamedTuple):
    body: Fingerprint | None = None
    unembedding: Fingerprint | None = None

    @property
    def has_user_hooks(self) -> bool:
        return any(fingerprint.has_user_hooks for fingerprint in self if fingerprint)


@torch.no_grad()
def compute_fingerprint(modules: Iterable[nn.Module]) -> Fingerprint:
    """Hash the class, scalar attributes, hooks and own tensors of each module, without its submodules."""
    digest = hashlib.sha256()
    has_user_hooks = False
    for module in modules:
        attributes = {
            name: value
            for name, value in vars(module).items()
            if isinstance(value, int | float | str) and name not in _IGNORED_ATTRIBUTES
        }
        hook_ids = _get_user_hook_ids(module)
        has_user_hooks |= bool(hook_ids)
        digest.update(repr((type(module), attributes, hook_ids)).encode())
        for tensor in chain(module.parameters(recurse=False), module.buffers(recurse=False)):
            digest.update(_summarize_tensor(tensor).double().cpu().numpy().tobytes())
    return Fingerprint(digest.digest(), has_user_hooks)


def _get_user_hook_ids(module: nn.Module) -> list[int]:
    """A `forward` that was assigned to the instance counts as a hook."""
    hooks = module._forward_pre_hooks.copy() | module._forward_hooks.copy()
    hook_ids = [
        hook_id
        for hook_id, hook in hooks.items()
        if not isinstance(hook, ThreadLocalHook) and getattr(hook, "__module__", None) != _IGNORED_HOOK_MODULE
    ]
    return [*hook_ids, id(module.forward)] if "forward" in vars(module) else hook_ids


def _summarize_tensor(tensor: Tensor) -> Tensor:
    """Reduce a matrix to its product with a fixed random vector.

    That reads the matrix once, on its own device, and misses only a change below its rounding error.
    """
    if tensor.dim() != 2 or not tensor.is_floating_point():
        return tensor
    with disable_autocast():
        return tensor @ _create_projection_vector(tensor.shape[1]).to(tensor)


@cache
def _create_projection_vector(length: int) -> Tensor:
    return torch.empty(length).uniform_(1, 2, generator=torch.Generator().manual_seed(length))
