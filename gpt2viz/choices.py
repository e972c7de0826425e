"""Option values that the command line lists in its help, which must not wait for PyTorch's import."""

from typing import Literal

AttentionType = Literal["encoder", "decoder", "cross"]
Level = Literal["word", "token"]
Measure = Literal["weight", "value-norm", "rollout"]
