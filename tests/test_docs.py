"""The commands, examples and links in the README and the docs."""

import ast
import io
import os
import re
import subprocess
import sysconfig
import tokenize

import pytest

from gpt2viz.views.schema import get_view_schema
from tests.support.markdown import DOCUMENTED_SERVER_URL, read_code_blocks, read_documented_link_keys
from tests.support.paths import REPOSITORY_ROOT
from tests.support.server import ServerProcess, find_free_port
from tests.support.texts import generate_text

DOCUMENT_PATHS = [REPOSITORY_ROOT / "README.md", *sorted((REPOSITORY_ROOT / "docs").glob("*.md"))]
SERVER_COMMAND_PATTERN = re.compile(r"make run|(\w+=\S+ )*gpt2viz( --.*)?")
NUMBER_PATTERN = re.compile(r"(?<!\w)(?<!\w-)\d")  # Excludes digits in names such as float32 and GPT-2.
# Commands that are only checked with --dry-run, and a pattern that the printed recipe must match.
DRY_RUN_PATTERNS = {
    "make test": r'/pytest -m "not download and not slow"',
    "make test-all": r"/pytest *$",
    "make lint": r"/ruff check",
    "make benchmark": r"/python -m benchmarks",
}


def format_weights(table, _namespace):
    return ", ".join(f"{weight:.3f}" for weight in table.weight)


def format_head_labels(table, _namespace):
    return ", ".join(f"{layer}.{head}" for layer, head in zip(table["layer"], table["head"], strict=True))


def format_probability_increase(predictions, namespace):
    """Compare the top prediction with that of the example's `trace` variable."""
    baseline = namespace["trace"].predictions(1).iloc[0]
    prediction = predictions.iloc[0]
    assert prediction.token == baseline.token
    word = prediction.token.lstrip("␣")
    return f"{word} rises from {baseline.probability:.3f} to {prediction.probability:.3f}"


def format_shape(tensor, _namespace):
    return str(tuple(tensor.shape))


# Maps a pattern for an example's expression to a function that formats its value as the trailing comment.
COMMENT_FORMATTERS = {
    r"^trace\.table\(": format_weights,
    r"^trace\.heads\(.*\)\.nlargest\(": format_head_labels,
    r"ablate=.*\.predictions\(1\)$": format_probability_increase,
    r"^predict_next_token\(": format_shape,
}


def find_documents_with_code(language):
    return [path for path in DOCUMENT_PATHS if read_code_blocks(path, language)]


def find_numeric_comments(code):
    """Return the text of each comment in `code` that contains a number, keyed by line number."""
    return {
        token.start[0]: token.string.removeprefix("#").strip()
        for token in tokenize.generate_tokens(io.StringIO(code).readline)
        if token.type == tokenize.COMMENT and NUMBER_PATTERN.search(token.string)
    }


def find_comment_formatter(expression):
    for pattern, formatter in COMMENT_FORMATTERS.items():
        if re.search(pattern, expression):
            return formatter
    pytest.fail(f"COMMENT_FORMATTERS has no entry for {expression!r}, which has a numeric comment.")


def run_python_example(code):
    """Execute `code`, and assert that each numeric comment matches the value of the expression before it."""
    unchecked_comments = find_numeric_comments(code)
    namespace = {}
    for statement in ast.parse(code).body:
        statement_source = ast.unparse(statement)
        if isinstance(statement, ast.Expr) and statement.end_lineno in unchecked_comments:
            format_value = find_comment_formatter(statement_source)
            actual = format_value(eval(statement_source, namespace), namespace)
            assert actual == unchecked_comments.pop(statement.end_lineno), statement_source
        else:
            exec(statement_source, namespace)
    assert not unchecked_comments, f"Numeric comments must follow an expression: {unchecked_comments}"


def check_server_command(command, env, cwd):
    """Start `command` on a free port and send it one request."""
    port = find_free_port()
    shell_command = ["sh", "-c", re.sub(r"--port \d+", f"--port {port}", command)]
    with ServerProcess(
        command=shell_command, env=env, cwd=cwd, port=port, port_variable="GRADIO_SERVER_PORT"
    ) as server:
        response = server.post("view", text="a b", payloads=["text"])
    if "AUTH" in command:
        assert response.status_code == 401
    else:
        assert response.json()["text"]["token_count"] == 2


def add_test_arguments(command, output_directory):
    """Return `command` with arguments that shorten training and keep output out of the repository."""
    if command.startswith("gpt2viz train"):
        return f"{command} --steps 5"
    if command.startswith("make pictures"):
        return f"{command} ARGS={output_directory}"
    return command


@pytest.mark.parametrize(("command", "recipe_pattern"), DRY_RUN_PATTERNS.items(), ids=list(DRY_RUN_PATTERNS))
def test_make_target_has_expected_recipe(command, recipe_pattern):
    # ARGS= overrides a value inherited from the make process that started pytest.
    arguments = [*command.split(), "--dry-run", "ARGS="]
    recipe = subprocess.check_output(arguments, cwd=REPOSITORY_ROOT, text=True)
    assert re.search(recipe_pattern, recipe, re.MULTILINE)


@pytest.mark.slow
@pytest.mark.parametrize("document_path", find_documents_with_code("sh"), ids=lambda path: path.name)
def test_shell_commands_succeed(document_path, tmp_path):
    (tmp_path / "my-text.txt").write_text(generate_text(400), "utf-8")
    env = {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    for line in "".join(read_code_blocks(document_path, "sh")).splitlines():
        command = line.partition("  #")[0].strip()
        cwd = REPOSITORY_ROOT if command.startswith("make ") else tmp_path
        if command.startswith(tuple(DRY_RUN_PATTERNS)):
            subprocess.run(f"{command} --dry-run", shell=True, check=True, cwd=cwd)
        elif SERVER_COMMAND_PATTERN.fullmatch(command):
            check_server_command(command, env, cwd)
        else:
            command = add_test_arguments(command, tmp_path)
            subprocess.run(command, shell=True, check=True, env=os.environ | env, cwd=cwd)


@pytest.mark.parametrize("document_path", find_documents_with_code("python"), ids=lambda path: path.name)
def test_python_examples_produce_documented_values(document_path, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "".join(read_code_blocks(document_path, "python"))
    run_python_example(code.replace(DOCUMENTED_SERVER_URL, server.url))


def test_guide_documents_every_link_key():
    parsed_keys = [name for name, field in get_view_schema()["fields"].items() if field["link"]]
    assert read_documented_link_keys() == {"lang", *parsed_keys}


@pytest.mark.parametrize(
    "document_path", [*DOCUMENT_PATHS, REPOSITORY_ROOT / "CHANGELOG.md"], ids=lambda path: path.name
)
def test_relative_links_resolve(document_path):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", document_path.read_text("utf-8"))
    for relative_path, anchor in links:
        target_path = document_path.parent / relative_path if relative_path else document_path
        assert target_path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", target_path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
