"""User actions while the request for a long text is pending."""

from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.support.texts import generate_text_of_length

pytestmark = pytest.mark.slow


@pytest.fixture
def long_text(gpt2_tokenizer):
    return generate_text_of_length(gpt2_tokenizer, 1000)


@contextmanager
def hold_view_request(app_page, server, text):
    """Enter `text` and keep its request pending until the `with` block ends, by suspending `server`.

    The server then receives that request together with those that the block caused.
    """
    completed_requests = []
    app_page.page.on("requestfinished", lambda request: completed_requests.append(request))
    app_page.page.on("requestfailed", lambda request: completed_requests.append(request))
    app_page.page.wait_for_selector("[data-badge]", state="attached")  # The last request of the initial load.
    app_page.wait_until_idle()
    with server.suspend():
        with app_page.page.expect_request("**/view") as request_event:
            app_page["text"].fill(text)
        view_request = request_event.value
        assert view_request.post_data_json["text"] == text
        app_page.request_urls.clear()
        yield
        assert view_request not in completed_requests
        assert app_page.page.get_by_test_id("view").get_attribute("data-shown-text") != text


def test_switching_language_during_request_does_not_cause_retry_loop(open_app, server, long_text):
    app_page = open_app()
    with hold_view_request(app_page, server, long_text), app_page.page.expect_request("**/view"):
        app_page["language"].click()
    app_page.wait_for_render(long_text)
    assert app_page.count_requests("view") < 10


def test_opening_link_during_request_does_not_cause_retry_loop(open_app, server, long_text, gpt2_tokenizer):
    app_page = open_app()
    link_text = generate_text_of_length(gpt2_tokenizer, 900, "korean")
    with hold_view_request(app_page, server, long_text), app_page.page.expect_request("**/view"):
        app_page.page.goto(f"{server.url}#{urlencode({'text': link_text})}")
    app_page.wait_for_render(link_text)
    expect(app_page["count"]).to_contain_text("900")
    assert app_page.count_requests("view") < 10


def test_double_clicking_export_during_request_does_not_cause_retry_loop(open_app, server, long_text):
    app_page = open_app()
    with hold_view_request(app_page, server, long_text), app_page.page.expect_request("**/export"):
        app_page.open_menu("share")
        app_page["export"].dblclick()
    app_page.wait_for_render(long_text)
    expect(app_page["message"]).to_contain_text("past the limit of 50 MB")
    assert app_page.count_requests("export") <= 2


def test_stale_results_are_marked_and_their_controls_are_inert(open_app, server):
    app_page = open_app(text="The cat sat on")
    with hold_view_request(app_page, server, "A dog ran to"):
        expect(app_page["view"]).to_have_attribute("aria-busy", "true")
        assert app_page["view"].evaluate("view => getComputedStyle(view, '::after').opacity") == "0.6"
        app_page["predictions"].get_by_role("button").first.press("Enter")
        app_page["token"].first.press("Enter")
    app_page.wait_until_idle()
    app_page.wait_for_render("A dog ran to")
    expect(app_page["token"]).to_have_text(["A", "dog", "ran", "to"])
    expect(app_page["token"].last).to_have_attribute("aria-pressed", "true")


def test_continue_waits_for_pending_text(open_app, server, gpt2_model):
    app_page = open_app(text="The cat sat on", level="token")
    with hold_view_request(app_page, server, "A dog ran to"):
        app_page["continue"].click()
    expect(app_page["token"]).to_have_text(gpt2_model.trace("A dog ran to").generate(20).tokens)


def test_continue_reports_outage_and_resumes(open_app):
    app_page = open_app(text="The cat sat on", level="token")
    app_page.ignore_network_errors = True
    app_page.page.context.set_offline(True)
    app_page["continue"].click()
    expect(app_page["generation-message"]).to_contain_text("cannot be reached")
    app_page.page.context.set_offline(False)
    expect(app_page["token"]).to_have_count(24)


def test_tab_opened_during_outage_loads_when_server_returns(open_app):
    app_page = open_app()
    app_page.ignore_network_errors = True
    app_page.page.context.set_offline(True)
    app_page["tab-learn"].click()
    expect(app_page["learn-tab-message"]).to_contain_text("cannot be reached")
    app_page.page.context.set_offline(False)
    expect(app_page["tokens"]).to_be_visible()


def test_figure_title_describes_drawn_state_while_another_is_pending(open_app, server, tmp_path):
    app_page = open_app(open="more")
    with server.suspend():
        app_page["measure"].select_option("rollout")
        svg = app_page.download_file("save-heatmap-svg", tmp_path).read_text("utf-8")
    assert "raw weights" in svg
    assert "rollout" not in svg
