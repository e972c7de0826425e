"""Train the twins: a tied and an untied GPT-2 with the same initial weights, batches and dropout masks."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from statistics import fmean
from typing import TypedDict

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from gpt2viz.errors import InputError
from gpt2viz.models.gpt2 import GPT2Transformer, fuse_layer_norms
from gpt2viz.training.batching import create_windows, encode_documents, generate_batches, train_tokenizer
from gpt2viz.training.config import TrainingConfig
from gpt2viz.training.corpus import Corpus
from gpt2viz.training.muon import Muon

TWIN_NAMES = ("tied", "untied")
EVALUATION_COUNT = 15
MAX_VALIDATION_WINDOWS = 256  # sampled evenly from the validation text
VALIDATION_BATCH_SIZE = 16


class EvaluationRecord(TypedDict):
    """Mean losses by twin. The field names are keys of `training.json`."""

    step: int
    train: dict[str, float]  # over the batches since the previous evaluation
    validation: dict[str, float]


@dataclass(frozen=True)
class Twins:
    """Each network has the weights of its own lowest validation loss."""

    networks: dict[str, GPT2Transformer]
    tokenizer: Tokenizer
    curve: list[EvaluationRecord]

    def get_best_loss(self, name: str) -> float:
        return min(record["validation"][name] for record in self.curve)


class _TwinTrainer:
    """One twin's network, optimizers and best weights."""

    def __init__(self, network: GPT2Transformer, config: TrainingConfig) -> None:
        self.network = network
        self._optimizers = _create_optimizers(network, config)
        self._recent_losses: list[float] = []
        self._best_loss = math.inf
        self._best_state: dict[str, Tensor] = {}

    def train_step(self, batch: Tensor, learning_rate: float) -> None:
        self.network.train().zero_grad()
        with torch.autocast(batch.device.type, torch.bfloat16, enabled=_supports_bfloat16(batch.device)):
            _, loss = self.network(batch[:, :-1], batch[:, 1:])
        loss.backward()
        for optimizer in self._optimizers:
            for group in optimizer.param_groups:
                group["lr"] = learning_rate
            optimizer.step()
        self._recent_losses.append(loss.item())

    def pop_mean_training_loss(self) -> float:
        mean_loss = fmean(self._recent_losses)
        self._recent_losses.clear()
        return mean_loss

    @torch.no_grad()
    def evaluate_windows(self, windows: Tensor) -> float:
        """Return the mean loss on `windows`, and keep the weights if it is the lowest so far."""
        self.network.eval()
        batches = windows.split(VALIDATION_BATCH_SIZE)
        losses = [self.network(batch[:, :-1], batch[:, 1:])[1].item() for batch in batches]
        loss = fmean(losses, weights=[len(batch) for batch in batches])
        if loss < self._best_loss:
            self._best_loss = loss
            self._best_state = {key: tensor.clone() for key, tensor in self.network.state_dict().items()}
        return loss

    def restore_best_network(self) -> GPT2Transformer:
        self.network.load_state_dict(self._best_state)
        return self.network.cpu().eval()


@contextmanager
def _convert_allocation_errors() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:  # the CPU allocator has no exception type of its own
        if not isinstance(error, torch.OutOfMemoryError) and "DefaultCPUAllocator" not in str(error):
            raise
        raise InputError(
            "Training ran out of memory. Use a lower batch_size, block_size or n_embd."
        ) from None


@_convert_allocation_errors()
def train_twins(
    corpus: Corpus,
    config: TrainingConfig,
    device: torch.device,
    report_progress: Callable[[int, EvaluationRecord | None], None] = lambda step, record: None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Twins:
    """Train until `config.steps`, or until `should_stop()` is true.

    `report_progress` is called after every step, with a record if the twins were evaluated at that step.
    """
    tokenizer = train_tokenizer(corpus.train, config.vocab_size)
    train_documents = encode_documents(tokenizer, corpus.train)
    validation_ids = torch.cat(encode_documents(tokenizer, corpus.validation))
    length = min(config.block_size, len(validation_ids) - 1, sum(map(len, train_documents)) // 2)
    validation_windows = create_windows(validation_ids, length)
    window_stride = math.ceil(len(validation_windows) / MAX_VALIDATION_WINDOWS)
    validation_windows = validation_windows[::window_stride].to(device)
    trainers = {
        name: _TwinTrainer(network.to(device), config)
        for name, network in create_twin_networks(config, tokenizer.get_vocab_size()).items()
    }
    curve = []
    batches = generate_batches(train_documents, length, config.batch_size, config.seed)
    for step, batch in enumerate(batches, start=1):
        learning_rate = config.learning_rate * min(20 * step / config.steps, 1.02 - step / config.steps)
        for trainer in trainers.values():
            torch.manual_seed(config.seed * config.steps + step)  # the same dropout masks for both twins
            trainer.train_step(batch.to(device), learning_rate)
        is_last_step = step == config.steps or should_stop()
        record = None
        if is_last_step or step % math.ceil(config.steps / EVALUATION_COUNT) == 0:
            record = _evaluate_twins(trainers, validation_windows, step)
            curve.append(record)
        report_progress(step, record)
        if is_last_step:
            break
    return Twins(
        {name: trainer.restore_best_network() for name, trainer in trainers.items()}, tokenizer, curve
    )


def create_twin_networks(config: TrainingConfig, vocab_size: int) -> dict[str, GPT2Transformer]:
    """Use GPT-2's initialization. The untied `lm_head` starts as a copy, so the twins start identical."""
    model_config = config.create_model_config(vocab_size)
    torch.manual_seed(config.seed)
    tied = GPT2Transformer(model_config)
    for name, parameter in tied.named_parameters():
        if parameter.dim() == 2:
            writes_to_residual = name.endswith(("proj.weight", "fc2.weight"))
            nn.init.normal_(parameter, std=0.02 / math.sqrt(2 * config.n_layer if writes_to_residual else 1))
        elif name.endswith("bias"):
            nn.init.zeros_(parameter)
    untied = GPT2Transformer(replace(model_config, tie_weights=False))
    untied.load_state_dict(tied.state_dict())
    fuse_layer_norms(tied)
    fuse_layer_norms(untied)
    return {"tied": tied, "untied": untied}


def _evaluate_twins(trainers: dict[str, _TwinTrainer], windows: Tensor, step: int) -> EvaluationRecord:
    validation_losses = {name: trainer.evaluate_windows(windows) for name, trainer in trainers.items()}
    if not all(map(math.isfinite, validation_losses.values())):
        raise InputError(f"Training diverged by step {step}. Use a lower learning_rate or weight_decay.")
    training_losses = {name: trainer.pop_mean_training_loss() for name, trainer in trainers.items()}
    return {"step": step, "train": training_losses, "validation": validation_losses}


def _create_optimizers(network: GPT2Transformer, config: TrainingConfig) -> list[torch.optim.Optimizer]:
    """Muon updates the blocks' matrices. AdamW updates the embeddings, `lm_head`, gains and biases."""
    matrices = {name: parameter for name, parameter in network.named_parameters() if parameter.dim() == 2}
    block_matrices = [matrix for name, matrix in matrices.items() if name.startswith("blocks")]
    embeddings = [matrix for name, matrix in matrices.items() if not name.startswith("blocks")]
    vectors = [parameter for parameter in network.parameters() if parameter.dim() == 1]
    groups: list[dict[str, object]] = [{"params": embeddings}, {"params": vectors, "weight_decay": 0.0}]
    return [
        Muon(block_matrices, config.learning_rate, config.weight_decay),
        torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=config.weight_decay, fused=True),
    ]


def _supports_bfloat16(device: torch.device) -> bool:
    """Native bfloat16 halves the time of a step. The weights and validation stay in float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
