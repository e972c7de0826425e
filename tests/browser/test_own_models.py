"""The page and exports for a user's module, a classifier, and a model without an output head."""

import pytest
import torch
import transformers
from playwright.sync_api import expect

import gpt2viz
from tests.support.mock_hub import GATED_EXPLANATION, REPOSITORY_ID, MockHub
from tests.support.server import ServerProcess
from tests.support.user_modules import CHARACTERS, TEXT, LanguageModel, SeparateHeads

pytestmark = pytest.mark.slow

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *TEXT.split()]


def open_module_export(open_page, output_directory, mistake):
    """Return the page at the first token of L1 H2, and that row in the module's own forward pass."""
    module = LanguageModel(lambda: SeparateHeads(mistake))
    path = output_directory / "module.html"
    gpt2viz.load(module, tokenizer=CHARACTERS).trace(TEXT).save(path, layer=1, head=2, level="token", query=0)
    weights, _ = module.compute_expected([CHARACTERS.index(character) for character in TEXT])
    return open_page(path.as_uri()), [f"{weight:.3f}" for weight in weights[1, 2, 0].tolist()]


def test_unmasked_module_shows_weight_on_future_and_says_so(open_page, tmp_path):
    app_page, expected_weights = open_module_export(open_page, tmp_path, "no mask")
    expect(app_page["notice-future_weight"]).to_contain_text("puts weight on later words")
    expect(app_page["sentence"].locator(".weight-labels text")).to_have_text(expected_weights)
    expect(app_page.page.locator(".mask-pattern")).to_be_hidden()


def test_module_with_unnormalized_rows_says_so(open_page, tmp_path):
    app_page, expected_weights = open_module_export(open_page, tmp_path, "mask after softmax")
    expect(app_page["notice-unnormalized_rows"]).to_be_visible()
    expect(app_page["sentence"].locator(".weight-labels text")).to_have_text(expected_weights[:1])
    expect(app_page["notice-future_weight"]).to_have_count(0)


def save_bert(model_class, directory):
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(WORDS), hidden_size=8, num_hidden_layers=2, num_attention_heads=2, intermediate_size=8,
        initializer_range=0.5, id2label={0: "bad", 1: "good"},
    )  # fmt: skip
    model = model_class(config).eval()
    model.save_pretrained(directory)
    (directory / "vocab.txt").write_text("\n".join(WORDS))
    return model


def add_model(app_page, source):
    app_page["model"].select_option(label="Add a model…")
    app_page["model-source"].fill(str(source))
    app_page["add-model"].click()


def test_menu_adds_classifier_and_headless_model_and_explains_failure(open_page, tmp_path):
    classifier = save_bert(transformers.BertForSequenceClassification, tmp_path / "classifier")
    save_bert(transformers.BertModel, tmp_path / "headless")
    probabilities = classifier(torch.tensor([[2, 5, 6, 7, 8, 3]])).logits[0].softmax(0).tolist()
    rows = sorted(zip(probabilities, ["bad", "good"], strict=True), reverse=True)
    with ServerProcess("--model", "dates", cwd=tmp_path) as server:
        app_page = open_page(server.url, {"text": TEXT})
        add_model(app_page, tmp_path / "classifier")
        expect(app_page.get_prediction_rows()).to_have_text([f"{label}{value:.1%}" for value, label in rows])
        app_page["how"].click()
        expected_weights = app_page["sentence"].locator(".weight-labels text").all_text_contents()
        expect(app_page["worksheet-derivation"].locator("td:last-child")).to_have_text(expected_weights)

        add_model(app_page, tmp_path / "headless")
        expect(app_page["predictions"]).to_contain_text("no output head")

        (tmp_path / "pointer.pt").write_text(
            "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"
        )
        add_model(app_page, tmp_path / "pointer.pt")
        expect(app_page["model-message"]).to_contain_text("pointer.pt is a Git LFS pointer")
        expect(app_page["model"].locator("option")).to_have_count(4)
        app_page.page.close()


def test_server_flags_describe_bare_state_dict(open_page, mutable_tiny_model, tmp_path):
    torch.save(mutable_tiny_model.network.state_dict(), tmp_path / "weights.pt")
    trace = mutable_tiny_model.trace(TEXT)
    head_count = mutable_tiny_model.network.config.n_head
    with ServerProcess("--model", "weights.pt", "--n-head", head_count, cwd=tmp_path) as server:
        app_page = open_page(server.url, {"text": TEXT, "layer": 1, "head": 1})
        app_page.expect_weight_table(trace.table(-1, 1, 1))
        app_page.page.close()


def test_gated_repository_shows_explanation_from_hub(open_page, tiny_model_directory, tmp_path):
    with MockHub() as hub:
        hub.push_directory(tiny_model_directory)
        hub.status = "gated"
        environment = {"HF_ENDPOINT": hub.url, "HF_HUB_CACHE": str(tmp_path)}
        with ServerProcess("--model", "dates", env=environment, cwd=tmp_path) as server:
            app_page = open_page(server.url, {"text": "4 May 2027", "model": REPOSITORY_ID})
            app_page["load-link-model"].click()
            app_page["add-model"].click()
            expect(app_page["model-message"]).to_contain_text(GATED_EXPLANATION)
            app_page.page.close()
