"""The lessons' computations, against transformers and finite differences."""

import pytest
import torch
from torch.nn import functional as F

import gpt2viz
from gpt2viz.checkpoints.presets import PRESETS
from gpt2viz.experiments import lessons
from tests.support.references import load_reference_gpt2

TEXT = "The unbelievable story began at dawn"


@pytest.fixture(scope="module")
def run():
    return gpt2viz.load("english-tied", "cpu").trace(TEXT)._run


@pytest.fixture(scope="module")
def reference():
    return load_reference_gpt2(PRESETS["english-tied"].directory).transformer.requires_grad_(False)


def test_ablation_change_matches_the_reference_projection(run, reference):
    projection = reference.h[0].attn.c_proj
    inputs = []
    with projection.register_forward_pre_hook(lambda _, arguments: inputs.append(arguments[0][0, 3])):
        reference(torch.tensor([run.source.ids]))
    ablated = inputs[0].view(reference.config.n_head, -1).index_fill(0, torch.tensor([0, 2]), 0).flatten()
    change = lessons.measure_ablation_change(run, 0, (0, 2), 3)
    torch.testing.assert_close(change.before_projection, ablated - inputs[0], atol=1e-4, rtol=0)
    expected = projection(ablated) - projection(inputs[0])
    torch.testing.assert_close(change.after_projection, expected, atol=1e-4, rtol=0)


def test_contrasting_heads_are_the_pair_with_different_targets():
    previous_word = torch.eye(4)[[0, 0, 1, 2]]
    first_word = torch.eye(4)[[0, 0, 0, 0]]
    weights = torch.stack([(previous_word + first_word) / 2, previous_word, first_word, first_word])
    assert lessons.find_contrasting_heads(weights) == (1, 2)
    assert lessons.find_contrasting_heads(weights[:1]) == (0, 0)
    assert lessons.find_contrasting_heads(torch.ones(3, 1, 1)) == (0, 1)


@pytest.mark.parametrize("seed", range(3))
def test_shuffle_effect_matches_reordered_tokens(run, reference, seed):
    word_indices = torch.tensor(run.source.words.word_indices)
    assert len(word_indices) > len(TEXT.split())
    word_order = lessons.shuffle_words(len(TEXT.split()), seed)
    token_order = torch.cat([torch.where(word_indices == word)[0] for word in word_order])
    block = reference.h[0]

    def compute_unmasked_attention(token_ids):
        x = block.ln_1(reference.wte(token_ids) + reference.wpe.weight[: len(token_ids)])
        qkv = block.attn.c_attn(x).view(len(x), 3, reference.config.n_head, -1).permute(1, 2, 0, 3)
        return block.attn.c_proj(F.scaled_dot_product_attention(*qkv).transpose(0, 1).flatten(1))

    token_ids = torch.tensor(run.source.ids)
    original = compute_unmasked_attention(token_ids)
    shuffled = compute_unmasked_attention(token_ids[token_order])[token_order.argsort()]
    changes = (shuffled - original).norm(dim=-1) / original.norm(dim=-1)
    expected = torch.stack([changes[word_indices == word].mean() for word in sorted(word_order)])
    effect = lessons.measure_shuffle_effect(run.runner, run.source, "learned", word_order)
    torch.testing.assert_close(effect.changes, expected, atol=1e-4, rtol=0)
    torch.testing.assert_close(effect.shuffled_weights.sum(1), torch.ones(len(word_order)))
    unordered = lessons.measure_shuffle_effect(run.runner, run.source, "none", word_order)
    assert unordered.changes.max() < 1e-5


@pytest.mark.parametrize("use_post_norm", [False, True])
def test_block_variant_matches_the_torch_encoder_layer(run, reference, use_post_norm):
    block, config = reference.h[1], reference.config
    hidden_states = reference(torch.tensor([run.source.ids]), output_hidden_states=True).hidden_states
    layer = torch.nn.TransformerEncoderLayer(
        config.n_embd, config.n_head, 4 * config.n_embd, 0, batch_first=True, norm_first=not use_post_norm
    )
    modules = {
        "self_attn.in_proj_": block.attn.c_attn,
        "self_attn.out_proj.": block.attn.c_proj,
        "linear1.": block.mlp.c_fc,
        "linear2.": block.mlp.c_proj,
        "norm1.": block.ln_1,
        "norm2.": block.ln_2,
    }
    layer.load_state_dict(
        {
            prefix + name: parameter.t()
            for prefix, module in modules.items()
            for name, parameter in module.named_parameters()
        }
    )
    # The last token attends to every token, with or without a causal mask.
    expected = layer(hidden_states[1])[0, -1].detach()
    trained, variant = lessons.run_block_variant(run.runner, run.source.ids, 1, True, use_post_norm)
    torch.testing.assert_close(variant.output, expected, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(trained.output, hidden_states[2][0, -1], atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("name", ["rnn", "lstm", "attention"])
def test_influence_matches_finite_differences(name):
    layers, inputs = lessons.create_influence_layers()
    width = inputs.shape[1]
    batch = inputs[:9].repeat(width + 1, 1, 1)
    batch[1:, 0] += 1e-6 * torch.eye(width)
    with torch.no_grad():
        outputs = layers[name](batch) if name == "attention" else layers[name](batch)[0]
    norms = torch.linalg.vector_norm(outputs[1:] - outputs[0], dim=(0, 2))
    influences = lessons.measure_influence()[name]
    assert [influences[distance] for distance in range(9)] == pytest.approx((norms / norms[0]).tolist(), 1e-3)
