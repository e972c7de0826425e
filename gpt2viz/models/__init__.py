"""The networks, written from scratch, with no I/O. Start at `gpt2.py`."""
