"""The example notebook, in a real kernel."""

import ast
import re

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import expect

from tests.support.paths import REPOSITORY_ROOT
from tests.support.server import find_free_port

NOTEBOOK_PATH = REPOSITORY_ROOT / "examples" / "before_and_after_training.ipynb"


def test_example_notebook_has_no_outputs():
    notebook = nbformat.read(NOTEBOOK_PATH, as_version=4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


@pytest.mark.slow
def test_notebook_shows_difference_inline_follows_training_and_closes(open_page, tmp_path, monkeypatch):
    def run_code(source):
        """Execute `source` as a new cell, and return its outputs."""
        notebook.cells.append(nbformat.v4.new_code_cell(source))
        return client.execute_cell(notebook.cells[-1], len(notebook.cells) - 1).outputs

    def evaluate_expression(expression):
        return ast.literal_eval(run_code(expression)[-1].data["text/plain"])

    def compute_distance(text):
        """The mean total variation distance between the rows of head 0.0."""
        difference = f"(after.trace({text!r}).attention - before.trace({text!r}).attention)[0, 0]"
        return f"{evaluate_expression(f'float({difference}.abs().sum(-1).mean() / 2)'):.3f}"

    monkeypatch.setenv("GRADIO_SERVER_PORT", str(port := find_free_port()))
    notebook = nbformat.read(NOTEBOOK_PATH, as_version=4)
    client = NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}})
    with client.setup_kernel():
        for index, cell in enumerate(notebook.cells):
            client.execute_cell(cell, index)
        assert evaluate_expression("after.trace('badge>egda').predictions(1).token[0]") == "b"

        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        [inline_html] = [
            output.data["text/html"] for output in outputs if "text/html" in output.get("data", {})
        ]
        assert len(inline_html) < 1000
        app_page = open_page(re.search(r'<iframe src="([^"]+)"', inline_html)[1])
        first_distance = compute_distance("badge>egda")
        assert float(first_distance) > 0.05
        expect(app_page["difference-distance"]).to_have_text(first_distance)

        app_page["text"].fill("badge>egd")
        expect(app_page["difference-distance"]).to_have_text(compute_distance("badge>egd"))
        run_code("optimizer = torch.optim.AdamW(network.parameters(), lr=0.1); train_network(10)")
        app_page["text"].press("a")
        assert compute_distance("badge>egda") != first_distance
        expect(app_page["difference-distance"]).to_have_text(compute_distance("badge>egda"))

        app_page.page.close()
        run_code("app.close()")
        assert evaluate_expression(f"gpt2viz.launch_app(after, port={port}).server_port") == port
