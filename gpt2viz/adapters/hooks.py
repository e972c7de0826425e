"""Forward hooks that belong to one call on one thread."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn
from torch.utils.hooks import RemovableHandle

from gpt2viz.adapters.base import HookSite

# Receives a hook site's tensor. Returning a tensor replaces it.
TensorCallback = Callable[[Tensor], Tensor | None]

_registration_lock = threading.Lock()  # PyTorch numbers hooks with a counter that is not thread-safe


class _ThreadState(threading.local):
    def __init__(self) -> None:
        self.scope = object()


_thread_state = _ThreadState()


def get_hook_scope() -> object:
    """Return a value that differs between threads, and inside `suspend_hooks`."""
    return _thread_state.scope


@contextmanager
def suspend_hooks() -> Iterator[None]:
    """Hide the passes in this context from the thread's existing hooks, so that passes can be nested."""
    outer_scope, _thread_state.scope = _thread_state.scope, object()
    try:
        yield
    finally:
        _thread_state.scope = outer_scope


@dataclass(frozen=True)
class ThreadLocalHook:
    """Modules are shared, so a hook ignores the forward passes of other threads and other scopes."""

    site: HookSite
    callback: TensorCallback
    scope: object

    def __call__(self, module: nn.Module, inputs: tuple[Any, ...], output: Any = None) -> Any:
        if _thread_state.scope is not self.scope:
            return None
        values = inputs if self.site.side == "input" else output
        if not isinstance(values, tuple):
            return self.callback(values)
        replacement = self.callback(values[self.site.tuple_index])
        if replacement is None:
            return None
        replaced_values = list(values)
        replaced_values[self.site.tuple_index] = replacement
        return tuple(replaced_values)


class HookRegistry:
    def __init__(self) -> None:
        self._handles: list[RemovableHandle] = []

    def add_hook(
        self, module: nn.Module, site: HookSite, callback: TensorCallback, is_first: bool = False
    ) -> None:
        """Hooks on one site run in the order in which they were added, except for one that `is_first`."""
        register = module.register_forward_pre_hook if site.side == "input" else module.register_forward_hook
        with _registration_lock:
            self._handles.append(
                register(ThreadLocalHook(site, callback, get_hook_scope()), prepend=is_first)
            )

    def remove_hooks(self) -> None:
        for handle in self._handles:
            handle.remove()


class _SiteReached(Exception):
    """Ends a forward pass early."""


def run_until_site(module: nn.Module, site: HookSite, run_network: Callable[[], Tensor]) -> Tensor:
    """Return the tensor at `site` of `module`, and skip the rest of the pass; or else the pass's result."""

    def stop_pass(tensor: Tensor) -> None:
        raise _SiteReached(tensor)

    hooks = HookRegistry()
    try:
        hooks.add_hook(module, site, stop_pass, is_first=site.side == "input")
        return run_network()
    except _SiteReached as reached:
        return reached.args[0]
    finally:
        hooks.remove_hooks()
