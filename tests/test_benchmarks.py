"""Import checks for the benchmark modules that do not need the `benchmark` extra."""

import importlib

import pytest


@pytest.mark.parametrize("module_name", ["benchmarks.measurement", "benchmarks.server"])
def test_benchmark_module_imports(module_name):
    importlib.import_module(module_name)
