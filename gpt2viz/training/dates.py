"""Train the small Transformer that rewrites `2027년 1월 4일` or `4 January 2027` as `2027-01-04`."""

import datetime
import itertools
import random
import string
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import tokenizers
import torch
from torch import Tensor
from torch.nn import functional as F
from tqdm import tqdm

from gpt2viz.checkpoints.loading import ENCODER_DECODER_MODEL_TYPE
from gpt2viz.checkpoints.saving import replace_directory_atomically, save_model, validate_writable
from gpt2viz.errors import InputError
from gpt2viz.experiments.date_forms import DATE_FORMATS, FIRST_YEAR, LAST_YEAR, format_date
from gpt2viz.models.encoder_decoder import Transformer, TransformerConfig
from gpt2viz.models.gpt2 import fuse_layer_norms
from gpt2viz.validation import validate_integer

SPECIAL_TOKENS = "<s>", "</s>", "<unk>"
BATCH_SIZE = 32
BATCHES_PER_STEP = 4  # A batch has one source length, so a step averages several.
EVALUATION_SIZE = 5000
OUTPUT_BYTES = 500_000  # an upper bound on the size of the saved model


def split_dates() -> tuple[list[datetime.date], list[datetime.date]]:
    """Split the dates of `FIRST_YEAR` to `LAST_YEAR` into training dates and a held-out tenth."""
    first_ordinal = datetime.date(FIRST_YEAR, 1, 1).toordinal()
    last_ordinal = datetime.date(LAST_YEAR, 12, 31).toordinal()
    dates = [datetime.date.fromordinal(ordinal) for ordinal in range(first_ordinal, last_ordinal + 1)]
    random.Random(0).shuffle(dates)
    held_out_count = len(dates) // 10
    return dates[held_out_count:], dates[:held_out_count]


def train_date_model(output_directory: Path, steps: int) -> float:
    """Train and save the model. Return its exact-match accuracy on `EVALUATION_SIZE` held-out dates."""
    validate_integer("steps", steps, minimum=1)
    if output_directory.exists():
        raise InputError(f"{output_directory} already exists; choose another directory.")
    validate_writable(output_directory, OUTPUT_BYTES)
    torch.manual_seed(0)
    random_generator = random.Random(0)
    tokenizer = _create_character_tokenizer()
    train_dates, held_out_dates = split_dates()
    config = TransformerConfig(tokenizer.get_vocab_size(), 32, d_model=64, n_heads=4, d_ffn=128, n_layers=1)
    network = Transformer(config)
    fuse_layer_norms(network)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 5e-3, total_steps=steps)
    train_batches = _generate_train_batches(tokenizer, train_dates, random_generator)
    for _ in tqdm(range(steps), desc="Training", unit="step"):
        optimizer.zero_grad()
        for source, target in itertools.islice(train_batches, BATCHES_PER_STEP):
            loss = F.cross_entropy(network(source, target[:, :-1]).mT, target[:, 1:])
            (loss / BATCHES_PER_STEP).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
    stored_config = {
        "model_type": ENCODER_DECODER_MODEL_TYPE,
        "sizes": asdict(config),
        "bos_token_id": SPECIAL_TOKENS.index("<s>"),
        "eos_token_id": SPECIAL_TOKENS.index("</s>"),
    }
    with replace_directory_atomically(output_directory) as staging_directory:
        save_model(staging_directory, stored_config, network.state_dict(), tokenizer)
    batches = _generate_batches(tokenizer, held_out_dates[:EVALUATION_SIZE], random_generator)
    return _count_exact_matches(network, batches) / EVALUATION_SIZE


@torch.no_grad()
def _count_exact_matches(network: Transformer, batches: Iterable[tuple[Tensor, Tensor]]) -> int:
    """Greedy decoding matches a target exactly when every teacher-forced prediction does."""
    return sum(
        int((network(source, target[:, :-1]).argmax(-1) == target[:, 1:]).all(1).sum())
        for source, target in batches
    )


def _create_character_tokenizer() -> tokenizers.Tokenizer:
    symbols = [*SPECIAL_TOKENS, *string.digits, *string.ascii_lowercase, *" ,.-/년월일"]
    vocabulary = {symbol: index for index, symbol in enumerate(symbols)}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, [], unk_token="<unk>"))
    normalizers = tokenizers.normalizers
    tokenizer.normalizer = normalizers.Sequence(
        [normalizers.Lowercase(), normalizers.Strip(), normalizers.Replace(tokenizers.Regex(r"\s+"), " ")]
    )
    tokenizer.add_special_tokens(list(SPECIAL_TOKENS))
    return tokenizer


def _generate_train_batches(
    tokenizer: tokenizers.Tokenizer, dates: Sequence[datetime.date], random_generator: random.Random
) -> Iterator[tuple[Tensor, Tensor]]:
    """Yield batches of random `dates` without end."""
    sampled_dates = (random_generator.choice(dates) for _ in itertools.count())
    return _generate_batches(tokenizer, sampled_dates, random_generator)


def _generate_batches(
    tokenizer: tokenizers.Tokenizer, dates: Iterable[datetime.date], random_generator: random.Random
) -> Iterator[tuple[Tensor, Tensor]]:
    """Yield (sources, targets) of up to `BATCH_SIZE` rows with one source length, which need no padding."""
    pairs_by_length = defaultdict(list)
    for date in dates:
        source_ids = tokenizer.encode(format_date(date, random_generator.choice(DATE_FORMATS))).ids
        target_ids = tokenizer.encode(f"<s>{date.isoformat()}</s>").ids
        pairs_by_length[len(source_ids)].append((source_ids, target_ids))
        if len(pairs_by_length[len(source_ids)]) == BATCH_SIZE:
            yield _stack_pairs(pairs_by_length.pop(len(source_ids)))
    yield from map(_stack_pairs, pairs_by_length.values())


def _stack_pairs(pairs: list[tuple[list[int], list[int]]]) -> tuple[Tensor, Tensor]:
    sources, targets = zip(*pairs, strict=True)
    return torch.tensor(sources), torch.tensor(targets)
