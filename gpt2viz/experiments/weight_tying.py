"""Measure the effects of weight tying on one text."""

from dataclasses import dataclass, replace
from typing import NamedTuple, TypedDict

import torch
from torch import Tensor
from torch.nn import functional as F

from gpt2viz.adapters.base import Embeddings
from gpt2viz.analysis.direct_effects import compute_direct_effects
from gpt2viz.errors import InputError
from gpt2viz.tokenization.sequence import TokenSequence
from gpt2viz.tracing.lm_head import replace_lm_head
from gpt2viz.tracing.replay import record_residual_components
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.tracing.runner import ModelRunner

DAMPING = 1e-3  # regularizes the whitening of nearly equal hidden states
# A token is unseen if this many rows of `lm_head`, counting its own, are within this cosine of its row.
UNSEEN_CLUSTER_SIZE = 4
UNSEEN_COSINE = 0.95
NEIGHBOR_CHUNK_SIZE = 16


@dataclass(frozen=True)
class TextEvaluation:
    log_probabilities: Tensor  # (token, vocabulary)
    losses: Tensor  # (token - 1,): the cross-entropy of each actual next token
    is_repetition: Tensor  # (token,): whether the top prediction equals the input token


class SelfLogitTerms(TypedDict):
    embedding: float
    position: float
    layers: float


class ScaledRuns(NamedTuple):
    tied: RunResult
    untied: RunResult
    terms: SelfLogitTerms  # of the tied run


class FineTuningResult(NamedTuple):
    runner: ModelRunner
    losses: list[float]  # before each step, and after the last
    row_distances: Tensor  # (vocabulary,): from each row of `lm_head` to the same row of the embedding


def evaluate_text(run: RunResult) -> TextEvaluation:
    token_ids = torch.tensor(run.source.ids)
    logits = run.compute_all_logits()
    run.logits_cache.setdefault(
        len(logits) - 1, logits[-1].clone()
    )  # saves `get_logits` reading lm_head again
    log_probabilities = logits.log_softmax(-1)
    losses = F.nll_loss(log_probabilities[:-1], token_ids[1:], reduction="none")
    return TextEvaluation(log_probabilities, losses, log_probabilities.argmax(-1) == token_ids)


def compute_divergence(tied: TextEvaluation, untied: TextEvaluation) -> Tensor:
    """Return KL(tied ‖ untied) at each position, in nats."""
    terms = F.kl_div(untied.log_probabilities, tied.log_probabilities, reduction="none", log_target=True)
    return terms.sum(-1)


def run_scaled_embeddings(
    runner: ModelRunner, untied_runner: ModelRunner, tokens: TokenSequence, scale: float
) -> ScaledRuns:
    """Run the tied `runner` and its untied variant as if both embedding tables were multiplied by `scale`.

    Scaling the whole token table would take longer than the pass. So the pass uses a table of only the text's
    rows, and the tied logits use (scale · h) Eᵀ = h (scale · E)ᵀ. Only the logits of the runs may be used.
    """
    token_table, position_table = runner.adapter.embeddings
    embeddings = Embeddings(token_table[list(tokens.ids)] * scale, position_table * scale)
    text_runner = ModelRunner(
        runner.name, runner.adapter.replace_embeddings(embeddings), runner.tokenizer, "tied"
    )
    text_run = text_runner.run_tokens(replace(tokens, ids=tuple(range(len(tokens)))))

    final_hidden = text_run.compute_final_hidden(slice(None))

    def create_run(output_runner: ModelRunner, factor: float) -> RunResult:
        activations = replace(text_run.activations, hidden=final_hidden * factor, is_last_mlp_deferred=False)
        return RunResult(output_runner, tokens, tokens, activations, output_runner.get_weight_version())

    return ScaledRuns(create_run(runner, scale), create_run(untied_runner, 1), decompose_self_logit(text_run))


def decompose_self_logit(run: RunResult) -> SelfLogitTerms:
    """Decompose the last token's logit for itself.

    In a tied model, `embedding` is the squared norm of that token's embedding, scaled by the final LayerNorm.
    """
    effects = compute_direct_effects(record_residual_components(run), run.source.ids[-1])
    block_total = effects.heads.sum() + effects.attention_biases.sum() + effects.mlps.sum()
    return {
        "embedding": effects.token_embedding,
        "position": effects.position_embedding,
        "layers": float(block_total) + effects.final_bias,
    }


@torch.no_grad()
def fine_tune_lm_head(run: RunResult, step_count: int) -> FineTuningResult:
    """Minimize the loss on the run's text, training only a copy of the embedding as `lm_head`.

    GPT-2's final hidden states are nearly parallel, so plain gradient descent learns little except token
    frequency. Each step is therefore whitened by their covariance. The total update is then a linear
    combination of one direction for each position, so only its coefficients are updated in the loop.
    """
    if len(run.source) < 2:
        raise InputError("Fine-tuning needs a text of at least two tokens.", "one_token")
    if not run.runner.adapter.supports_all("linear_logits"):
        raise InputError(
            f"Fine-tuning requires linear logits, which {run.runner.name} lacks.", "unsupported_feature"
        )
    run.validate_weights()
    runner = replace_lm_head(run.runner, "copy")
    lm_head = runner.adapter.unembedding
    hidden = run.compute_final_hidden(slice(-1))  # (T, C)
    targets = torch.tensor(run.source.ids[1:], device=hidden.device)
    gram = hidden @ hidden.T
    directions = torch.linalg.solve(gram + torch.diag(gram.diagonal() * DAMPING), hidden)  # (T, C)
    initial_logits = lm_head(hidden)  # (T, V)
    overlaps = hidden @ directions.T  # (T, T)
    coefficients = torch.zeros_like(initial_logits)
    losses = []
    for step in range(step_count + 1):
        logits = initial_logits + overlaps @ coefficients
        losses.append(F.cross_entropy(logits, targets).item())
        if step < step_count:
            coefficients -= logits.softmax(-1) - F.one_hot(targets, logits.shape[1])  # the loss's gradient
    update = coefficients.T @ directions  # (V, C)
    lm_head.get_parameter("weight").add_(update)
    return FineTuningResult(runner, losses, update.norm(dim=1).cpu())


def detect_unseen_tokens(unit_unembedding: Tensor, token_ids: Tensor) -> Tensor:
    """Return which of `token_ids` training barely saw. The rows of `unit_unembedding` have length 1.

    A token that is never the target gets the same gradient as every other such token, so their rows of
    `lm_head` become parallel. This reads that from the weights, because saved twins have no token counts.
    """
    cosines = unit_unembedding[token_ids] @ unit_unembedding.T
    return (cosines >= UNSEEN_COSINE).sum(1) >= UNSEEN_CLUSTER_SIZE


def find_nearest_tokens(
    embedding: Tensor, unembedding: Tensor, token_id: int, k: int = 6
) -> dict[str, list[tuple[int, float]]] | None:
    """Return the ids and cosines of the `k` nearest seen tokens in the "input" and the "output" embedding.

    Returns None if training barely saw `token_id` itself.
    """
    unit_rows = {"input": F.normalize(embedding.detach()), "output": F.normalize(unembedding.detach())}
    if detect_unseen_tokens(unit_rows["output"], torch.tensor([token_id])).item():
        return None
    neighbors = {}
    for name, rows in unit_rows.items():
        cosines = rows @ rows[token_id]
        nearest_ids: list[int] = []
        for candidates in cosines.argsort(descending=True).split(NEIGHBOR_CHUNK_SIZE):
            is_excluded = detect_unseen_tokens(unit_rows["output"], candidates) | (candidates == token_id)
            nearest_ids += candidates[~is_excluded].tolist()
            if len(nearest_ids) >= k:
                break
        neighbors[name] = [(neighbor_id, float(cosines[neighbor_id])) for neighbor_id in nearest_ids[:k]]
    return neighbors
