import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.support.app_page import TIMEOUT_MS, AppPage
from tests.support.chromium import launch_chromium

expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        try:
            chromium = launch_chromium(playwright)
        except Error as error:
            pytest.skip(f"Chromium is required: {error}")
        yield chromium
        chromium.close()


@pytest.fixture
def open_page(browser):
    """Return a function that opens a URL in a new browser context and returns an AppPage.

    Teardown fails if any page had a console error, an uncaught exception or a request to an external host.
    """
    app_pages = []

    def create_app_page(url, link_parameters=None, **context_options):
        app_page = AppPage(browser, url, link_parameters, **context_options)
        app_pages.append(app_page)
        return app_page

    yield create_app_page
    errors = []
    for app_page in app_pages:
        app_page.page.context.close()
        errors += app_page.errors
    assert errors == []


@pytest.fixture
def open_app(open_page, server):
    """Return a function that opens the shared server with link parameters and waits for the first render."""

    def open_link(context_options=None, **link_parameters):
        app_page = open_page(server.url, link_parameters, **(context_options or {}))
        app_page.wait_for_render()
        return app_page

    return open_link
