"""Ablation and patching maps, compared with published values and with one hooked transformers run a cell."""

import shutil
from contextlib import ExitStack

import numpy as np
import pytest
import torch
import transformers
from huggingface_hub import hf_hub_download
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

import gpt2viz
from gpt2viz import InputError
from gpt2viz.tracing import sweep
from tests.adapters.test_model_types import DECODERS, create_network
from tests.support.random_checkpoints import save_random_bert, save_random_llama
from tests.support.references import create_random_gpt2
from tests.support.texts import GPT2_ID, IOI_TEXT
from tests.support.user_modules import CHARACTERS, BatchedHeads, LanguageModel

CORRUPTED_TEXT = IOI_TEXT.replace("John gave", "Mary gave")
CLEAN, CORRUPTED = "The red cat sat on the mat", "The red dog sat by the mat"
TOKEN_ID, VERSUS_ID = 290, 13
COMPONENTS = "head", "residual", "attention", "mlp"
# By model_type and component: the module's path, and whether the activation is its input.
SITES = {
    "gpt2": {
        "head": ("transformer.h.{}.attn.c_proj", True),
        "residual": ("transformer.h.{}", True),
        "attention": ("transformer.h.{}.attn.c_proj", False),
        "mlp": ("transformer.h.{}.mlp", False),
    },
    "llama": {
        "head": ("model.layers.{}.self_attn.o_proj", True),
        "residual": ("model.layers.{}", True),
        "attention": ("model.layers.{}.self_attn.o_proj", False),
        "mlp": ("model.layers.{}.mlp", False),
    },
}


@pytest.fixture(scope="module", params=SITES)
def model_and_reference(request, tmp_path_factory):
    """A tiny GPT-2 on our own network, or a tiny Llama with shared key heads, and its transformers twin."""
    directory = tmp_path_factory.mktemp(request.param)
    if request.param == "llama":
        save_random_llama(directory)
    else:
        network = create_random_gpt2(n_layer=3)
        for module in network.modules():
            if isinstance(module, torch.nn.LayerNorm):
                torch.nn.init.ones_(module.weight)  # smaller gains make the prediction ignore the text
        network.save_pretrained(directory)
        shutil.copy(hf_hub_download(GPT2_ID, "tokenizer.json"), directory)
    reference = transformers.AutoModelForCausalLM.from_pretrained(directory).eval()
    return gpt2viz.load(directory, "cpu"), reference


@torch.no_grad()
def measure_reference(reference, token_ids, versus_id, edits=()):
    """Measure one run. An edit is (component, layer, function that modifies (token, width))."""

    def apply_edit(edit, tensor):
        modified_tensor = tensor.clone()
        edit(modified_tensor[0])
        return modified_tensor

    with ExitStack() as stack:
        for component, layer, edit in edits:
            path, is_input = SITES[reference.config.model_type][component]
            module = reference.get_submodule(path.format(layer))
            if is_input:
                handle = module.register_forward_pre_hook(
                    lambda _, inputs, edit=edit: (apply_edit(edit, inputs[0]), *inputs[1:])
                )
            else:
                handle = module.register_forward_hook(lambda *values, edit=edit: apply_edit(edit, values[2]))
            stack.enter_context(handle)
        logits = reference(torch.tensor([token_ids]), logits_to_keep=1).logits[0, -1]
    return float(
        logits.log_softmax(-1)[TOKEN_ID] if versus_id is None else logits[TOKEN_ID] - logits[versus_id]
    )


def get_head_columns(reference, head):
    width = reference.config.hidden_size // reference.config.num_attention_heads
    return slice(head * width, (head + 1) * width)


def create_ablation_edit(reference, component, layer, head, mode):
    columns = slice(None) if component == "mlp" else get_head_columns(reference, head)

    def ablate_activation(activation):
        activation[:, columns] = 0 if mode == "zero" else activation[:, columns].mean(0)

    return component, layer, ablate_activation


def compute_reference_scores(reference, clean_ids, corrupted_ids, versus_id, component):
    layers = range(reference.config.num_hidden_layers)
    sources = []
    recorders = [(component, layer, sources.append) for layer in layers]
    clean_value = measure_reference(reference, clean_ids, versus_id, recorders)
    corrupted_value = measure_reference(reference, corrupted_ids, versus_id)
    heads = range(reference.config.num_attention_heads)
    head_cells = [(slice(None), get_head_columns(reference, head)) for head in heads]
    scores = []
    for layer in layers:
        for cell in head_cells if component == "head" else range(len(clean_ids)):

            def patch_cell(activation, cell=cell, source=sources[layer]):
                activation[cell] = source[cell]

            value = measure_reference(reference, corrupted_ids, versus_id, [(component, layer, patch_cell)])
            scores.append((value - corrupted_value) / (clean_value - corrupted_value))
    return scores


def index_scores(table):
    return table.set_index(list(table.columns[:2])).score


def test_one_pair_reproduces_reference_values(gpt2_model):
    table = gpt2_model.patch_activations(IOI_TEXT, CORRUPTED_TEXT, " Mary", versus=" John", bos=True)
    expected = {(10, 7): -0.4606, (8, 10): 0.2527, (9, 9): 0.2448, (8, 6): 0.2196, (11, 10): -0.1806}
    expected[7, 9] = 0.1783
    assert list(table.columns) == ["layer", "head", "score"]
    assert len(table) == 144
    assert index_scores(table)[list(expected)].to_dict() == pytest.approx(expected, abs=1e-3)
    assert (table.attrs["clean"], table.attrs["corrupted"]) == pytest.approx((3.3616, -2.4787), abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("component", "expected"),
    [
        ("residual", {(8, 10): 0.6565, (8, 14): 0.3187, (10, 14): 1.0048}),
        ("mlp", {(0, 10): 0.8508}),
        ("head", {(10, 7): -0.4799, (5, 5): 0.3435, (8, 6): 0.3186, (9, 9): 0.2636}),
    ],
)
def test_eight_pairs_reproduce_published_values(gpt2_model, component, expected):
    """The values are printed in TransformerLens's attribution patching demo."""
    templates = {
        "When John and Mary went to the shops,{} gave the bag to": (" John", " Mary"),
        "When Tom and James went to the park,{} gave the ball to": (" Tom", " James"),
        "When Dan and Sid went to the shops,{} gave an apple to": (" Dan", " Sid"),
        "After Martin and Amy went to the park,{} gave a drink to": (" Martin", " Amy"),
    }
    pairs = [
        (template.format(subject), template.format(answer), answer, subject)
        for template, names in templates.items()
        for subject, answer in (names, names[::-1])
    ]
    table = gpt2_model.patch_activations(*zip(*pairs, strict=True), component=component, bos=True)
    assert index_scores(table)[list(expected)].to_dict() == pytest.approx(expected, abs=1e-3)
    assert (table.attrs["clean"], table.attrs["corrupted"]) == pytest.approx((3.5519, -3.5519), abs=1e-3)


@pytest.mark.slow
def test_ablation_reproduces_reference_values(gpt2_model):
    table = gpt2_model.trace("The Eiffel Tower is in the city of").measure_ablations(" Paris")
    changes = table[table.component == "head"].set_index(["layer", "head"]).change
    assert changes[[(9, 8), (9, 3), (5, 7)]].tolist() == pytest.approx([-0.68, -0.07, 0.12], abs=0.006)


@pytest.mark.parametrize("component", COMPONENTS)
@pytest.mark.parametrize("versus_id", [VERSUS_ID, None])
def test_patching_equals_one_plain_run_a_cell(model_and_reference, component, versus_id):
    model, reference = model_and_reference
    table = model.patch_activations(CLEAN, CORRUPTED, TOKEN_ID, versus_id, component)
    token_ids = model.trace(CLEAN).ids, model.trace(CORRUPTED).ids
    expected = compute_reference_scores(reference, *token_ids, versus_id, component)
    assert np.abs(expected).max() > 0.05
    assert table.score.tolist() == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("mode", "versus_id", "ablate"),
    [("zero", None, []), ("mean", VERSUS_ID, []), ("mean", None, [(0, 1), (1, 2)])],
)
def test_ablation_equals_one_plain_run_a_cell(model_and_reference, mode, versus_id, ablate):
    model, reference = model_and_reference
    trace = model.trace(CLEAN, ablate=ablate)
    table = trace.measure_ablations(TOKEN_ID, versus_id, mode)
    edits = [create_ablation_edit(reference, "head", layer, head, "zero") for layer, head in ablate]
    baseline = measure_reference(reference, trace.ids, versus_id, edits)
    expected = [
        measure_reference(
            reference, trace.ids, versus_id, [*edits, create_ablation_edit(reference, *cell, mode)]
        )
        - baseline
        for *cell, _ in table.itertuples(index=False)
    ]
    config = reference.config
    assert list(table.columns) == ["component", "layer", "head", "change"]
    assert (
        table.component.tolist() == [*["head"] * config.num_attention_heads, "mlp"] * config.num_hidden_layers
    )
    assert table.change.tolist() == pytest.approx(expected, abs=1e-4)


def test_llama_and_gpt2_run_variants_in_batches(model_and_reference, monkeypatch):
    model, _ = model_and_reference
    expected = model.patch_activations(CLEAN, CORRUPTED, TOKEN_ID)
    monkeypatch.delattr(sweep, "_run_in_turn")
    assert model.patch_activations(CLEAN, CORRUPTED, TOKEN_ID).equals(expected)


@pytest.mark.slow
@settings(max_examples=20)
@given(data=st.data(), component=st.sampled_from(COMPONENTS), batch_tokens=st.sampled_from([1, 9, 1024]))
def test_scores_do_not_depend_on_batch_size_or_differing_positions(
    model_and_reference, data, component, batch_tokens
):
    model, reference = model_and_reference
    token_ids = st.integers(0, 2)
    id_pairs = data.draw(st.lists(st.tuples(token_ids, token_ids), min_size=1, max_size=5))
    clean_ids, corrupted_ids = map(list, zip(*id_pairs, strict=True))
    baselines = [measure_reference(reference, ids, VERSUS_ID) for ids in (clean_ids, corrupted_ids)]
    assume(abs(baselines[0] - baselines[1]) > 0.1)
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(sweep, "MAX_BATCH_TOKENS", batch_tokens)
        table = model.patch_activations([clean_ids], [corrupted_ids], TOKEN_ID, VERSUS_ID, component)
    expected = compute_reference_scores(reference, clean_ids, corrupted_ids, VERSUS_ID, component)
    assert table.score.tolist() == pytest.approx(expected, abs=2e-4, rel=1e-3)


@pytest.mark.slow
def test_patching_a_text_longer_than_one_query_block(model_and_reference):
    model, reference = model_and_reference
    clean_ids = list(range(1000, 1080))
    corrupted_ids = [*clean_ids[:5], *clean_ids[:4:-1]]
    table = model.patch_activations([clean_ids], [corrupted_ids], TOKEN_ID, VERSUS_ID)
    expected = compute_reference_scores(reference, clean_ids, corrupted_ids, VERSUS_ID, "head")
    assert table.score.tolist() == pytest.approx(expected, abs=1e-4)


def assert_zero_ablation_equals_traces(model, text):
    table = model.trace(text).measure_ablations(3, 4).query("component == 'head'")
    logits = [
        model.trace(text, ablate=[head]).logits for head in zip(table.layer, table["head"], strict=True)
    ]
    changes = torch.stack(logits) - model.trace(text).logits
    assert changes.abs().max() > 0.01
    assert_close(torch.tensor(table.change.tolist()), changes[:, 3] - changes[:, 4], atol=1e-4, rtol=0)


@pytest.mark.slow
@pytest.mark.parametrize("model_type", DECODERS)
def test_every_decoder_type_has_maps(model_type):
    model = gpt2viz.load(create_network(model_type), tokenizer=CHARACTERS)
    assert_zero_ablation_equals_traces(model, "the cat sat down")
    logit_changes = model.trace("the cat").logits - model.trace("the cab").logits
    token_ids = logit_changes.argmax(), logit_changes.argmin()
    scores = index_scores(model.patch_activations("the cat", "the cab", *token_ids, "residual"))
    # The first layer's input differs only at the changed token, so patching it restores the clean run.
    assert scores[0].tolist() == pytest.approx([0, 0, 0, 0, 0, 0, 1], abs=1e-3)


def test_module_that_assumes_a_constant_batch_size_runs_each_variant_alone():
    class FirstRowOnly(BatchedHeads):
        def forward(self, x):
            return super().forward(x[:1])

    network = LanguageModel(lambda: FirstRowOnly("matmul"))
    assert_zero_ablation_equals_traces(gpt2viz.load(network, tokenizer=CHARACTERS), "a cat")


def test_maps_follow_edited_weights_and_user_hooks(mutable_tiny_model):
    stale_trace = mutable_tiny_model.trace(CLEAN)
    network = mutable_tiny_model.network
    network.blocks[0].attn.proj.weight.data *= 2
    network.lm_head.weight.data[3] += 1
    assert_zero_ablation_equals_traces(mutable_tiny_model, CLEAN)
    with pytest.raises(InputError, match="have changed"):
        stale_trace.measure_ablations(3)
    network.blocks[0].register_forward_hook(lambda _module, _inputs, output: output - output[0, 2])
    assert_zero_ablation_equals_traces(mutable_tiny_model, CLEAN)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            (CLEAN, "The red Eiffel sat on the mat", 1),
            r"7 and 9.*position 2.*\[␣cat\].*\[␣E\]\[iff\]\[el\]\.",
        ),
        ((CLEAN, CLEAN, 1), "same tokens"),
        ((CLEAN, CORRUPTED, " cat", 3797), "must differ"),
        ((CLEAN, CORRUPTED, 1, 2, "heads"), "component must be one of"),
        (([CLEAN, CLEAN], [CORRUPTED], 1), "each of the 2 clean texts, got 1"),
        (([CLEAN, CLEAN], [CORRUPTED, "The"], 1), "Pair 1: .*7 and 1"),
        (([CLEAN, "a cat"], [CORRUPTED, "a dog"], 1, 2, "mlp"), r"one length, got \[2, 7\]"),
        (([], [], 1), "at least one text"),
        # The second pair reverses the first, so the mean difference is 0.
        (([CLEAN, CORRUPTED], [CORRUPTED, CLEAN], 1), "must be at least 0.05"),
    ],
)
def test_invalid_patching_input_names_its_cause(tiny_model, arguments, message):
    with pytest.raises(InputError, match=message):
        tiny_model.patch_activations(*arguments)


def test_encoder_and_unknown_mode_are_refused(tiny_model, tmp_path):
    with pytest.raises(InputError, match="mode must be one of zero, mean"):
        tiny_model.trace(CLEAN).measure_ablations(1, mode="median")
    save_random_bert(tmp_path)
    with pytest.raises(InputError, match="requires a decoder"):
        gpt2viz.load(tmp_path, "cpu").trace(CLEAN).measure_ablations(1)
