"""Utilities shared by the tests, the benchmarks and the screenshot script."""

import sys

if "pytest" in sys.modules:  # The benchmarks import this package without pytest installed.
    sys.modules["pytest"].register_assert_rewrite("tests.support.references")
