"""The computations behind the Learn tab."""

import math
from functools import cache
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gpt2viz.analysis.attention_matrix import AttentionMatrix
from gpt2viz.analysis.axis import Axis
from gpt2viz.errors import InputError
from gpt2viz.models.attention import AttentionHead, MultiHeadAttention, mask_future_keys
from gpt2viz.models.encoder_decoder import sinusoidal_positions
from gpt2viz.models.initialization import create_uninitialized_model, initialize_parameters
from gpt2viz.tokenization.sequence import TokenSequence
from gpt2viz.tracing.recording import record_hook_points
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.tracing.runner import ModelRunner
from gpt2viz.validation import validate_index

PositionEncoding = Literal["none", "sinusoidal", "learned"]
INFLUENCE_DISTANCES = 1, 2, 4, 8, 16, 32, 64, 128
MEASURED_DISTANCES = sorted(
    {*range(8), *INFLUENCE_DISTANCES}
)  # The picture draws every step of a short chain.
INFLUENCE_LAYER_WIDTH = 32


class WeightedSum(NamedTuple):
    user_weights: Tensor  # (word,)
    head_weights: Tensor  # (word,)
    values: Tensor  # (word, head width): the mean over each word's tokens
    output: Tensor  # (head width,)


class WorkedExample(NamedTuple):
    scores: Tensor
    weights: Tensor
    output: Tensor


class AblationChange(NamedTuple):
    before_projection: Tensor  # (width,): the heads' outputs, concatenated
    after_projection: Tensor  # (width,)


class ShuffleEffect(NamedTuple):
    """Every word axis is in the original order."""

    original_weights: Tensor  # (query word, key word): the mean over the heads
    shuffled_weights: Tensor  # (query word, key word)
    changes: Tensor  # (word,): the change in the attention output, relative to its norm


class BlockResult(NamedTuple):
    mlp_hidden: Tensor  # (MLP width,): after the activation
    output: Tensor  # (width,)


def compute_weighted_sum(run: RunResult, layer: int, head: int, slider_values: list[float]) -> WeightedSum:
    """Normalize `slider_values`, one for each word, and apply them to a real head's value vectors."""
    matrix = AttentionMatrix(run, "decoder")
    words = matrix.keys.positions
    head_weights = matrix.compute_values(layer, head, words[-1:])[0]
    amounts = torch.tensor((slider_values + [0.0] * len(words))[: len(words)]).clamp(0, 1)
    if not amounts.any():
        amounts = torch.ones(len(words))
    user_weights = amounts / amounts.sum()
    token_values = run.get_values()[layer][head].cpu()
    values = matrix.keys.merge_tokens(token_values, words, dim=0, mean=True)
    return WeightedSum(user_weights, head_weights, values, user_weights @ values)


def create_example_matrices() -> list[Tensor]:
    generator = torch.Generator().manual_seed(42)
    return [torch.randn(3, 4, generator=generator) for _ in "QKV"]


def compute_worked_example(
    query: Tensor, key: Tensor, value: Tensor, is_scaled: bool, is_causal: bool
) -> WorkedExample:
    scores = query @ key.T
    if is_scaled:
        scores /= math.sqrt(query.shape[1])
    if is_causal:
        mask_future_keys(scores)
    weights = scores.softmax(-1)
    return WorkedExample(scores, weights, weights @ value)


def compute_head_weights(run: RunResult, layer: int) -> Tensor:
    """Return (head, query word, key word)."""
    matrix = AttentionMatrix(run, "decoder")
    return torch.stack([matrix.compute_values(layer, head) for head in range(run.runner.adapter.head_count)])


def find_contrasting_heads(head_weights: Tensor) -> tuple[int, int]:
    """Return the two heads whose weights have the largest L1 distance."""
    patterns = head_weights.flatten(1)
    distances = torch.cdist(patterns, patterns, p=1) - torch.eye(len(patterns))
    return divmod(int(distances.argmax()), len(patterns))


def measure_ablation_change(
    run: RunResult, layer: int, ablated_heads: tuple[int, ...], token_index: int
) -> AblationChange:
    """Return the change in one token's attention output when `ablated_heads` of `layer` output zero."""
    adapter = run.runner.adapter
    matrix = AttentionMatrix(run, "decoder", "token")
    values = run.get_values()[layer].cpu()  # (head, token, head width)
    change = torch.zeros_like(values[:, 0])
    for head in ablated_heads:
        validate_index("head", head, adapter.head_count)
        weights = matrix.compute_values(layer, head, range(token_index, token_index + 1))[0]
        change[head] = -weights @ values[head]
    projection = adapter.get_output_projection(layer).weight.cpu()  # (head, head width, width)
    return AblationChange(change.flatten(), change.flatten() @ projection.flatten(0, 1))


def get_position_vectors(runner: ModelRunner, encoding: PositionEncoding, length: int) -> Tensor:
    learned = runner.adapter.embeddings.position[:length]
    if encoding == "sinusoidal":
        return sinusoidal_positions(*learned.shape).to(learned.device)
    return learned if encoding == "learned" else torch.zeros_like(learned)


def shuffle_words(word_count: int, seed: int) -> list[int]:
    """Return a permutation of `range(word_count)` other than the identity."""
    if word_count < 2:
        raise InputError("Shuffling needs at least two words.", "one_word")
    word_order = torch.randperm(word_count, generator=torch.Generator().manual_seed(seed)).tolist()
    return word_order[::-1] if word_order == sorted(word_order) else word_order


def measure_shuffle_effect(
    runner: ModelRunner, tokens: TokenSequence, encoding: PositionEncoding, word_order: list[int]
) -> ShuffleEffect:
    """Run the first layer's attention without its mask, on `tokens` and on their words in `word_order`."""
    words = Axis(tokens, "word")
    token_order = torch.tensor([index for word in word_order for index in words.get_token_range(word)])
    block = runner.adapter.get_block_layers(0)
    attention_heads = AttentionHead(causal=False)
    recorded_weights: list[Tensor] = []
    attention_heads.softmax.register_forward_hook(lambda _, __, weights: recorded_weights.append(weights))
    with runner.use_inference_mode():
        token_vectors = runner.adapter.embeddings.token[list(tokens.ids)]
        position_vectors = get_position_vectors(runner, encoding, len(tokens))
        # Without a mask, moving a token is equivalent to giving it the vector of its new position.
        moved_vectors = position_vectors[token_order.argsort().to(position_vectors.device)]
        x = block.attention_norm(token_vectors + torch.stack([position_vectors, moved_vectors]))
        head_outputs = attention_heads(*block.attention.project_qkv(x))
        original_output, shuffled_output = block.attention.project_output(head_outputs).cpu()
    changes = (shuffled_output - original_output).norm(dim=-1) / original_output.norm(dim=-1)
    by_query = words.merge_tokens(recorded_weights[0].mean(1).cpu(), words.positions, dim=-2, mean=True)
    original_weights, shuffled_weights = words.merge_tokens(by_query, words.positions, dim=-1)
    word_changes = words.merge_tokens(changes, words.positions, dim=0, mean=True)
    return ShuffleEffect(original_weights, shuffled_weights, word_changes)


def run_block_variant(
    runner: ModelRunner, token_ids: tuple[int, ...], layer: int, use_relu: bool, use_post_norm: bool
) -> tuple[BlockResult, BlockResult]:
    """Return the last token's result in one block as trained, then with the same weights rewired."""
    adapter = runner.adapter
    block = adapter.get_block_layers(validate_index("layer", layer, adapter.layer_count))
    activate = F.relu if use_relu else block.mlp_activation
    with runner.use_inference_mode():
        trained = record_hook_points(adapter, token_ids, ("residual_input", "mlp_hidden", "residual_output"))
        x = trained[layer]["residual_input"][None]
        if use_post_norm:
            x = block.attention_norm(x + block.attention(x))[0, -1]
            mlp_hidden = activate(block.mlp_up_projection(x))
            output = block.mlp_norm(x + block.mlp_down_projection(mlp_hidden))
        else:
            x = (x + block.attention(block.attention_norm(x)))[0, -1]
            mlp_hidden = activate(block.mlp_up_projection(block.mlp_norm(x)))
            output = x + block.mlp_down_projection(mlp_hidden)
    trained_result = BlockResult(trained[layer]["mlp_hidden"][-1], trained[layer]["residual_output"][-1])
    return trained_result, BlockResult(mlp_hidden, output)


def create_influence_layers() -> tuple[nn.ModuleDict, Tensor]:
    """Return an untrained RNN, LSTM and attention layer, and their input (token, width), in float64."""
    width = INFLUENCE_LAYER_WIDTH
    layers = nn.ModuleDict(
        {
            "rnn": create_uninitialized_model(nn.RNN, width, width, batch_first=True),
            "lstm": create_uninitialized_model(nn.LSTM, width, width, batch_first=True),
            "attention": create_uninitialized_model(MultiHeadAttention, width, 1, causal=True),
        }
    )
    generator = torch.Generator().manual_seed(0)
    initialize_parameters(layers, generator)
    inputs = torch.randn(max(INFLUENCE_DISTANCES) + 1, width, generator=generator)
    return layers.double(), inputs.double()


@cache
def measure_influence() -> dict[str, dict[int, float]]:
    """Return, by layer and by distance d, ‖∂ output d / ∂ input 0‖ relative to its value at d = 0."""
    layers, inputs = create_influence_layers()

    def compute_jacobian_norm(layer: nn.Module, distance: int) -> float:
        # One batch row for each output dimension, so that one backward pass gives the whole Jacobian.
        x = inputs[: distance + 1].repeat(INFLUENCE_LAYER_WIDTH, 1, 1).requires_grad_()
        result = layer(x)
        outputs = result[0] if isinstance(result, tuple) else result
        return float(torch.autograd.grad(outputs[:, -1].trace(), x)[0][:, 0].norm())

    influences = {}
    for name, layer in layers.items():
        norms = {distance: compute_jacobian_norm(layer, distance) for distance in MEASURED_DISTANCES}
        influences[name] = {distance: norm / norms[0] for distance, norm in norms.items()}
    return influences
