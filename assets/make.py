"""Capture the documentation's screenshots: `python -m assets.make [OUTPUT_DIRECTORY]`."""

import sys
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import sync_playwright

from tests.support.chromium import launch_chromium
from tests.support.server import ServerProcess
from tests.support.texts import IOI_TEXT

# Maps each file stem to a URL fragment and a selector that matches once rendering is complete.
SCREENSHOTS = {
    "attention": ("", "[data-badge]"),
    "model": (f"tab=model&text={quote(IOI_TEXT)}", "[data-testid=flow-graph] path"),
    "weight-tying": ("text=Hello,+my+name+is&tab=tying", "[data-testid=untrained][aria-busy=false]"),
}


def capture_screenshots(output_directory: Path) -> None:
    with ServerProcess() as server, sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        for file_stem, (fragment, ready_selector) in SCREENSHOTS.items():
            page = browser.new_page(viewport={"width": 1366, "height": 768}, locale="en-US")
            page.goto(f"{server.url}#{fragment}")
            page.wait_for_selector(ready_selector, state="attached", timeout=120_000)
            if file_stem != "model":  # its diagram has no plotly figure
                page.wait_for_selector(".plot .main-svg")
            page.wait_for_selector("[aria-busy=true]", state="detached")
            page.screenshot(path=output_directory / f"{file_stem}.png")


if __name__ == "__main__":
    capture_screenshots(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
