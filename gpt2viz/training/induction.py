"""Train a tied and an untied two-layer GPT-2 to copy, and record their attention while they learn.

Each sequence is random, except that one span occurs twice at random positions, so the second copy can be
predicted only from the first. An induction head does that by attending to the token that followed an earlier
copy of the current one.

Shapes: B sequences, T tokens, L layers, H heads, P predictable tokens, V vocabulary.
"""

import string
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.optim.adamw import adamw

from gpt2viz.models.config import GPT2Config
from gpt2viz.models.gpt2 import GPT2Transformer, fuse_layer_norms
from gpt2viz.models.initialization import create_uninitialized_model, initialize_parameters

InitialLMHead = Literal["fresh", "copy"]  # of the untied network: random, or equal to the embedding

SYMBOLS = string.ascii_letters + string.digits + "+="  # the label of each token id
SEQUENCE_LENGTH = 17
SPAN_LENGTH = 5
MODEL_CONFIG = GPT2Config(len(SYMBOLS), SEQUENCE_LENGTH, n_embd=64, n_head=2, n_layer=2, n_inner=64)
EMBEDDING_STD = 0.3
LEARNING_RATE = 3e-3
WEIGHT_DECAY = 0.01
BATCH_SIZE = 64
VALIDATION_SIZE = 128
STEP_COUNT = 400
SNAPSHOT_INTERVAL = 10  # in steps
EXAMPLE_TEXT = "rk7ABCDEm3xABCDEw"
EXAMPLE_STARTS = 3, 11  # of its two copies


class CopyingBatch(NamedTuple):
    token_ids: Tensor  # (B, T)
    queries: Tensor  # (B, P): the positions in the second copy whose next token is predictable
    keys: Tensor  # (B, P): for each query, the position of that next token in the first copy

    @property
    def targets(self) -> Tensor:
        return self.token_ids.gather(1, self.keys)


@dataclass(frozen=True)
class ModelSnapshot:
    accuracy: float  # on the predictable tokens of the validation sequences
    induction_scores: Tensor  # (L, H): the mean weight from each of their `queries` on its key
    example_weights: Tensor  # (L, H, T, T)
    example_predictions: list[int]  # the top token id after each of the example's `queries`


class Snapshot(NamedTuple):
    step: int
    models: dict[str, ModelSnapshot]  # "tied" and "untied"


def create_copying_batch(token_ids: Tensor, first_starts: Tensor, second_starts: Tensor) -> CopyingBatch:
    """Copy the span at `first_starts` to `second_starts`, which are both (B, 1)."""
    first, second = first_starts + torch.arange(SPAN_LENGTH), second_starts + torch.arange(SPAN_LENGTH)
    return CopyingBatch(
        token_ids.scatter(1, second, token_ids.gather(1, first)), second[:, :-1], first[:, 1:]
    )


def generate_copying_batch(size: int, generator: torch.Generator) -> CopyingBatch:
    """Every placement of two spans that do not overlap is equally likely."""
    token_ids = torch.randint(len(SYMBOLS), (size, SEQUENCE_LENGTH), generator=generator)
    placements = torch.combinations(
        torch.arange(SEQUENCE_LENGTH - 2 * SPAN_LENGTH + 1), with_replacement=True
    )
    starts = placements[torch.randint(len(placements), (size,), generator=generator)]
    return create_copying_batch(token_ids, starts[:, :1], starts[:, 1:] + SPAN_LENGTH)


def create_example_batch() -> CopyingBatch:
    token_ids = torch.tensor([[SYMBOLS.index(symbol) for symbol in EXAMPLE_TEXT]])
    return create_copying_batch(token_ids, *torch.tensor(EXAMPLE_STARTS).view(2, 1, 1))


def create_induction_networks(
    generator: torch.Generator, lm_head: InitialLMHead
) -> dict[str, GPT2Transformer]:
    """The networks start with the same weights, except for a fresh `lm_head`."""
    untied = create_uninitialized_model(GPT2Transformer, replace(MODEL_CONFIG, tie_weights=False))
    initialize_parameters(untied, generator)
    untied.token_embedding.weight.data *= EMBEDDING_STD
    untied.position_embedding.weight.data *= EMBEDDING_STD
    tied = create_uninitialized_model(GPT2Transformer, MODEL_CONFIG)
    tied.load_state_dict(untied.state_dict() | {"lm_head.weight": untied.token_embedding.weight})
    if lm_head == "copy":
        untied.load_state_dict(tied.state_dict())
    fuse_layer_norms(tied)
    fuse_layer_norms(untied)
    return {"tied": tied, "untied": untied}


class _AdamW:
    """Holds the state of PyTorch's functional AdamW.

    `torch.optim.AdamW` imports the compiler when it is created, which would block a server for seconds.
    """

    def __init__(self, parameters: list[Tensor]) -> None:
        self._parameters = parameters
        self._means = [torch.zeros_like(parameter) for parameter in parameters]
        self._square_means = [torch.zeros_like(parameter) for parameter in parameters]
        self._step_counts = [torch.zeros(()) for _ in parameters]

    @torch.no_grad()
    def apply_gradients(self) -> None:
        gradients = [parameter.grad for parameter in self._parameters if parameter.grad is not None]
        adamw(
            self._parameters,
            gradients,
            self._means,
            self._square_means,
            [],
            self._step_counts,
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=LEARNING_RATE,
            weight_decay=WEIGHT_DECAY,
            eps=1e-8,
            maximize=False,
        )
        for parameter in self._parameters:
            parameter.grad = None


class InductionTrainer:
    """Trains both networks on the same batches. It uses no global random state, so `seed` fixes the run."""

    def __init__(self, seed: int, lm_head: InitialLMHead = "fresh") -> None:
        self.step = 0
        self._generator = torch.Generator().manual_seed(seed)
        self.networks = create_induction_networks(self._generator, lm_head)
        self._optimizer = _AdamW(
            [item for network in self.networks.values() for item in network.parameters()]
        )
        self.validation_batch = generate_copying_batch(VALIDATION_SIZE, self._generator)

    @torch.enable_grad()
    def train_step(self) -> None:
        batch = generate_copying_batch(BATCH_SIZE, self._generator)
        for network in self.networks.values():
            F.cross_entropy(_compute_query_logits(network, batch).mT, batch.targets).backward()
        self._optimizer.apply_gradients()
        self.step += 1

    def create_snapshot(self) -> Snapshot:
        batch = CopyingBatch(*map(torch.cat, zip(create_example_batch(), self.validation_batch, strict=True)))
        return Snapshot(
            self.step, {name: _evaluate_network(network, batch) for name, network in self.networks.items()}
        )


class InductionRun:
    """The snapshots of one seed, which are computed on demand and then kept."""

    def __init__(self, seed: int, lm_head: InitialLMHead = "fresh") -> None:
        self._create_trainer = partial(InductionTrainer, seed, lm_head)
        self.snapshots: list[Snapshot] = []
        self._trainer: InductionTrainer | None = None

    def train_until(self, snapshot_index: int, yield_control: Callable[[], None] = lambda: None) -> None:
        """`yield_control` is called before each step. If it raises, a later call resumes the run."""
        while len(self.snapshots) <= min(snapshot_index, STEP_COUNT // SNAPSHOT_INTERVAL):
            yield_control()
            trainer = self._trainer = self._trainer or self._create_trainer()
            if trainer.step < len(self.snapshots) * SNAPSHOT_INTERVAL:
                trainer.train_step()
                continue
            self.snapshots.append(trainer.create_snapshot())
            if trainer.step == STEP_COUNT:
                self._trainer = None


def _compute_query_logits(network: GPT2Transformer, batch: CopyingBatch) -> Tensor:
    """Return (B, P, V)."""
    hidden = network.compute_hidden_states(batch.token_ids)
    return network.lm_head(hidden.take_along_dim(batch.queries[..., None], dim=1))


@torch.no_grad()
def _evaluate_network(network: GPT2Transformer, batch: CopyingBatch) -> ModelSnapshot:
    """Row 0 of `batch` is the example, which is excluded from the means."""
    layers: list[Tensor] = []
    softmaxes = [module for module in network.modules() if isinstance(module, torch.nn.Softmax)]
    handles = [
        module.register_forward_hook(lambda _, __, output: layers.append(output)) for module in softmaxes
    ]
    predictions = _compute_query_logits(network, batch).argmax(-1)
    for handle in handles:
        handle.remove()
    weights = torch.stack(layers, dim=1)  # (B, L, H, T, T)
    rows = torch.arange(len(weights))[:, None]
    return ModelSnapshot(
        accuracy=float((predictions == batch.targets)[1:].float().mean()),
        induction_scores=weights[rows, :, :, batch.queries, batch.keys][1:].mean((0, 1)),
        example_weights=weights[0].clone(),
        example_predictions=predictions[0].tolist(),
    )
