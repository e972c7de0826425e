"""Continue a run token by token."""

from dataclasses import dataclass

import torch
from torch import Tensor

from gpt2viz.errors import InputError
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.validation import validate_integer, validate_positive_number


@dataclass(frozen=True)
class SamplingConfig:
    temperature: float = 0.0  # 0 is greedy
    top_k: int | None = None
    top_p: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.temperature != 0:
            validate_positive_number("temperature, unless it is 0 (greedy),", self.temperature)
        if self.top_k is not None:
            validate_integer("top_k", self.top_k, minimum=1)
        if self.top_p is not None:
            validate_positive_number("top_p", self.top_p, maximum=1)
        validate_integer("seed", self.seed)


def compute_probabilities(logits: Tensor, temperature: float) -> Tensor:
    """Subtracting the maximum first prevents overflow at a temperature near 0."""
    return ((logits.double() - logits.max()) / temperature).softmax(-1)


def sample_next_token(run: RunResult, sampling: SamplingConfig) -> int:
    """The random state depends only on the seed and the position, so pausing changes no token."""
    _require_decoder(run)
    logits = run.get_logits(-1)
    if sampling.temperature == 0:
        return int(logits.argmax())
    token_ids = torch.arange(len(logits))
    if sampling.top_k is not None:
        token_ids = logits.topk(min(sampling.top_k, len(logits))).indices
    probabilities = compute_probabilities(logits[token_ids], sampling.temperature)
    if sampling.top_p is not None:
        probabilities, order = probabilities.sort(descending=True)
        token_ids = token_ids[order]
        probabilities = probabilities * (probabilities.cumsum(0) - probabilities < sampling.top_p)
    generator = torch.Generator().manual_seed((int(sampling.seed) * 1_000_003 + len(run.source)) % 2**63)
    return int(token_ids[torch.multinomial(probabilities, 1, generator=generator)])


def generate_tokens(run: RunResult, token_count: int, sampling: SamplingConfig) -> RunResult:
    """Return the run with `token_count` more tokens, or fewer if the model emits its end token."""
    _require_decoder(run)
    runner = run.runner
    context_length = runner.adapter.context_length
    if len(run.source) + validate_integer("n", token_count, minimum=0) > context_length:
        raise InputError(
            f"Cannot add {token_count:,} tokens to {len(run.source):,}; "
            f"the context length of {runner.name} is {context_length:,}."
        )
    run.validate_weights()
    for _ in range(token_count):
        token_id = sample_next_token(run, sampling)
        run = runner.run_tokens(
            run.source.append_ids([token_id]),
            interventions=run.activations.interventions,
            previous_run=run,
            weight_version=run.weight_version,
        )
        if token_id in runner.tokenizer.end_ids:
            break
    return run


def _require_decoder(run: RunResult) -> None:
    architecture = run.runner.adapter.architecture
    if architecture != "decoder":
        message = f"Generation requires a decoder; {run.runner.name} is an {architecture}."
        raise InputError(message, "unsupported_feature")
    run.runner.require_token_output()
