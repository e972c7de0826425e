"""Drive a tab's controls, and compare its view before and after a link, a reload or a history step."""

import time

from playwright.sync_api import expect

from tests.support.app_page import CLIPBOARD_PERMISSIONS, TIMEOUT_MS
from tests.support.server import ServerProcess

POLL_INTERVAL_MS = 250
# Returns the open tab's text, control values and plotted values, or null while a result is outdated.
READ_VIEW_SCRIPT = """() => {
  const panel = document.querySelector("[role=tabpanel]:not([hidden]) .tab-page");
  if (!panel) return null;
  const findVisible = (selector) => [...panel.querySelectorAll(selector)].filter((e) => e.checkVisibility());
  if (findVisible(":is([aria-busy=true], .outdated, .stale, .unrendered) > *").length > 0) return null;
  const getValue = (input) => (input.type === "checkbox" ? input.checked : input.value);
  return {
    text: panel.innerText,
    inputs: findVisible("input, textarea, select").map(getValue),
    pressed: findVisible("[aria-pressed]").map((button) => button.ariaPressed),
    sortedColumns: findVisible("[aria-sort]").map((cell) => `${cell.cellIndex} ${cell.ariaSort}`),
    plots: findVisible(".plot").map((plot) => JSON.stringify(plot.data?.map((trace) => trace.z ?? trace.y))),
  };
}"""


def create_fill_action(test_id, value, index=0):
    return lambda app_page: app_page[test_id].nth(index).fill(value)


def create_click_action(test_id, index=0):
    return lambda app_page: app_page[test_id].nth(index).click()


def select_option(test_id, value):
    return lambda app_page: app_page[test_id].select_option(value)


def select_segment(test_id, value):
    return lambda app_page: app_page.select_segment(test_id, value)


def click_descendant(test_id, selector):
    return lambda app_page: app_page[test_id].locator(selector).click()


def wait_for_view(app_page, is_accepted):
    """Return the open tab's view once two consecutive polls agree and `is_accepted(view)` is true."""
    deadline = time.monotonic() + TIMEOUT_MS / 1000
    previous_view = None
    while time.monotonic() < deadline:
        view = app_page.page.evaluate(READ_VIEW_SCRIPT)
        if view is not None and view == previous_view and is_accepted(view):
            return view
        previous_view = view
        app_page.page.wait_for_timeout(POLL_INTERVAL_MS)
    raise AssertionError(f"No accepted view at {app_page.page.url}; last text: {view and view['text']!r}")


def change_controls(app_page, actions):
    """Return the view after `actions`, each of which must change it."""
    view = wait_for_view(app_page, bool)
    for action in actions:
        action(app_page)
        view = wait_for_view(app_page, view.__ne__)
    return view


def check_links_after_restart(open_page, working_directory, scenarios, *server_arguments):
    expected_views_by_link = {}
    with ServerProcess(*server_arguments, cwd=working_directory) as first_server:
        for link_parameters, actions in scenarios.values():
            app_page = open_page(first_server.url, link_parameters, permissions=CLIPBOARD_PERMISSIONS)
            view = change_controls(app_page, actions)
            expected_views_by_link[app_page.copy_link()] = view
            app_page.page.close()
    assert len(expected_views_by_link) == len(scenarios)

    with ServerProcess(*server_arguments, cwd=working_directory, port=first_server.port):
        for link, expected_view in expected_views_by_link.items():
            app_page = open_page(link)
            assert wait_for_view(app_page, expected_view.__eq__) == expected_view
            expect(app_page.page.get_by_test_id("message")).to_have_text("")
            app_page.page.close()


def expect_result(app_page, test_id):
    """Assert that the element with `test_id` is visible, and that the page displays no message."""
    expect(app_page[test_id].first).to_be_visible()
    wait_for_view(app_page, bool)
    expect(app_page.page.locator(".message").filter(visible=True)).to_have_count(0)


def check_back_restores_text(open_page, server, link_parameters, button_id, input_id):
    app_page = open_page(server.url, link_parameters)
    app_page[input_id].fill("My own words")
    app_page[button_id].click()
    expect(app_page[input_id]).not_to_have_value("My own words")
    app_page.page.go_back()
    expect(app_page[input_id]).to_have_value("My own words")


def check_text_survives(open_page, server, link_parameters, input_id, text):
    app_page = open_page(server.url, link_parameters)
    app_page[input_id].fill(text)
    app_page["language"].click()
    expect(app_page["tab-learn"]).to_have_text("배우기")
    expect(app_page[input_id]).to_have_value(text)
    app_page[input_id].fill(f"{text}1")
    app_page.page.reload()
    expect(app_page[input_id]).to_have_value(f"{text}1")
