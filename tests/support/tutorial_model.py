"""An independent GPT-2 with one module per attention head, the layout that tutorials use."""

import torch
from torch import nn


def create_module_dict(**modules):
    return nn.ModuleDict(modules)


def create_attention_head():
    return nn.ModuleDict({name: nn.Linear(12, 4, bias=False) for name in ("query", "key", "value")})


def create_block():
    heads = nn.ModuleList(create_attention_head() for _ in range(3))
    attention = create_module_dict(heads=heads, proj=nn.Linear(12, 12))
    attention.register_buffer("causal_mask", torch.ones(32, 32).tril())
    mlp = create_module_dict(fc1=nn.Linear(12, 48), fc2=nn.Linear(48, 12))
    return create_module_dict(ln_1=nn.LayerNorm(12), attn=attention, ln_2=nn.LayerNorm(12), mlp=mlp)


def create_tutorial_network(tie_weights):
    """Return a seeded network with 2 layers, 3 heads, width 12 and a context of 32 tokens."""
    torch.manual_seed(0)
    network = create_module_dict(
        token_embedding=nn.Embedding(50257, 12),
        position_embedding=nn.Embedding(32, 12),
        blocks=nn.ModuleList([create_block(), create_block()]),
        ln_f=nn.LayerNorm(12),
        lm_head=nn.Linear(12, 50257, bias=False),
    )
    if tie_weights:
        network.lm_head.weight = network.token_embedding.weight
    return network


def run_tutorial_network(network, token_ids):
    """Return the attention weights, shaped (layer, head, query, key), and the next-token logits."""
    token_count = len(token_ids)
    residual = network.token_embedding(torch.tensor(token_ids))
    residual = residual + network.position_embedding.weight[:token_count]
    layer_weights = []
    for block in network.blocks:
        normalized = block.ln_1(residual)
        is_masked = block.attn.causal_mask[:token_count, :token_count] == 0
        head_weights = []
        head_outputs = []
        for head in block.attn.heads:
            scores = head.query(normalized) @ head.key(normalized).T / 2  # The head size is 4.
            weights = scores.masked_fill(is_masked, -torch.inf).softmax(1)
            head_weights.append(weights)
            head_outputs.append(weights @ head.value(normalized))
        layer_weights.append(torch.stack(head_weights))
        residual = residual + block.attn.proj(torch.cat(head_outputs, 1))
        residual = residual + block.mlp.fc2(nn.GELU("tanh")(block.mlp.fc1(block.ln_2(residual))))
    return torch.stack(layer_weights), network.lm_head(network.ln_f(residual[-1]))
