"""Copying and opening links."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.app_page import CLIPBOARD_PERMISSIONS
from tests.support.markdown import DOCUMENTED_SERVER_URL, GUIDE_PATH, read_code_blocks
from tests.support.server import ServerProcess
from tests.support.texts import KOREAN_TEXT, generate_text


def read_attention_view(app_page):
    """Return the displayed text, and the value of every control."""
    return app_page.page.evaluate(
        """() => {
          const root = document.getElementById("gpt2viz");
          const controls = [...root.querySelectorAll("input, select, textarea")]
            .filter((control) => control.checkVisibility());
          return {
            text: root.innerText,
            values: controls.map((control) => control.checked || control.value),
            pressed: [...root.querySelectorAll("[aria-pressed]")].map((button) => button.ariaPressed),
          };
        }"""
    )


def read_settled_view(app_page):
    """Return the view once it has not changed for a second."""
    previous_view, view = None, {}
    while view != previous_view:
        app_page.wait_until_idle()
        app_page.page.wait_for_timeout(1000)
        previous_view, view = view, read_attention_view(app_page)
    return view


def change_decoder_controls(app_page):
    app_page["model"].select_option("english-tied")
    app_page.enter_text(f"King & queen + 왕 #1 = 100% {generate_text(4)}")
    app_page["more"].click()
    for test_id in ("bos", "drop"):
        app_page[test_id].check()
    app_page.select_segment("level", "token")
    app_page.get_head_button("0.1").click()
    app_page["ablate"].click()
    app_page.get_head_button("2.3").click()
    app_page.get_head_button("1.1").click(modifiers=["Shift"])
    app_page["measure"].select_option("value-norm")
    app_page.select_segment("tying-toggle", "untied")
    app_page.select_segment("untied-head", "copy")
    app_page["temperature"].fill("0.7")
    app_page.select_segment("sample", "true")
    for test_id, value in (("top-k", "5"), ("top-p", "0.5"), ("seed", "9")):
        app_page[test_id].fill(value)
    read_settled_view(app_page)
    app_page["predictions"].locator(".active button").first.click()
    read_settled_view(app_page)
    app_page["token"].nth(30).click()
    app_page["zoom"].select_option("12")
    app_page["token"].nth(27).click()  # Inside the window, which therefore stays at its anchor.
    app_page["find"].fill("the")
    app_page.select_segment("direction", "true")
    app_page["weight-table-expand"].click()
    app_page["weight-table"].get_by_role("button", name="Token").click()
    app_page["sort"].select_option("toward")
    app_page["toward"].select_option("3")
    app_page["sort"].select_option("effect")
    app_page["effect-token"].select_option(index=1)
    app_page["effect-versus"].select_option(index=3)
    for test_id in ("worksheet", "lens"):
        app_page[test_id].locator("summary").click()
    app_page["language"].click()


def change_encoder_decoder_controls(app_page):
    app_page["model"].select_option("dates")
    app_page.enter_text("4 January 2027")
    app_page["target"].fill("2027-01")
    app_page.select_segment("kind", "cross")
    app_page["head"].select_option(label="mean")
    read_settled_view(app_page)
    app_page["key-token"].nth(1).click()
    app_page["present"].click()


@pytest.mark.slow
def test_copied_link_restores_every_attention_control_after_server_restart(open_page, tmp_path):
    expected_views = {}
    with ServerProcess(cwd=tmp_path) as first_server:
        for change_controls in (change_decoder_controls, change_encoder_decoder_controls):
            app_page = open_page(first_server.url, permissions=CLIPBOARD_PERMISSIONS)
            change_controls(app_page)
            view = read_settled_view(app_page)
            expected_views[app_page.copy_link()] = view
            app_page.page.close()

    with ServerProcess(cwd=tmp_path, port=first_server.port):
        for link, expected_view in expected_views.items():
            assert re.search(r"#v=1&[^+ ]+&end=1$", link)
            app_page = open_page(link)
            assert read_settled_view(app_page) == expected_view
            app_page.page.close()


@pytest.mark.slow
def test_truncated_link_shows_message(open_page, server):
    app_page = open_page(f"{server.url}#v=1&text=hi%20there&model=gpt2&layer=1")
    expect(app_page["message"]).to_contain_text("cut short")
    expect(app_page["token"]).to_have_text(["hi", "there"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "fragment",
    [
        "?",
        "measure=rollout&ablate=0.1",
        "sort=effect&token=999999",
        "kind=cross",
        "overlay=40.1",
        "append=999999",
    ],
)
def test_unusable_link_settings_still_show_weights(open_page, server, fragment):
    app_page = open_page(f"{server.url}#{fragment}")
    expect(app_page["weight-table"].locator("tbody .token")).to_have_text(KOREAN_TEXT.split())
    expect(app_page["view"].locator("[data-stale]")).to_have_count(0)


@pytest.mark.parametrize(
    "replace_view",
    [
        pytest.param(lambda app_page: app_page.open_example(2), id="example"),
        pytest.param(
            lambda app_page: app_page["model"].select_option("dates"), id="model", marks=pytest.mark.slow
        ),
        pytest.param(lambda app_page: app_page["tab-learn"].click(), id="tab", marks=pytest.mark.slow),
    ],
)
def test_back_restores_text_and_view(open_app, gpt2_model, replace_view):
    app_page = open_app()
    app_page.enter_text("my own words")
    app_page.get_head_button("3.4").click()
    replace_view(app_page)
    app_page.page.go_back()
    expect(app_page["text"]).to_have_value("my own words")
    app_page.expect_weight_table(gpt2_model.trace("my own words").table(-1, 3, 4))


@pytest.mark.slow
def test_typed_text_survives_immediate_reload(open_app):
    app_page = open_app()
    app_page["text"].fill("typed just now")
    app_page.page.reload()
    app_page.wait_for_render("typed just now")


@pytest.mark.slow
def test_example_link_in_guide_opens(open_page, server, gpt2_model):
    [link] = read_code_blocks(GUIDE_PATH, "text")
    app_page = open_page(link.strip().replace(DOCUMENTED_SERVER_URL, server.url))
    app_page.expect_weight_table(gpt2_model.trace("The cat sat").table(2, 4, 11))


@pytest.mark.parametrize(
    ("fragment", "expected_message"),
    [
        ("text=hi+there&layer=x&colour=red", "damaged (layer, colour)"),
        pytest.param("text=hi+there&query=9", "damaged (query)", marks=pytest.mark.slow),
        pytest.param("text=hi+there&target=%EA%B0", "damaged (target)", marks=pytest.mark.slow),
        pytest.param("text=hi+there&layer=40", "layers are 0 to 11", marks=pytest.mark.slow),
        pytest.param(
            "text=hi+there&model=someone/else&layer=30",
            "does not offer (someone/else)",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_invalid_link_shows_message_and_preserves_text(open_page, server, fragment, expected_message):
    app_page = open_page(f"{server.url}#{fragment}")
    expect(app_page["message"]).to_contain_text(expected_message)
    expect(app_page["token"]).to_have_text(["hi", "there"])


@pytest.mark.slow
def test_link_copied_in_cross_origin_iframe_points_to_app(open_page, server):
    app_page = open_page("about:blank")
    parent_url = f"http://localhost:{server.port}/space"
    sandbox_flags = "allow-scripts allow-same-origin allow-forms allow-downloads"
    parent_html = f'<iframe src="{server.url}" sandbox="{sandbox_flags}" width="1300" height="700"></iframe>'
    app_page.page.context.grant_permissions(["local-network-access"])
    app_page.page.route(parent_url, lambda route: route.fulfill(content_type="text/html", body=parent_html))
    app_page.page.goto(parent_url)
    app_page.root = app_page.page.frame_locator("iframe")
    app_page.enter_text("in a frame")
    app_page.open_menu("share")
    app_page["copy-link"].click()
    open_page(app_page["link"].input_value()).wait_for_render("in a frame")
