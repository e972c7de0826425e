"""Run a server in a subprocess."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress

import httpx
import psutil

GPT2VIZ_COMMAND = sys.executable, "-m", "gpt2viz"
API_PREFIX = "gradio_api/gpt2viz"


def find_free_port():
    with socket.socket() as temporary_socket:
        temporary_socket.bind(("127.0.0.1", 0))
        return temporary_socket.getsockname()[1]


def create_offline_environment(**variables):
    """Return `variables` plus an HF_ENDPOINT on a closed local port, so that every download fails."""
    return {"HF_ENDPOINT": f"http://127.0.0.1:{find_free_port()}", **variables}


def wait_for_port(port, process, timeout_seconds=900):
    """Block until `process` listens on `port`. The default timeout allows for an initial model download."""
    deadline = time.monotonic() + timeout_seconds
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as client_socket:
            if client_socket.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    raise RuntimeError(
        f"No listener on port {port} (timeout_seconds={timeout_seconds}, returncode={process.returncode})."
    )


class ServerProcess:
    """A context manager that runs `command` with `arguments` and waits until it listens.

    The port is passed as `--port`, or in the environment variable named by `port_variable`.
    """

    def __init__(
        self, *arguments, command=GPT2VIZ_COMMAND, env=None, cwd=None, port=None, port_variable=None
    ):
        self.port = port or find_free_port()
        self.url = f"http://127.0.0.1:{self.port}/"
        self._command = [*command, *map(str, arguments)]
        self._env = os.environ | (env or {})
        if port_variable:
            self._env[port_variable] = str(self.port)
        else:
            self._command += ["--port", str(self.port)]
        self._cwd = cwd
        # Browsers set TCP_NODELAY too. Without it, each POST is delayed by 40 ms.
        transport = httpx.HTTPTransport(socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)])
        self._client = httpx.Client(transport=transport, timeout=120)

    def __enter__(self):
        # In append mode, the seek in read_log() does not affect the subprocess's write offset.
        self._log_file = tempfile.TemporaryFile("a+b")
        self.process = subprocess.Popen(
            self._command, env=self._env, cwd=self._cwd, stdout=self._log_file, stderr=subprocess.STDOUT
        )
        try:
            wait_for_port(self.port, self.process)
        except BaseException as error:
            error.add_note(self.read_log())
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        self._log_file.close()
        self._client.close()

    def stop(self):
        """Kill the process and its descendants, such as a shell's server or a server's training worker."""
        if self.process.poll() is None:
            for child in psutil.Process(self.process.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    child.kill()
        self.process.kill()
        self.process.wait()

    @contextmanager
    def suspend(self):
        """Suspend the process inside a `with` block, so that every request remains pending."""
        process = psutil.Process(self.process.pid)
        process.suspend()
        try:
            yield
        finally:
            process.resume()

    def read_log(self):
        """Return the combined stdout and stderr so far."""
        self._log_file.seek(0)
        return self._log_file.read().decode()

    def post(self, route, client_id="test", **body):
        """POST `body` as JSON to an internal API route. Retry while the status is 202 (model loading)."""
        url = f"{self.url}{API_PREFIX}/{route}"
        while True:
            response = self._client.post(url, json=body, headers={"x-visitor": client_id})
            if response.status_code != 202:
                return response
            time.sleep(0.1)
