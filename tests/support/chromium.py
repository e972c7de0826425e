"""Launch Chromium with background networking disabled."""

import shutil

CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-gpu",
]


def launch_chromium(playwright):
    """Launch the Chromium on PATH, or Playwright's bundled build if there is none."""
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS)
