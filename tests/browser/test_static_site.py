"""The static site that `gpt2viz space --static` writes."""

import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

import gpt2viz
from tests.support.app_page import CLIPBOARD_PERMISSIONS, DEFAULT_WEIGHT_ROWS
from tests.support.server import GPT2VIZ_COMMAND
from tests.support.texts import ANIMAL_TEXT, IOI_TEXT, KOREAN_TEXT

pytestmark = pytest.mark.slow

SENTENCES = [
    KOREAN_TEXT,
    IOI_TEXT,
    ANIMAL_TEXT,
    "x<b>y </script> & #1",
    "그 동물은 너무 피곤해서 길을 건너지 않았다",
]


@pytest.fixture(scope="module")
def site_directory(tmp_path_factory):
    root_directory = tmp_path_factory.mktemp("static-site")
    texts_path = root_directory / "sentences.txt"
    texts_path.write_text("\r\n".join(SENTENCES) + "\r\n\r\n", "utf-8-sig")
    directory = root_directory / "class" / "site"
    arguments = ["space", directory, "--static", "--texts", texts_path, "--model", "gpt2", "korean-tied"]
    subprocess.run([*GPT2VIZ_COMMAND, *arguments], check=True)
    return directory


@pytest.fixture(scope="module")
def site_url(site_directory):
    handler = partial(SimpleHTTPRequestHandler, directory=site_directory.parent.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as file_server:
        threading.Thread(target=file_server.serve_forever).start()
        yield f"http://127.0.0.1:{file_server.server_port}/class/site/"
        file_server.shutdown()


def test_five_sentences_for_two_models_take_under_8_megabytes(site_directory):
    assert sum(path.stat().st_size for path in site_directory.rglob("*") if path.is_file()) < 8_000_000


def test_site_under_sub_path_has_live_numbers_and_deep_links(open_page, open_app, site_url):
    app_page = open_page(site_url, permissions=CLIPBOARD_PERMISSIONS)
    app_page.get_head_button("0.11").click()
    app_page.expect_weight_rows(DEFAULT_WEIGHT_ROWS)
    live_page = open_app()
    live_page.wait_until_idle()
    expect(app_page["predictions"]).to_have_text(live_page["predictions"].text_content())
    assert [url.removeprefix(site_url) for url in app_page.request_urls if "/data/" in url] == [
        "data/0-0.txt"
    ]

    app_page["sentence-select"].select_option(SENTENCES[3])
    app_page["model"].select_option("korean-tied")
    expect(app_page["heads"].locator("button")).not_to_have_count(144)
    app_page.get_head_button("1.2").click()
    app_page["token"].nth(2).click()
    app_page["language"].click()
    linked_page = open_page(app_page.copy_link(), color_scheme="dark")
    linked_page.expect_weight_table(gpt2viz.load("korean-tied", "cpu").trace(SENTENCES[3]).table(2, 1, 2))
    expect(linked_page["share"]).to_have_text("공유")
    expect(linked_page.page.locator("header")).to_have_css("background-color", "rgb(26, 32, 44)")
    expect(linked_page["message"]).to_have_count(0)


def test_link_that_needs_model_shows_message(open_page, site_url):
    app_page = open_page(f"{site_url}#text=other&layer=0&head=11&drop=1")
    expect(app_page["message"]).to_contain_text("(drop, text) was ignored")
    app_page.expect_weight_rows(DEFAULT_WEIGHT_ROWS)
