"""Run scripts that launch a Gradio app."""

import sys
import time
from contextlib import contextmanager

from tests.support.paths import REPOSITORY_ROOT
from tests.support.server import ServerProcess

EXAMPLE_PATH = REPOSITORY_ROOT / "examples" / "gradio_app.py"


def wait_for_log(server, text, timeout_seconds=300, on_poll=lambda: None):
    deadline = time.monotonic() + timeout_seconds
    while text not in server.read_log():
        assert server.process.poll() is None and time.monotonic() < deadline, server.read_log()
        on_poll()
        time.sleep(0.1)


@contextmanager
def run_gradio_script(*arguments, python=sys.executable, ready_text="To create a public link", **options):
    """Yield the `ServerProcess` once it prints `ready_text`. Its port opens before Gradio's queue starts."""
    command = [python, "-u"]
    with ServerProcess(*arguments, command=command, port_variable="GRADIO_SERVER_PORT", **options) as server:
        wait_for_log(server, ready_text)
        yield server
