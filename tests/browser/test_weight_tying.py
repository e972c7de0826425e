"""The Weight tying tab."""

import json
import re

import pytest
from playwright.sync_api import expect

import gpt2viz
from gpt2viz.checkpoints.presets import WEIGHTS_DIRECTORY
from tests.support.app_page import DEFAULT_WEIGHT_ROWS
from tests.support.induction import wait_for_induction_run
from tests.support.texts import ANIMAL_TEXT, GREETING_TEXT, IOI_TEXT, KOREAN_TEXT, generate_text


def read_number(locator):
    return float(locator.inner_text().replace(",", "").rstrip("%"))


def start_training_from_file(app_page, content):
    app_page["corpus-file"].set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": content})
    app_page["train"].click()


def test_untrained_tied_model_repeats_input_unless_embedding_scale_is_small(open_app):
    app_page = open_app(text=ANIMAL_TEXT, tab="tying")
    expect(app_page["repeats-tied"]).to_have_text("100%")
    expect(app_page["repeats-untied"]).to_have_text("0%")
    expect(app_page["rank-tied"]).to_have_text("1")
    assert read_number(app_page["loss-tied"]) == pytest.approx(470, rel=0.1)
    assert read_number(app_page["loss-untied"]) == pytest.approx(10.9, abs=0.5)
    *terms, total = map(float, app_page["terms"].locator("td:last-child").all_inner_texts())
    assert sum(terms) == pytest.approx(total, abs=0.02)
    assert terms[0] > 0.9 * total
    app_page["scale"].fill("5")  # The last slider index, which selects a scale of 0.02.
    expect(app_page["repeats-tied"]).to_have_text("0%")


@pytest.mark.slow
def test_copied_lm_head_has_zero_divergence_and_random_lm_head_diverges(open_app):
    app_page = open_app(text=IOI_TEXT, tab="tying", experiment="pretrained")
    expect(app_page["parameters-tied"]).to_have_text("124,439,808")
    expect(app_page["parameters-untied"]).to_have_text("163,037,184")
    expect(app_page["top-tied"]).to_contain_text("␣Mary44.6%")
    expect(app_page["top-untied"]).to_have_text(app_page["top-tied"].text_content())
    expect(app_page["kl"]).to_have_text("0.0000")
    app_page.select_segment("swap", "fresh")
    expect(app_page["top-untied"]).not_to_contain_text("Mary")
    assert read_number(app_page["kl"]) > 5


@pytest.mark.slow
def test_hidden_attention_view_defers_rendering_while_header_updates(open_app):
    app_page = open_app(text=GREETING_TEXT, layer=0, head=11)
    app_page.wait_for_render(GREETING_TEXT)
    app_page["tab-tying"].click()
    app_page["text"].fill("a " * 1100)
    expect(app_page["message"]).to_contain_text("1,101")
    app_page["text"].fill(KOREAN_TEXT)
    expect(app_page["count"]).to_contain_text("24 /")
    expect(app_page.page.get_by_test_id("message")).to_have_text("")
    app_page.wait_for_render(GREETING_TEXT)

    app_page["tab-attention"].click()
    app_page.expect_weight_rows(DEFAULT_WEIGHT_ROWS)


@pytest.mark.slow
def test_fine_tuning_changes_only_untied_predictions(open_app):
    app_page = open_app(text="The capital of France is", tab="tying", experiment="pretrained")
    expect(app_page["kl"]).to_have_text("0.0000")
    tied_predictions = app_page["top-tied"].text_content()
    app_page.select_segment("swap", "tuned")
    expect(app_page["moved"]).to_contain_text("␣Seoul")
    expect(app_page["top-untied"].locator(".token").first).to_have_text("␣Seoul")
    assert app_page["top-tied"].text_content() == tied_predictions


@pytest.mark.parametrize(
    ("language", "text"),
    [
        pytest.param("korean", "오늘 날씨가", id="korean"),
        pytest.param("english", GREETING_TEXT, id="english", marks=pytest.mark.slow),
    ],
)
def test_twins_experiment_displays_losses_predictions_and_neighbors(open_app, language, text):
    app_page = open_app(text=text, tab="tying", experiment="twins")
    best_losses = json.loads((WEIGHTS_DIRECTORY / language / "training.json").read_text("utf-8"))["best"]
    for variant, parameter_count in {"tied": "1,321,728", "untied": "1,833,728"}.items():
        expect(app_page[f"parameters-{variant}"]).to_have_text(parameter_count)
        expect(app_page[f"best-{variant}"]).to_have_text(f"{best_losses[variant]:.3f}")
        predictions = gpt2viz.load(f"{language}-{variant}", "cpu").trace(text).predictions(5)
        expect(app_page[f"top-{variant}"].locator(".token")).to_have_text(list(predictions.token))
    assert app_page["near-tied-input"].inner_text() == app_page["near-tied-output"].inner_text()
    assert app_page["near-untied-input"].inner_text() != app_page["near-untied-output"].inner_text()
    expect(app_page["curves"].locator(".scatterlayer .trace")).to_have_count(4)


@pytest.mark.slow
def test_training_validates_corpus_runs_in_background_and_saves_on_stop(open_app):
    app_page = open_app(tab="tying", experiment="own")
    app_page["corpus"].fill("too short")
    app_page["train"].click()
    expect(app_page["train-message"]).to_contain_text("too small")
    corpus = generate_text(500, "korean")
    start_training_from_file(app_page, corpus.encode("cp949"))
    expect(app_page["train-message"]).to_contain_text("not UTF-8")
    start_training_from_file(app_page, corpus.encode("utf-8-sig"))
    expect(app_page["train-status"]).to_contain_text("Step")

    app_page["tab-attention"].click()
    app_page.enter_text(IOI_TEXT)
    app_page["tab-tying"].click()
    expect(app_page["train-curves"].locator(".point").first).to_be_attached()

    app_page["train-stop"].click()
    expect(app_page["train-status"]).to_contain_text(
        re.compile(r"Saved in gpt2viz-runs.run-1 after \d\d? steps")
    )
    app_page["train-open"].click()
    expect(app_page["pair"]).to_have_value("gpt2viz-runs/run-1")
    expect(app_page["best-tied"]).to_have_text(re.compile(r"\d\.\d{3}"))
    expect(app_page["model"]).to_contain_text("run-1/untied")


@pytest.mark.slow
def test_training_failure_displays_its_cause(open_app):
    app_page = open_app(tab="tying")
    status = {"state": "failed", "cause": "No space left on device"}
    app_page.page.route("**/train/status", lambda route: route.fulfill(json=status))
    app_page.select_segment("experiment", "own")
    expect(app_page["train-status"]).to_have_text("Training failed: No space left on device")


@pytest.mark.slow
def test_outdated_twins_result_is_dimmed_and_ignores_clicks(open_app, server):
    app_page = open_app(text="The king is dead", tab="tying", experiment="twins")
    result = app_page["twins"].locator(".result")
    expect(app_page["twin-token"].last).to_have_text("␣dead")
    with server.suspend():
        app_page["text"].fill("Long live the king")
        expect(result).to_have_css("opacity", "0.35")
        app_page["twin-token"].first.click()
    expect(app_page["twin-token"].last).to_have_text("␣king")
    expect(app_page["twin-token"].last).to_have_attribute("aria-pressed", "true")
    expect(result).to_have_css("opacity", "1")


@pytest.mark.slow
def test_token_that_training_never_saw_lists_no_neighbors(open_app):
    app_page = open_app(text="king 왕", tab="tying", experiment="twins", pair="english")
    for variant in ("tied", "untied"):
        expect(app_page[f"near-{variant}-unseen"]).to_contain_text("Training barely saw")
    app_page["twin-token"].first.click()
    expect(app_page["near-tied-input"].locator("tr")).to_have_count(6)


@pytest.mark.slow
@pytest.mark.parametrize("color_scheme", ["light", "dark"])
def test_tied_curve_has_accent_color(open_app, color_scheme):
    app_page = open_app({"color_scheme": color_scheme}, text="The king", tab="tying", experiment="twins")
    accent_color = app_page["tab-tying"].evaluate("element => getComputedStyle(element).color")
    expect(app_page["curves"].locator(".scatterlayer .js-line").first).to_have_css("stroke", accent_color)


@pytest.mark.slow
def test_induction_experiment_runs_to_its_end_and_reports_its_measurements(open_app, server):
    app_page = open_app(tab="tying", experiment="induction")
    expect(app_page["text"]).to_have_count(0)
    wait_for_induction_run(app_page)

    snapshots = [server.post("induction", start_index=index).json()["snapshots"][0] for index in (0, 40)]
    for variant in ("tied", "untied"):
        initial, final = (snapshot[variant] for snapshot in snapshots)
        assert max(initial["scores"]) < 0.15
        result = app_page[f"induction-result-{variant}"]
        expect(result).to_contain_text(f"scores {max(final['scores']):.2f}")
        expect(result).to_contain_text(
            "formed by step" if max(final["scores"]) >= 0.4 else "No induction head"
        )
    # With seeds 0 to 2, the untied model scores about 0.88 and has an accuracy of about 0.95.
    assert max(snapshots[1]["untied"]["scores"][2:]) > 0.8
    assert snapshots[1]["untied"]["accuracy"] > 0.9

    heatmap = app_page["induction-heatmap-untied"]
    read_induction_cells = (
        "[11, 12, 13, 14].reduce((sum, query) => sum + plot.data[0].z[query][query - 7] / 4, 0)"
    )
    app_page.page.wait_for_function(f"plot => {read_induction_cells} > 0.6", arg=heatmap.element_handle())
    app_page["induction-step"].fill("0")
    initial_scores = [f"{score:.2f}" for score in snapshots[0]["untied"]["scores"]]
    expect(app_page["induction-head-untied"].locator(".number")).to_have_text(initial_scores)
    app_page.page.wait_for_function(f"plot => {read_induction_cells} < 0.2", arg=heatmap.element_handle())

    app_page["induction-play"].click()
    wait_for_induction_run(app_page)
    with app_page.page.expect_request(lambda request: '"seed":2' in (request.post_data or "")):
        app_page["induction-seed"].select_option("2")
