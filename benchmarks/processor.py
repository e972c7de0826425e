"""The processor's name, and its measured speed on the product that dominates a trace."""

import os
import platform
import re
from pathlib import Path

import torch

from benchmarks.measurement import time_call
from gpt2viz.models.packed_linear import Linear, set_frozen

CPU_INFO_PATH = Path("/proc/cpuinfo")
ROW_COUNT, INPUT_WIDTH, OUTPUT_WIDTH = 256, 768, 3072


def describe_processor() -> str:
    name = platform.processor() or platform.machine()
    if CPU_INFO_PATH.exists():
        fields = dict(re.findall(r"^(.+?)\s*: (.*)$", CPU_INFO_PATH.read_text(), re.MULTILINE))
        name = f"{fields.get('model name', name)} (family {fields.get('cpu family', 'unknown')})"
    capability = torch.backends.cpu.get_cpu_capability()
    return f"{name}, {capability}, {os.cpu_count()} cores, {measure_gigaflops():.0f} GFLOP/s"


@torch.no_grad()
def measure_gigaflops() -> float:
    layer = Linear(INPUT_WIDTH, OUTPUT_WIDTH)
    set_frozen(layer, True)
    inputs = torch.randn(ROW_COUNT, INPUT_WIDTH)
    shortest_ms = min(time_call(layer, inputs) for _ in range(100))
    return 2 * ROW_COUNT * INPUT_WIDTH * OUTPUT_WIDTH / shortest_ms / 1e6
