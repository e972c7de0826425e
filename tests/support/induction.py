"""Wait for the induction experiment in the page."""

from playwright.sync_api import expect


def wait_for_induction_run(app_page):
    """Wait until playback has reached the last step. Each stage has its own timeout, for a busy machine."""
    slider = app_page["induction-step"].element_handle()
    for step in range(50, 401, 50):
        app_page.page.wait_for_function(f"slider => slider.valueAsNumber >= {step}", arg=slider)
    expect(app_page["induction"]).to_have_attribute("aria-busy", "false")
