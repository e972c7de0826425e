"""The context of a recorded forward pass, whose hooks are removed when it ends."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

import torch

from gpt2viz.adapters.base import ModelAdapter
from gpt2viz.adapters.hooks import HookRegistry, suspend_hooks


def disable_autocast() -> AbstractContextManager[object]:
    stack = ExitStack()
    for device_type in ("cpu", "cuda"):
        if torch.is_autocast_enabled(device_type):
            stack.enter_context(torch.autocast(device_type, enabled=False))
    return stack


@contextmanager
def open_hook_context() -> Iterator[HookRegistry]:
    """Disable gradients and any autocast of the caller, and remove the registry's hooks on exit."""
    hooks = HookRegistry()
    try:
        with torch.no_grad(), disable_autocast():
            yield hooks
    finally:
        hooks.remove_hooks()


@contextmanager
def yield_between_layers(adapter: ModelAdapter, yield_control: Callable[[], None] | None) -> Iterator[None]:
    """Call `yield_control` at once, and then in each layer of every pass in this context.

    `yield_control` may run other passes of the same network, and may raise to end this one.
    """

    def suspend_pass(_activation: torch.Tensor) -> None:
        assert yield_control is not None
        with suspend_hooks(), torch.inference_mode(False):
            yield_control()

    hooks = HookRegistry()
    try:
        if yield_control:
            yield_control()
            sites = *adapter.attention_sites.values(), adapter.hook_sites.get("residual_input")
            for site in filter(None, sites):
                for module in adapter.get_site_modules(site):
                    hooks.add_hook(module, site, suspend_pass)
        yield
    finally:
        hooks.remove_hooks()
