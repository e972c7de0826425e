"""Small networks in the styles that students write, independent of gpt2viz. Each has 2 layers and 3 heads."""

import math
import string
from types import SimpleNamespace

import torch
from torch import nn
from torch.nn import functional as F

CHARACTERS = list(string.ascii_lowercase + " .")
VOCAB_SIZE, WIDTH, HEAD_COUNT, HEAD_WIDTH, CONTEXT_LENGTH = len(CHARACTERS), 12, 3, 4, 24
TEXT = "the cat sat down"


class SingleHead(nn.Module):
    """`mistake` is None, "no mask", "mask after softmax", "softmax over queries" or "masked diagonal"."""

    def __init__(self, mistake):
        super().__init__()
        self.mistake = mistake
        self.query, self.key, self.value = (nn.Linear(WIDTH, HEAD_WIDTH, bias=False) for _ in range(3))
        self.dropout = nn.Dropout(0.5)

    def forward(self, x):
        is_future = torch.ones(x.shape[1], x.shape[1]).triu(int(self.mistake != "masked diagonal")) > 0
        scores = self.query(x) @ self.key(x).transpose(1, 2) / math.sqrt(WIDTH)
        if self.mistake not in ("no mask", "mask after softmax"):
            scores = scores.masked_fill(is_future, -math.inf)
        weights = F.softmax(scores, dim=1 if self.mistake == "softmax over queries" else 2)
        if self.mistake == "mask after softmax":
            weights = weights.masked_fill(is_future, 0)
        self.last_weights = weights
        return self.dropout(weights) @ self.value(x)


class SeparateHeads(nn.Module):
    def __init__(self, mistake=None):
        super().__init__()
        self.heads = nn.ModuleList(SingleHead(mistake) for _ in range(HEAD_COUNT))
        self.mix = nn.Linear(WIDTH, WIDTH)

    def forward(self, x):
        head_outputs = [head(x) for head in self.heads]
        self.last_weights = torch.cat([head.last_weights for head in self.heads])
        return self.mix(torch.cat(head_outputs, 2))


class BatchedHeads(nn.Module):
    """`method` is "fused", "matmul" or "einsum"."""

    def __init__(self, method):
        super().__init__()
        self.method = method
        self.qkv = nn.Linear(WIDTH, 3 * WIDTH)
        self.mix = nn.Linear(WIDTH, WIDTH)

    def forward(self, x):
        query, key, value = self.qkv(x).unflatten(2, (3, HEAD_COUNT, -1)).permute(2, 0, 3, 1, 4)
        mask = torch.full((x.shape[1], x.shape[1]), -math.inf).triu(1)
        if self.method == "fused":
            output = F.scaled_dot_product_attention(query, key, value, is_causal=True)
            exponentials = (query @ key.mT / 2 + mask).exp()
            weights = exponentials / exponentials.sum(-1, keepdim=True)
        elif self.method == "einsum":
            weights = (torch.einsum("bhqd,bhkd->bhqk", query, key) / 2 + mask).softmax(-1)
            output = torch.einsum("bhqk,bhkd->bhqd", weights, value)
        else:
            weights = torch.softmax(query @ key.mT / 2 + mask, -1)
            output = weights @ value
        self.last_weights = weights[0]
        return self.mix(output.transpose(1, 2).flatten(2))


class Block(nn.Module):
    def __init__(self, attention):
        super().__init__()
        self.first_norm, self.second_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.attention = attention
        self.feed_forward = nn.Sequential(nn.Linear(WIDTH, 20), nn.ReLU(), nn.Linear(20, WIDTH))

    def forward(self, x):
        x += self.attention(self.first_norm(x.clone()))  # in place, which overwrites the last block's output
        x += self.feed_forward(self.second_norm(x.clone()))
        return x


class LanguageModel(nn.Module):
    """`output` is "tensor", "tuple", "attribute", "last position" (as in nanoGPT) or "log-probabilities"."""

    def __init__(self, create_attention, output="tuple"):
        super().__init__()
        torch.manual_seed(0)
        self.output = output
        self.position_table = nn.Embedding(CONTEXT_LENGTH, WIDTH)
        self.token_table = nn.Embedding(VOCAB_SIZE, WIDTH)
        self.blocks = nn.Sequential(Block(create_attention()), Block(create_attention()))
        self.norm = nn.LayerNorm(WIDTH)
        self.to_logits = nn.Linear(WIDTH, VOCAB_SIZE)
        for parameter in self.parameters():
            nn.init.normal_(parameter, std=0.6)

    def compute_hidden(self, ids):
        return self.norm(self.blocks(self.token_table(ids) + self.position_table(torch.arange(ids.shape[1]))))

    def forward(self, ids, targets=None):
        hidden = self.compute_hidden(ids)
        logits = self.to_logits(hidden[:, [-1]] if self.output == "last position" else hidden)
        if self.output == "log-probabilities":
            return logits.log_softmax(-1)
        return {"tensor": logits, "attribute": SimpleNamespace(logits=logits)}.get(
            self.output, (logits, None)
        )

    @torch.no_grad()
    def compute_expected(self, token_ids):
        """Return the weights, (layer, head, query, key), and the logits, (token, vocabulary)."""
        logits = self.eval().to_logits(self.compute_hidden(torch.tensor([token_ids])))[0]
        return torch.stack([block.attention.last_weights for block in self.blocks]), logits


class TorchEncoderModel(nn.Module):
    """With `label_count`, an unmasked classifier; otherwise a causal language model."""

    def __init__(self, batch_first=True, label_count=None):
        super().__init__()
        torch.manual_seed(0)
        self.batch_first, self.label_count = batch_first, label_count
        self.embedding = nn.Embedding(VOCAB_SIZE, WIDTH)
        layer = nn.TransformerEncoderLayer(WIDTH, HEAD_COUNT, 20, batch_first=batch_first)
        self.encoder = nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)
        self.head = nn.Linear(WIDTH, label_count or VOCAB_SIZE)

    def create_mask(self, token_count):
        return None if self.label_count else nn.Transformer.generate_square_subsequent_mask(token_count)

    def forward(self, ids):
        token_axis = int(self.batch_first)
        hidden = self.encoder(self.embedding(ids), self.create_mask(ids.shape[token_axis]))
        return self.head(hidden.mean(token_axis) if self.label_count else hidden)

    @torch.no_grad()
    def compute_expected(self, token_ids):
        ids = torch.tensor(token_ids).unsqueeze(0 if self.batch_first else 1)
        x, mask, weights = self.eval().embedding(ids), self.create_mask(len(token_ids)), []
        for layer in self.encoder.layers:
            weights.append(layer.self_attn(x, x, x, attn_mask=mask, average_attn_weights=False)[1][0])
            x = layer(x, mask)
        return torch.stack(weights), self(ids).flatten(0, -2)
