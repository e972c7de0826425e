"""`AttentionView` in Gradio apps that are launched without any option of ours."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.app_page import DEFAULT_WEIGHT_ROWS, PHONE_VIEWPORT
from tests.support.gradio_scripts import EXAMPLE_PATH, run_gradio_script
from tests.support.paths import REPOSITORY_ROOT
from tests.support.texts import KOREAN_TEXT

pytestmark = pytest.mark.slow

TWO_VIEWS_PATH = Path(__file__).with_name("gradio_apps") / "two_views.py"
AXE_SCRIPT_PATH = REPOSITORY_ROOT / "node_modules" / "axe-core" / "axe.min.js"
MARKUP_TEXT = "<b> ${x} {{y}} &lt;"


@pytest.fixture(scope="module")
def two_views_server(tiny_model_directory, tmp_path_factory):
    with run_gradio_script(
        TWO_VIEWS_PATH, tiny_model_directory, cwd=tmp_path_factory.mktemp("app")
    ) as server:
        yield server


@pytest.fixture
def open_two_views(open_page, two_views_server):
    """Return a function that opens the app, waits for both views, and selects the left one."""

    def open_views(**context_options):
        app_page = open_page(two_views_server.url, **context_options)
        for view_id in ("right", "left"):
            select_view(app_page, view_id).wait_for_render()
        return app_page

    return open_views


def select_view(app_page, view_id):
    app_page.root = app_page.page.locator(f"#{view_id}")
    return app_page


def enter_text(app_page, text):
    app_page.page.get_by_role("textbox", name="Text").fill(text)
    app_page.wait_for_render(text)


def test_example_shows_korean_weights_flips_tying_and_receives_selection(open_page, gpt2_model, tmp_path):
    def expect_top_probability(model):
        probability = model.trace(KOREAN_TEXT).predictions(1).probability[0]
        cell = page.locator('[data-row="0"][data-col="2"]').filter(visible=True).last
        expect(cell).to_contain_text(str(round(probability, 4)))

    with run_gradio_script(EXAMPLE_PATH, cwd=tmp_path) as server:
        app_page = open_page(server.url)
        page = app_page.page
        app_page.wait_for_render("The cat sat on the mat")
        page.get_by_role("textbox", name="Sentence").fill("")
        page.get_by_role("textbox", name="Sentence").press_sequentially(KOREAN_TEXT)
        app_page.wait_for_render(KOREAN_TEXT)
        app_page.expect_weight_rows(DEFAULT_WEIGHT_ROWS)
        expect_top_probability(gpt2_model)
        page.get_by_label("Tie lm_head").uncheck()
        expect_top_probability(gpt2_model.untied())
        app_page.expect_weight_rows(DEFAULT_WEIGHT_ROWS)
        app_page["token"].nth(2).click()
        expect(page.get_by_role("textbox", name="Selection")).to_have_value(
            "SSAFY에 (position 2), layer 0, head 11"
        )
        assert page.url == server.url
        page.close()
        assert "Traceback" not in server.read_log()


def test_two_views_and_plot_are_independent_and_load_assets_once(open_two_views, tiny_model):
    app_page = open_two_views()
    page = app_page.page
    expect(page.locator("#plot .slice")).to_have_count(2)
    app_page.expect_weight_table(tiny_model.trace("one two three").table(None, 1, 2))
    app_page.get_head_button("0.1").click()
    enter_text(app_page, MARKUP_TEXT)
    app_page.expect_weight_table(tiny_model.trace(MARKUP_TEXT).table(None, 0, 1))
    expect(app_page.get_tick_labels("x")).to_have_text(MARKUP_TEXT.split())
    select_view(app_page, "right").expect_weight_table(tiny_model.trace("a b c d").table(None, 0, None))
    expect(app_page.get_tick_labels("x")).to_have_text(["a", "b", "c", "d"])
    for test_id in ("sentence", "heads", "predictions"):
        expect(app_page[test_id]).to_have_count(0)
    assert sum("/component_server" in url for url in app_page.request_urls) == 2  # the code and plotly.js


def test_select_fires_for_user_changes_only(open_two_views, tiny_model):
    app_page = open_two_views()
    page = app_page.page
    event_log = page.get_by_role("textbox", name="Events")
    app_page["token"].nth(1).click()
    expect(event_log).to_have_value("1 two 1.2 word;")
    enter_text(app_page, "zero one two three")
    trace = tiny_model.trace("zero one two three")
    app_page.expect_weight_table(trace.table("two", 1, 2))
    expected_log = "1 two 1.2 word;"
    for _ in range(2):  # the second update equals the first
        page.get_by_role("button", name="Select 0.2").click()
        app_page.expect_weight_table(trace.table("two", 0, 2))
        app_page.get_head_button("1.0").click()
        expected_log += "2 two 1.0 word;"
        expect(event_log).to_have_value(expected_log)


def test_view_is_an_input_and_recovers_from_empty_and_invalid_values(open_two_views):
    app_page = open_two_views()
    page = app_page.page
    page.get_by_role("button", name="Read words").click()
    expect(page.get_by_role("textbox", name="Words")).to_have_value("one two three")
    page.get_by_role("textbox", name="Text").fill("")
    expect(app_page["view"]).to_have_count(0)
    page.get_by_role("button", name="Return a string").click()
    expect(page.get_by_text("must be a Trace or None, got str")).to_be_visible()
    enter_text(app_page, "four five")
    expect(app_page.get_tick_labels("x")).to_have_text(["four", "five"])
    page.get_by_role("button", name="Read words").click()
    expect(page.get_by_role("textbox", name="Words")).to_have_value("four five")


def test_view_follows_theme_and_leaves_host_unchanged(open_two_views, two_views_server):
    app_page = open_two_views()
    page = app_page.page
    panel = app_page.root.locator(".sentence-panel")
    expect(panel).to_have_css("background-color", "rgb(255, 251, 234)")
    expect(page.locator("#host")).to_have_css("border-top-width", "0px")
    assert page.evaluate("getComputedStyle(document.body).getPropertyValue('--accent-color')") == ""
    light_scale = app_page.root.locator(".scale-gradient").get_attribute("style")
    page.evaluate("document.body.classList.add('dark')")  # as Gradio's settings do
    expect(panel).not_to_have_css("background-color", "rgb(255, 251, 234)")
    expect(app_page.root.locator(".scale-gradient")).not_to_have_attribute("style", light_scale)
    app_page["token"].first.click()
    expect(page.get_by_role("textbox", name="Events")).to_have_value(re.compile("^0 one"))
    assert page.url == two_views_server.url


@pytest.mark.parametrize(
    "context_options",
    [{}, {"color_scheme": "dark", "viewport": PHONE_VIEWPORT}],
    ids=["desktop", "dark-phone"],
)
def test_views_fit_their_columns_and_have_no_serious_axe_violations(open_two_views, context_options):
    app_page = open_two_views(**context_options)
    app_page.wait_until_idle()
    page = app_page.page
    expect(page.locator("#plot .slice")).to_have_count(2)
    page.add_script_tag(path=AXE_SCRIPT_PATH)
    violations = page.evaluate("axe.run('.gpt2viz-view')")["violations"]
    assert [item for item in violations if item["impact"] in ("serious", "critical")] == []
    page.wait_for_function(
        "[...document.querySelectorAll('.gpt2viz-view')].every(view => view.scrollWidth <= view.clientWidth)"
    )
