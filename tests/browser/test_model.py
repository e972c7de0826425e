"""The Model tab."""

import re

import pytest
import torch
import transformers
from playwright.sync_api import expect

import gpt2viz
from tests.support.app_page import PHONE_VIEWPORT
from tests.support.paths import REPOSITORY_ROOT
from tests.support.references import load_reference_gpt2
from tests.support.stage_reference import (
    compute_reference_flow,
    record_reference_blocks,
    select_token_vectors,
)
from tests.support.texts import GPT2_ID, IOI_TEXT, KOREAN_TEXT, generate_text

IOI_LINK = {"tab": "model", "text": IOI_TEXT, "level": "token", "layer": 9, "head": 9}
# The stages of one block, each with the vectors that it prints.
BLOCK_STAGES = {
    "block_input": ["residual_input"],
    "attention_normalize": ["attention_normalized"],
    "attention_norm": ["attention_input"],
    "qkv": ["query", "key", "value"],
    "attention": [],
    "head_outputs": ["head_outputs"],
    "projection": ["attention_output"],
    "attention_sum": ["attention_sum"],
    "mlp_normalize": ["mlp_normalized"],
    "mlp_norm": ["mlp_input"],
    "mlp_expand": ["mlp_expanded"],
    "mlp_activation": ["mlp_hidden"],
    "mlp_output": ["mlp_output"],
    "block_output": ["residual_output"],
}
# Returns the labels of the diagram that are wider than their own box.
FIND_OVERFLOW_SCRIPT = """() => [...document.querySelectorAll(".model-tab :is(.node, .box, h2)")]
  .filter((element) => element.scrollWidth > element.clientWidth + 2)
  .map((element) => element.textContent)"""


@pytest.fixture
def open_model_tab(open_page, server):
    def open_link(context_options=None, **link_parameters):
        app_page = open_page(server.url, {"tab": "model"} | link_parameters, **(context_options or {}))
        expect(app_page["model-view"]).to_have_attribute("data-shown-text", re.compile("."))
        return app_page

    return open_link


def expect_stage(app_page, stage):
    """The panel sets this attribute in the same task as its content, so the content can then be read."""
    expect(app_page["model-view"].locator(".stage-panel")).to_have_attribute("data-shown-stage", stage)


def read_stage_numbers(app_page):
    values = app_page["stage-values"]
    texts = values.locator(".number").all_inner_texts() or values.all_inner_texts()
    return [float(number) for text in texts for number in re.findall(r"-?\d+\.?\d*", text)]


@torch.no_grad()
def list_expected_steps(reference, token_ids, head):
    """Return (stage, the numbers that it prints, their tolerance) for the last token, from transformers."""
    output, blocks = record_reference_blocks(reference, token_ids)
    position, logits = len(token_ids) - 1, output.logits[0, -1]

    def create_vector_step(stage, *vectors):
        return stage, torch.cat([vector[:3] for vector in vectors]).tolist(), 1e-3

    body = reference.transformer
    steps = [
        ("token", [token_ids[-1]], 0),
        create_vector_step("embedding", body.wte.weight[token_ids[-1]]),
        create_vector_step("position", body.wpe.weight[position], output.hidden_states[0][0, -1]),
    ]
    for layer, block in enumerate(blocks):
        vectors = select_token_vectors(block, position, head, reference.config.n_head)
        vectors["weights"] = output.attentions[layer][0, head, -1].topk(5).values
        for stage, names in BLOCK_STAGES.items():
            if names:
                steps.append(create_vector_step(f"{stage} {layer}", *(vectors[name] for name in names)))
            else:
                steps.append((f"{stage} {layer}", vectors["weights"].tolist(), 2e-4))
    return [
        *steps,
        create_vector_step("final_norm", output.hidden_states[-1][0, -1]),
        ("logits", logits.topk(5).values.tolist(), 0.01),
        ("softmax", (100 * logits.softmax(-1).topk(5).values).tolist(), 0.06),
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("locale", "model", "text", "expected_titles"),
    [
        ("en-US", GPT2_ID, IOI_TEXT, ("Token id", "Probabilities")),
        ("ko-KR", "korean-tied", KOREAN_TEXT, ("토큰 ID", "확률")),
    ],
    ids=["english", "korean"],
)
def test_step_walks_one_token_with_values_of_transformers(
    open_model_tab, locale, model, text, expected_titles
):
    source = model if model == GPT2_ID else REPOSITORY_ROOT / "gpt2viz/weights/korean/tied"
    token_ids = transformers.AutoTokenizer.from_pretrained(source)(text).input_ids
    steps = list_expected_steps(load_reference_gpt2(source), token_ids, head=1)
    app_page = open_model_tab({"locale": locale}, model=model, text=text, level="token", head=1)
    titles = []
    for stage, expected, tolerance in steps:
        app_page["step-next"].click()
        expect_stage(app_page, stage)
        assert read_stage_numbers(app_page) == pytest.approx(expected, abs=tolerance), stage
        titles.append(app_page["stage-title"].inner_text())
    assert (titles[0], titles[-1]) == expected_titles
    expect(app_page["step-next"]).to_be_disabled()
    for stage, _, _ in reversed(steps[-4:-1]):
        app_page["step-back"].click()
        expect_stage(app_page, stage)


def test_overview_predicts_and_edge_opens_its_strongest_head(open_model_tab, ioi_trace, reference_model):
    app_page = open_model_tab(**IOI_LINK | {"layer": 0, "head": 0})
    expect(app_page["model-row"].locator(".ids")).to_have_text(list(map(str, ioi_trace.ids)))
    expect(app_page["model-predictions"].locator("button").first).to_have_text("␣Mary44.6%")
    expect(app_page["block-column"].nth(10)).to_have_text("L10␣Mary60.7%")

    shares = compute_reference_flow(reference_model, ioi_trace.ids, 13, threshold=0.02)
    expect(app_page["flow-graph"].locator(".edge")).to_have_count(sum(key[1] != key[2] for key in shares))
    box = app_page["flow-graph"].locator('[data-edge="decoder 9 1 13"]').bounding_box()
    center = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    app_page.page.mouse.move(*center)
    expect(app_page["edge-tooltip"]).to_contain_text(f"{shares[9, 1, 13]:.1%} of the vector")
    expect(app_page["edge-tooltip"].locator(".number")).to_have_text(
        [re.compile("L9 H6"), re.compile("L9 H9")]
    )
    app_page.page.mouse.click(*center)
    app_page.expect_weight_table(ioi_trace.table(13, 9, 6, "token"))


@pytest.mark.slow
def test_tying_temperature_and_lens_change_overview_in_place(open_model_tab, gpt2_model, ioi_trace):
    app_page = open_model_tab(**IOI_LINK)
    predictions = app_page["model-predictions"]
    app_page.select_segment("tying-toggle", "untied")
    expect(app_page["tying-label"]).to_have_text("Two matrices")
    expect(predictions.locator(".token")).to_have_text(
        gpt2_model.untied().trace(IOI_TEXT).predictions(5).token.tolist()
    )
    app_page.select_segment("tying-toggle", "tied")
    app_page["model-temperature"].fill("0.5")
    expect(predictions.locator(".number").first).to_have_text(
        f"{(ioi_trace.logits / 0.5).softmax(-1).max():.1%}"
    )

    app_page.select_segment("overview-mode", "lens")
    expected_tokens = ioi_trace.lens(1, "token").token.tolist()
    expect(app_page["lens-grid"].get_by_role("row").nth(1).locator(".token")).to_have_text(expected_tokens)
    app_page.select_segment("overview-mode", "follow")
    app_page["follow-input"].fill("John")
    expected_ranks = ioi_trace.lens(token=" John").token_rank.tolist()[-4:]
    for layer, rank in enumerate(expected_ranks, start=8):
        expect(app_page["follow-chart"].get_by_role("listitem").nth(layer).locator("b")).to_have_text(
            f"#{rank}"
        )


@pytest.mark.slow
def test_attention_stage_shows_worksheet_and_source(open_model_tab):
    app_page = open_model_tab(**IOI_LINK | {"layer": 0, "head": 0})
    app_page["block-column"].nth(9).locator(".layer-label").click()
    expect_stage(app_page, "block_input 9")
    app_page["block-attention-heads"].locator('[data-head="9"]').click()
    expect(app_page["worksheet-table"].locator("tbody tr").nth(1)).to_contain_text(
        re.compile(r"4\.2470.*0\.3625")
    )
    app_page["show-source"].click()
    expect(app_page["source-excerpt"].locator("mark").last).to_contain_text("softmax(")


@pytest.mark.slow
@pytest.mark.parametrize(("locale", "color_scheme"), [("en-US", "light"), ("ko-KR", "dark")])
def test_fourteen_tokens_fit_without_scrolling_at_every_stage(open_model_tab, locale, color_scheme):
    app_page = open_model_tab({"locale": locale, "color_scheme": color_scheme}, **IOI_LINK)
    page = app_page.page
    for viewport in ({"width": 1366, "height": 768}, {"width": 1920, "height": 1080}, PHONE_VIEWPORT):
        page.set_viewport_size(viewport)
        for stage in BLOCK_STAGES:
            app_page["stage-diagram"].locator(f'[data-stage="{stage}"]').first.click()
            expect_stage(app_page, f"{stage} 9")
            assert page.evaluate(FIND_OVERFLOW_SCRIPT) == [], (viewport, stage)
            assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
            if viewport is not PHONE_VIEWPORT:
                bottom = page.evaluate(
                    "document.querySelector('.model-screen').getBoundingClientRect().bottom + scrollY"
                )
                assert bottom <= viewport["height"], (viewport, stage)


@pytest.mark.slow
def test_long_text_shows_reached_words_and_error_marks_picture_stale(open_model_tab, gpt2_model):
    text = generate_text(5)
    trace = gpt2_model.trace(text)
    app_page = open_model_tab(text=text, flow_threshold=0.04)
    app_page["model-chip"].nth(30).click()
    expect(app_page["model-row"].last).to_have_attribute("data-key", "decoder 30")
    for position in set(trace.compute_flow(30).source):
        expect(app_page["overview"].locator(f'[data-key="decoder {position}"] > .token')).to_have_text(
            trace.words[position]
        )

    app_page["text"].fill("word " * 1100)
    expect(app_page["model-view-message"]).to_contain_text("1,024")
    expect(app_page["model-view"].locator(".stale")).to_be_visible()
    markup = "x<b>y <img src=x> ${b}"
    app_page["text"].fill(markup)
    expect(app_page["model-row"].locator(".token")).to_have_text(markup.split())
    expect(app_page["model-view"].locator(".stale")).to_have_count(0)


@pytest.mark.slow
def test_encoder_decoder_shows_both_stacks_and_cross_attention(open_model_tab):
    trace = gpt2viz.load("dates", "cpu").trace("4 May 2027")
    app_page = open_model_tab(model="dates", text="4 May 2027", level="token", query=6)
    expect(app_page["model-row"].locator(".token")).to_have_text(trace.key_tokens + trace.tokens)
    app_page["stage-diagram"].locator('[data-stage="cross_attention"]').click()
    expect_stage(app_page, "cross_attention 0")
    assert read_stage_numbers(app_page) == pytest.approx(
        trace.attention[0, 0, 6].topk(5).values.tolist(), abs=2e-4
    )
    strongest_key = int(trace.attention[0, :, 6].mean(0).argmax())
    expect(app_page["flow-graph"].locator(f'[data-edge="cross 0 {strongest_key} 6"]')).to_be_attached()
    app_page["model-row"].first.click()
    expect(app_page["stage-heading"]).to_have_text("Inside encoder block 0, for “4”")
