"""Record everything that one short forward pass does, so that `layout.py` can locate its hook points."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

from torch import Tensor, nn

from gpt2viz.adapters.observer import AttentionCall, AttentionObserver, iterate_tensors


@dataclass(eq=False)
class ModuleCall:
    """Tensors are copies, because the network may later modify the originals in place."""

    path: str
    module: nn.Module
    index: int  # in the order in which the calls started
    input: Tensor | None  # the first positional argument, as (token, width)
    attention_indices: range  # of the attention calls made during this call
    output: Tensor | None = None  # the result or its first element, as (token, width)
    results: tuple[Any, ...] = ()  # the result, if it is a tuple
    stop_index: int = 0  # the index of the first call that started after this one returned


@dataclass(frozen=True, eq=False)
class Probe:
    token_count: int
    attention_calls: dict[int, AttentionCall]  # every softmax, including those that are not attention
    depths: dict[int, int]  # by attention call: the longest chain of earlier calls that it depends on
    module_calls: list[ModuleCall]
    output: Tensor

    def count_calls(self, module: nn.Module) -> int:
        return sum(call.module is module for call in self.module_calls)


class _DependencyObserver(AttentionObserver):
    """Heads of one layer do not depend on each other, so they have equal depth however they are written."""

    def __init__(self) -> None:
        super().__init__()
        self.depths: dict[int, int] = {}
        self._tensor_depths: dict[int, tuple[Tensor, int]] = {}  # by id; the reference keeps the id unique

    def observe_call(self, func: Callable[..., Any], args: Any, kwargs: dict[str, Any], output: Any) -> None:
        inputs = {id(base): base for base in map(_get_base, iterate_tensors([args, list(kwargs.values())]))}
        depth = max((self._tensor_depths[key][1] for key in inputs if key in self._tensor_depths), default=0)
        index = self.call_count
        super().observe_call(func, args, kwargs, output)
        if self.call_count > index:
            self.depths[index] = depth
            depth += 1
        name = getattr(func, "__name__", "")
        is_in_place = name in ("__setitem__", "__iadd__") or (name.endswith("_") and name[0] != "_")
        for base in map(_get_base, iterate_tensors(args[:1] if is_in_place else output)):
            if depth and (is_in_place or id(base) not in inputs):
                self._tensor_depths[id(base)] = base, depth


def run_probe(network: nn.Module, run_network: Callable[[], Tensor], token_count: int) -> Probe:
    observer = _DependencyObserver()
    calls: list[ModuleCall] = []
    stack: list[ModuleCall] = []
    thread_id = threading.get_ident()

    def start_call(path: str, module: nn.Module, inputs: tuple[Any, ...]) -> None:
        if threading.get_ident() == thread_id:
            indices = range(observer.call_count, observer.call_count)
            calls.append(ModuleCall(path, module, len(calls), _copy_rows(inputs), indices))
            stack.append(calls[-1])

    def finish_call(module: nn.Module, inputs: tuple[Any, ...], output: Any) -> None:
        if threading.get_ident() == thread_id:
            call = stack.pop()
            call.output = _copy_rows(output)
            call.results = output if isinstance(output, tuple) else ()
            call.stop_index = len(calls)
            call.attention_indices = range(call.attention_indices.start, observer.call_count)

    with ExitStack() as handles:
        for path, module in network.named_modules():
            handles.enter_context(module.register_forward_pre_hook(partial(start_call, path)))
            handles.enter_context(module.register_forward_hook(finish_call))
        with observer:
            output = run_network()
    return Probe(token_count, observer.calls, observer.depths, calls, output)


def view_rows(tensor: Tensor) -> Tensor:
    """Return a (token, width) view of a batch of one sequence, whether it is batch-first or not."""
    if tensor.dim() == 3:
        return tensor[0] if len(tensor) == 1 else tensor[:, 0]
    return tensor[None] if tensor.dim() == 1 else tensor


def _copy_rows(values: Any) -> Tensor | None:
    tensor = values[0] if isinstance(values, tuple) and values else values
    if not isinstance(tensor, Tensor) or not tensor.is_floating_point():
        return None
    is_one_sequence = tensor.dim() == 2 or (tensor.dim() == 3 and 1 in tensor.shape[:2])
    return view_rows(tensor).clone() if is_one_sequence else None


def _get_base(tensor: Tensor) -> Tensor:
    return tensor if tensor._base is None else tensor._base
