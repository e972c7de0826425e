"""Accessibility audits and responsive layout."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.app_page import PHONE_VIEWPORT
from tests.support.paths import REPOSITORY_ROOT
from tests.support.texts import KOREAN_TEXT

AXE_SCRIPT_PATH = REPOSITORY_ROOT / "node_modules" / "axe-core" / "axe.min.js"
# Each screen's URL fragment, and the test id of an element that is visible once it has rendered.
SCREENS = [
    ("open=more,worksheet,lens&tying=untied&ablate=0.1&append=13", "lens-table"),
    ("sort=previous&level=token", "heads"),
    ("overlay=1.1,2.2,3.3&reverse=1&present=1", "overlay-legend"),
    ("model=dates&text=4+May+2027&kind=cross", "direction"),
    ("text=" + "one+two+" * 30 + "&find=two", "find"),
    ("tab=tying", "terms"),
    ("tab=tying&experiment=pretrained", "kl"),
    ("tab=tying&experiment=twins", "curves"),
    ("tab=tying&experiment=own", "train"),
    ("tab=model&model_stage=attention&show_source=1", "worksheet-table"),
    ("tab=model&overview=lens&model_stage=softmax&tying=untied", "lens-grid"),
    ("tab=model&overview=follow&model_stage=position", "follow-chart"),
    ("tab=causes", "ablation-svg"),
    ("tab=causes&causes_mode=patching&causes_component=residual", "patching-svg"),
    ("tab=tying&experiment=induction&induction_step=100", "induction-result-untied"),
    ("tab=causes&causes_mode=sentences&sentences=So+a+b+a+b", "sentences-example"),
    ("tab=compare", "sense-map"),
    ("tab=compare&qa=1", "cosine-table"),
    ("tab=compare&compare=models&model=korean-tied", "head-differences"),
    ("tab=learn&lesson=tokens", "tokens"),
    ("tab=learn&lesson=embeddings", "stage-diagram"),
    ("tab=learn&lesson=logits", "stage-diagram"),
    ("tab=learn&lesson=1", "sum-output"),
    ("tab=learn&lesson=2", "qkv-output"),
    ("tab=learn&lesson=3", "causal-weight-table"),
    ("tab=learn&lesson=4", "changed-heads"),
    ("tab=learn&lesson=5", "position-changes"),
    ("tab=learn&lesson=6", "stage-diagram"),
    ("tab=learn&lesson=7", "influence-paths"),
    ("tab=learn&lesson=8", "dates-weight-table"),
]


def press_tab_until_focused(page, selector):
    for _ in range(40):
        if page.locator(f"{selector}:focus").count():
            return
        page.keyboard.press("Tab")


@pytest.mark.slow
@pytest.mark.parametrize(
    "context_options",
    [{}, {"color_scheme": "dark", "locale": "ko-KR", "viewport": PHONE_VIEWPORT}],
    ids=["light-english-desktop", "dark-korean-phone"],
)
def test_screens_fit_viewport_and_have_no_serious_axe_violations(open_app, server, context_options):
    if not AXE_SCRIPT_PATH.exists():
        pytest.skip("axe-core is required: run npm ci")
    app_page = open_app(context_options)
    page = app_page.page
    page.add_script_tag(path=AXE_SCRIPT_PATH)
    violations = []
    for fragment, test_id in SCREENS:
        page.goto(f"{server.url}#{fragment}")
        expect(app_page[test_id]).to_be_visible()
        expect(page.locator("#gpt2viz .stale").filter(visible=True)).to_have_count(0)
        app_page.wait_until_idle()
        for violation in page.evaluate("axe.run('#gpt2viz')")["violations"]:
            if violation["impact"] in ("serious", "critical"):
                violations.append((fragment, violation["id"], violation["nodes"][0]["html"][:200]))
        assert page.evaluate("document.getElementById('gpt2viz').scrollWidth <= innerWidth"), fragment
        expect(page.locator("#gpt2viz")).not_to_contain_text(re.compile(r"undefined|NaN|\{\w+\}"))
    assert violations == []


@pytest.mark.slow
def test_phone_heatmap_labels_every_token_of_default_text(open_app, gpt2_model):
    app_page = open_app({"viewport": PHONE_VIEWPORT}, level="token")
    tokens = gpt2_model.trace(KOREAN_TEXT).tokens
    expect(app_page.get_tick_labels("x")).to_have_text(tokens)
    expect(app_page.get_tick_labels("y")).to_have_text(tokens[::-1])


@pytest.mark.slow
def test_keyboard_selects_word_and_head(open_app, gpt2_model):
    app_page = open_app(layer=0, head=0)
    for selector, keys in (
        ('[data-testid="token"]', ["ArrowLeft"]),
        ("[data-head]", ["ArrowDown", "ArrowRight"]),
    ):
        press_tab_until_focused(app_page.page, selector)
        for key in keys:
            app_page.page.keyboard.press(key)
        expect(app_page.page.locator(":focus")).to_have_css("outline-style", "solid")
    app_page.expect_weight_table(gpt2_model.trace(KOREAN_TEXT).table(2, 1, 1))


@pytest.mark.slow
def test_narrow_phone_fits_tabs_and_has_large_touch_targets(open_app):
    app_page = open_app(
        {"viewport": {"width": 320, "height": 640}}, text="대한민국임시정부수립기념일에는 태극기를 단다"
    )
    for name in ("attention", "model", "causes", "tying", "compare", "learn"):
        expect(app_page[f"tab-{name}"]).to_be_in_viewport(ratio=1)
    assert app_page.page.evaluate("document.documentElement.scrollWidth") == 320
    for test_id in ("tab-learn", "share", "examples", "more", "token", "ablate", "continue", "layer"):
        assert app_page[test_id].first.bounding_box()["height"] >= 44, test_id
    title_box = app_page.page.locator(".axis-title.y-axis").bounding_box()
    assert app_page.get_tick_labels("y").last.bounding_box()["x"] >= title_box["x"] + title_box["width"]
    app_page.select_segment("tying-toggle", "untied")
    expect(app_page["predictions"].locator("table").nth(1)).to_be_in_viewport(ratio=1)
