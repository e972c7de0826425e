"""Train a tokenizer on a corpus, and cut the corpus into windows of token ids."""

from collections.abc import Iterator

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from torch import Tensor

from gpt2viz.checkpoints.tokenizer_loading import END_OF_TEXT


def train_tokenizer(documents: list[str], vocab_size: int) -> Tokenizer:
    """Train a byte-level BPE, as in GPT-2. It contains all 256 bytes, so it can encode any text."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=vocab_size,
        min_frequency=2,
        special_tokens=[END_OF_TEXT],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(documents, trainer)
    return tokenizer


def encode_documents(tokenizer: Tokenizer, documents: list[str]) -> list[Tensor]:
    end_id = tokenizer.token_to_id(END_OF_TEXT)
    return [torch.tensor([*encoding.ids, end_id]) for encoding in tokenizer.encode_batch_fast(documents)]


def create_windows(token_ids: Tensor, length: int) -> Tensor:
    """Return (window, length + 1): the inputs of each window, and the target of its last input."""
    return token_ids.unfold(0, length + 1, length)


def generate_batches(documents: list[Tensor], length: int, batch_size: int, seed: int) -> Iterator[Tensor]:
    """Yield (batch, length + 1) indefinitely. Each epoch has a new document order and window offset."""
    generator = torch.Generator().manual_seed(seed)
    pending_windows = torch.empty(0, length + 1, dtype=torch.long)
    while True:
        document_order = torch.randperm(len(documents), generator=generator).tolist()
        token_ids = torch.cat([documents[index] for index in document_order])
        offset = int(torch.randint(length, (), generator=generator))
        windows = create_windows(token_ids[offset:], length)
        pending_windows = torch.cat(
            [pending_windows, windows[torch.randperm(len(windows), generator=generator)]]
        )
        while len(pending_windows) >= batch_size:
            yield pending_windows[:batch_size]
            pending_windows = pending_windows[batch_size:]
