"""Benchmarks of gpt2viz and its baselines: `python -m benchmarks`. See `docs/performance.md`."""
