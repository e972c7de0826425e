"""Language selection and the English and Korean translations."""

import ast
import re

import pytest
from playwright.sync_api import expect

from gpt2viz.views.assets import STATIC_DIRECTORY
from tests.support.app_page import DEFAULT_WEIGHT_ROWS
from tests.support.server import API_PREFIX


def find_placeholders(template):
    return set(re.findall(r"\{\w+\}", template))


@pytest.mark.slow
def test_language_defaults_to_browser_locale_and_switch_persists(open_app):
    app_page = open_app({"locale": "ko-KR"})
    expect(app_page["tab-attention"]).to_have_text("어텐션")
    app_page["language"].click()
    expect(app_page["tab-attention"]).to_have_text("Attention")
    app_page.expect_weight_rows(DEFAULT_WEIGHT_ROWS)
    app_page.page.reload()
    expect(app_page["tab-attention"]).to_have_text("Attention")


@pytest.mark.slow
def test_every_translation_key_is_defined_in_both_languages(open_app, server):
    app_page = open_app()
    translations = {}
    for path in (STATIC_DIRECTORY / "i18n" / "strings").glob("*.js"):
        url = f"{server.url}{API_PREFIX}/static/any/i18n/strings/{path.name}"
        module_translations = app_page.page.evaluate("url => import(url).then(module => module.default)", url)
        assert not module_translations.keys() & translations.keys()
        translations |= module_translations
    for key, (english, korean) in translations.items():
        assert find_placeholders(english) == find_placeholders(korean), key
        has_english_word = re.search("[a-z]", re.sub(r"\{\w+\}", "", korean))  # An acronym is not one.
        assert re.search("[가-힣]", korean) or english == korean or not has_english_word, key
    source_code = "".join(path.read_text("utf-8") for path in STATIC_DIRECTORY.rglob("*.js"))
    referenced_keys = set(re.findall(r'\bt\("([^"]+)"', source_code))
    assert referenced_keys <= translations.keys()


def test_every_error_code_is_translated():
    error_strings = "".join(path.read_text("utf-8") for path in STATIC_DIRECTORY.rglob("*errors.js"))
    translated_codes = set(re.findall(r'"error\.(\w+)"', error_strings))
    codes = set()
    for path in STATIC_DIRECTORY.parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            is_error = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "InputError"
            if is_error and len(node.args) > 1 and isinstance(node.args[1], ast.Constant):
                codes.add(node.args[1].value)
    assert "too_many_tokens" in codes
    assert codes <= translated_codes


@pytest.mark.slow
@pytest.mark.parametrize(
    ("link_parameters", "test_id", "value", "expected_message"),
    [
        ({"model": "dates", "text": "4 May 2027"}, "target", "1" * 300, "목표 문장이 30[01]토큰"),
        ({"open": "more", "sample": 1}, "top-k", "0", r"top-k 값은 1부터.*입력: 0"),
        ({"open": "more", "sample": 1}, "top-p", "7", r"top-p 값은 0.01부터 1까지.*입력: 7"),
    ],
    ids=["target", "top-k", "top-p"],
)
def test_error_names_its_field_and_value_in_korean(
    open_app, link_parameters, test_id, value, expected_message
):
    app_page = open_app(lang="ko", **link_parameters)
    app_page[test_id].fill(value)
    expect(app_page.page.get_by_role("alert").filter(has_text=re.compile(expected_message))).to_be_visible()
