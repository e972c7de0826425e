"""Checks that share one server between all tabs.

Each other module here provides `SCENARIOS`, and `check_class_server(app_page)`, which visits its tab.
"""

import importlib
from pathlib import Path

import pytest

from tests.support.server import ServerProcess
from tests.support.tab_views import check_links_after_restart

pytestmark = pytest.mark.slow
TAB_MODULES = [
    importlib.import_module(f".{path.stem}", __package__)
    for path in sorted(Path(__file__).parent.glob("test_*.py"))
    if path.name != Path(__file__).name
]


def test_copied_link_restores_every_control_after_server_restart(open_page, tmp_path):
    scenarios = {
        (module.__name__, name): scenario
        for module in TAB_MODULES
        for name, scenario in module.SCENARIOS.items()
    }
    check_links_after_restart(open_page, tmp_path, scenarios, "--train", "--model", "gpt2", "english-tied")


def test_class_server_displays_no_error_on_any_tab(open_page, tmp_path):
    with ServerProcess("--hosted", "--model", "gpt2", "korean-tied", "korean-untied", cwd=tmp_path) as server:
        app_page = open_page(server.url)
        for module in TAB_MODULES:
            module.check_class_server(app_page)
        app_page.page.close()
