"""The page object for browser tests."""

import re
import time
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import expect

TIMEOUT_MS = 90_000  # Includes the time to load a model.
RETRY_INTERVAL_MS = 1_000
DESKTOP_VIEWPORT = {"width": 1366, "height": 768}
PHONE_VIEWPORT = {"width": 390, "height": 844}
CLIPBOARD_PERMISSIONS = ["clipboard-read", "clipboard-write"]
# The weight table of the default view: GPT-2, KOREAN_TEXT, layer 0, head 11, last word.
DEFAULT_WEIGHT_ROWS = [("나는", "0.250"), ("오늘", "0.228"), ("SSAFY에", "0.394"), ("간다", "0.128")]


class AppPage:
    """The app in a new browser context. `app_page[test_id]` locates the visible elements with that test id.

    `errors` collects console errors, uncaught exceptions and requests to external hosts.
    """

    def __init__(self, browser, url, link_parameters, **context_options):
        context_options = {"viewport": DESKTOP_VIEWPORT, "locale": "en-US"} | context_options
        self.page = browser.new_context(**context_options).new_page()
        self.page.set_default_timeout(TIMEOUT_MS)
        self.root = self.page  # Tests of an embedded app replace this with a frame locator.
        self.errors = []
        self.request_urls = []
        self.ignore_network_errors = False
        self.page.on("console", self._record_console_message)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("request", self._record_request)
        self.page.goto(f"{url}#{urlencode(link_parameters)}" if link_parameters else url)

    def _record_console_message(self, message):
        is_ignored = self.ignore_network_errors and "Failed to load resource" in message.text
        if message.type == "error" and not is_ignored:
            self.errors.append(f"{message.text} {message.location['url']}")

    def _record_request(self, request):
        if request.url.startswith("http"):
            self.request_urls.append(request.url)
            if urlsplit(request.url).hostname not in ("127.0.0.1", "localhost"):
                self.errors.append(f"Request to an external host: {request.url}")

    def __getitem__(self, test_id):
        return self.root.get_by_test_id(test_id).filter(visible=True)

    def wait_for_render(self, text=None):
        """Wait until the view has rendered `text`, or any text if `text` is None."""
        expected = re.compile(".") if text is None else text
        expect(self.root.get_by_test_id("view")).to_have_attribute("data-shown-text", expected)

    def enter_text(self, text):
        """Replace the input text and wait until it is rendered."""
        self["text"].fill(text)
        self.wait_for_render(text)

    def select_segment(self, test_id, value):
        """Click the button for `value` in a segmented control."""
        self[test_id].locator(f'[data-value="{value}"]').click()

    def get_head_button(self, head_label):
        """Return the thumbnail button for a "layer.head" label such as "0.11"."""
        return self["heads"].locator(f'[data-head="{head_label}"]')

    def get_prediction_rows(self, column_index=0):
        return self["predictions"].locator("table").nth(column_index).locator("tr")

    def get_tick_labels(self, axis):
        """Return the heatmap's tick labels: left to right for axis "x", bottom to top for "y"."""
        return self["heatmap"].locator(f".{axis}tick text")

    def get_cell_center(self, column, row, size):
        """Return the viewport coordinates of a cell in a heatmap of `size` rows and columns."""
        box = self["heatmap"].locator(".nsewdrag").bounding_box()
        return box["x"] + box["width"] * (column + 0.5) / size, box["y"] + box["height"] * (row + 0.5) / size

    def expand_weight_table(self, row_count, test_id_prefix=""):
        """Make the weight table list `row_count` rows. Collapsed, it lists only those that fit its height."""
        last_row = self[f"{test_id_prefix}weight-table"].locator("tbody tr").nth(row_count - 1)
        expand_button = self[f"{test_id_prefix}weight-table-expand"].filter(has_text=re.compile("all|모두"))
        expect(last_row.or_(expand_button).first).to_be_visible()
        expand_button.evaluate_all("buttons => buttons.forEach((button) => button.click())")

    def expect_weight_rows(self, rows, test_id_prefix=""):
        """Assert that the weight table displays `rows`, a list of (label, formatted weight) pairs."""
        cells = self[f"{test_id_prefix}weight-table"].locator("tbody :is(.token, .number)")
        expected_texts = [text for row in rows for text in row]
        deadline = time.monotonic() + TIMEOUT_MS / 1000
        while (
            True
        ):  # The table collapses whenever a new text or a neighboring panel leaves it too little room.
            self.expand_weight_table(len(rows), test_id_prefix)
            try:
                return expect(cells).to_have_text(expected_texts, timeout=RETRY_INTERVAL_MS)
            except AssertionError:
                if time.monotonic() > deadline:
                    raise

    def expect_weight_table(self, data_frame, test_id_prefix=""):
        """Assert that the weight table displays `data_frame`, a result of `Trace.table`."""
        rows = []
        for row in data_frame.itertuples():
            formatted_weight = "–" if "masked" in row.note else f"{row.weight:.3f}"
            rows.append((row.token, formatted_weight))
        self.expect_weight_rows(rows, test_id_prefix)

    def wait_until_idle(self):
        """Wait for the first render, and then until no request is pending."""
        self.wait_for_render()
        expect(self.root.locator("[aria-busy=true]").filter(visible=True)).to_have_count(0)

    def count_requests(self, route):
        return sum(url.endswith(f"/{route}") for url in self.request_urls)

    def copy_link(self):
        """Click "Copy link" and return the clipboard text. Requires CLIPBOARD_PERMISSIONS."""
        self.open_menu("share")
        self["copy-link"].click()
        expect(self["copy-link"]).to_contain_text(re.compile("Copied|복사됨"))
        self["share"].click()
        return self.page.evaluate("navigator.clipboard.readText()")

    def open_menu(self, test_id):
        if self[test_id].get_attribute("aria-expanded") != "true":
            self[test_id].click()

    def open_example(self, index):
        self.open_menu("examples")
        self["example"].nth(index).click()

    def download_file(self, test_id, output_directory):
        """Click the element with `test_id`, save the download in `output_directory` and return its path."""
        if test_id == "export":
            self.open_menu("share")
        with self.page.expect_download() as download_event:
            self[test_id].click()
        path = output_directory / download_event.value.suggested_filename
        download_event.value.save_as(path)
        return path
