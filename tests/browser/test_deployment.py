"""The app when installed as a package, run in a container, or served behind nginx."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
import venv
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import psutil
import pytest
from gradio_client import Client
from playwright.sync_api import expect

from gpt2viz.cli import main
from tests.deployment.container import ContainerImage, create_base_environment, get_pip_index_url
from tests.deployment.front_matter import read_front_matter
from tests.support.app_page import CLIPBOARD_PERMISSIONS, DEFAULT_WEIGHT_ROWS
from tests.support.gradio_scripts import EXAMPLE_PATH, run_gradio_script
from tests.support.paths import REPOSITORY_ROOT
from tests.support.server import (
    API_PREFIX,
    ServerProcess,
    create_offline_environment,
    find_free_port,
    wait_for_port,
)
from tests.support.texts import KOREAN_TEXT, MULTILINGUAL_BERT_ID

pytestmark = pytest.mark.slow

SPACES_VARIABLES = {
    "SYSTEM": "spaces",
    "SPACE_ID": "someone/gpt2viz",
    "SPACE_AUTHOR_NAME": "someone",
    "SPACE_REPO_NAME": "gpt2viz",
    "SPACE_TITLE": "gpt2viz",
    "SPACE_HOST": "someone-gpt2viz.hf.space",
    "CPU_CORES": "2",
    "MEMORY": "16Gi",
}
# The link parameters of each view, and the test id of an element that shows one of its computed numbers.
RESULT_TEST_IDS = [
    ({"tab": "attention"}, "predictions"),
    ({"tab": "model", "overview": "lens"}, "lens-grid"),
    ({"tab": "compare"}, "sense-map"),
    ({"tab": "tying", "experiment": "untrained"}, "repeats-tied"),
    ({"tab": "tying", "experiment": "pretrained"}, "kl"),
    ({"tab": "tying", "experiment": "twins", "pair": "korean"}, "best-tied"),
    ({"tab": "tying", "experiment": "twins", "pair": "english"}, "best-tied"),
    ({"tab": "learn", "lesson": "tokens"}, "token-id"),
    ({"tab": "learn", "lesson": "embeddings"}, "stage-values"),
    ({"tab": "learn", "lesson": "logits"}, "stage-values"),
    ({"tab": "learn", "lesson": 1}, "real-weight"),
    ({"tab": "learn", "lesson": 2}, "qkv-weights"),
    ({"tab": "learn", "lesson": 3}, "causal-weight-table"),
    ({"tab": "learn", "lesson": 4}, "changed-heads"),
    ({"tab": "learn", "lesson": 5}, "position-changes"),
    ({"tab": "learn", "lesson": 6}, "stage-values"),
    ({"tab": "learn", "lesson": 7}, "influence-paths"),
    ({"tab": "learn", "lesson": 8}, "date-answer"),
]


def run_command(*command, cwd=None):
    """Run `command` and return its stdout."""
    return subprocess.check_output(command, text=True, cwd=cwd)


def copy_working_tree(output_directory):
    """Copy the repository's files, except those that git ignores, to `output_directory`."""
    listing = run_command(
        "git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=REPOSITORY_ROOT
    )
    for relative_path in listing.splitlines():
        if (REPOSITORY_ROOT / relative_path).is_file():
            (output_directory / relative_path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY_ROOT / relative_path, output_directory / relative_path)


def build_wheel(source_directory):
    """Build a wheel next to `source_directory` and return its path."""
    run_command(
        sys.executable, "-m", "build", "--wheel", "--outdir", source_directory.parent, source_directory
    )
    [wheel_path] = source_directory.parent.glob("*.whl")
    return wheel_path


def create_git_repository(source_directory):
    """Commit `source_directory` to a new repository and return its pip URL."""
    for arguments in ("init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm copy"):
        run_command("git", *arguments.split(), cwd=source_directory)
    return f"git+{source_directory.as_uri()}"


@contextmanager
def run_nginx(prefix_directory, replicas):
    """Run nginx with `deploy/nginx.conf`, changing only its ports. Yield the app's URL."""
    executable = shutil.which("nginx", path=os.environ["PATH"] + os.pathsep + "/usr/sbin")
    if not executable:
        pytest.skip("nginx is required")
    port = find_free_port()
    site_config = (REPOSITORY_ROOT / "deploy" / "nginx.conf").read_text()
    site_config = site_config.replace(":7861;", f":{replicas[0].port};")
    site_config = site_config.replace(":7862;", f":{replicas[1].port};")
    site_config = site_config.replace(" 8080;", f" 127.0.0.1:{port};")
    temp_path_directives = "".join(
        f"{module}_temp_path .;" for module in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    http_config = f"access_log off; {temp_path_directives}\n{site_config}"
    prefix_directory.mkdir()
    (prefix_directory / "nginx.conf").write_text(
        f"daemon off; pid nginx.pid; events {{}} http {{ {http_config} }}"
    )
    with subprocess.Popen(
        [executable, "-p", prefix_directory, "-c", "nginx.conf", "-e", "error.log"]
    ) as process:
        try:
            wait_for_port(port, process)
            yield f"http://127.0.0.1:{port}/gpt2viz/"
        finally:
            process.terminate()


@pytest.fixture
def isolated_python(tmp_path, monkeypatch):
    """The interpreter of a virtual environment that has gpt2viz's dependencies but not gpt2viz."""
    monkeypatch.delenv("PYTHONPATH", raising=False)
    venv_directory = tmp_path / "env"
    venv.create(venv_directory, with_pip=True)
    python = venv_directory / ("Scripts" if os.name == "nt" else "bin") / "python"
    site_packages = run_command(
        python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"
    ).strip()
    Path(site_packages, "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    result = subprocess.run([python, "-c", "import gpt2viz"], cwd=venv_directory, capture_output=True)
    assert result.returncode != 0
    return python


@pytest.mark.parametrize("create_requirement", [build_wheel, create_git_repository], ids=["wheel", "git"])
def test_installed_package_serves_app_and_runs_example(
    open_page, isolated_python, tmp_path, create_requirement
):
    source_directory = tmp_path / "source"
    copy_working_tree(source_directory)
    requirement = create_requirement(source_directory)
    run_command(
        isolated_python, "-m", "pip", "install", "--no-deps", "--ignore-installed", requirement, cwd=tmp_path
    )
    source_directory.rename(tmp_path / "moved")  # The installed package must not depend on its source.
    with ServerProcess(command=[isolated_python.with_name("gpt2viz")], cwd=tmp_path) as server:
        app_page = open_page(server.url)
        app_page.expect_weight_rows(DEFAULT_WEIGHT_ROWS)
        app_page["tab-tying"].click()
        app_page.select_segment("experiment", "twins")
        expect(app_page["parameters-tied"]).to_have_text("1,321,728")
        app_page.page.close()
    example_path = shutil.copy(EXAMPLE_PATH, tmp_path)
    with run_gradio_script(example_path, python=isolated_python, cwd=tmp_path) as server:
        app_page = open_page(server.url)
        app_page.wait_for_render()
        app_page.page.get_by_role("textbox", name="Sentence").fill(KOREAN_TEXT)
        app_page.expect_weight_rows(DEFAULT_WEIGHT_ROWS)
        app_page.page.close()


@pytest.fixture(scope="module")
def build_image():
    """Return a function that builds a directory's Dockerfile and returns a ContainerImage.

    To save time, the images share one virtual environment, which starts with this environment's torch
    (several GB). Every other package is installed by the Dockerfile's own lines. With GPT2VIZ_FRESH_INSTALL
    set, torch is too.
    """
    with tempfile.TemporaryDirectory() as temporary_directory:  # Other users cannot read pytest's tmp_path.
        parent_directory = Path(temporary_directory)
        parent_directory.chmod(0o755)
        base_environment = parent_directory / "env"
        create_base_environment(base_environment, reuse_torch=not os.environ.get("GPT2VIZ_FRESH_INSTALL"))

        def build_context(context_directory, **build_arguments):
            build_arguments["TORCH_INDEX_URL"] = get_pip_index_url()
            root_directory = parent_directory / context_directory.name
            return ContainerImage(context_directory, root_directory, base_environment, build_arguments)

        yield build_context


@contextmanager
def run_container(image, **variables):
    """Start `image` on the port in PORT, with the Hub unreachable, and check its HEALTHCHECK and shutdown."""
    port = find_free_port()
    variables = create_offline_environment(PORT=str(port), **variables)
    command = image.create_command(image.start_command, variables)
    assert image.run_shell("touch file", variables) != 0
    with ServerProcess(
        command=command, cwd=image.working_directory, port=port, port_variable="PORT"
    ) as server:
        assert psutil.Process(server.process.pid).uids().effective != 0
        assert image.run_shell(image.health_check_script, variables) == 0
        yield server
        server.process.terminate()
        # As PID 1, a process that has no handler for SIGTERM would ignore it.
        assert server.process.wait(60) == 0
        assert not re.search("Traceback|Cannot download", server.read_log())
    assert image.run_shell(image.health_check_script, variables) != 0


def expect_every_view_to_render(open_page, url):
    for link_parameters, test_id in RESULT_TEST_IDS:
        app_page = open_page(url, link_parameters)
        expect(app_page[test_id].first).to_contain_text(re.compile(r"\d"))
        error_messages = app_page.page.locator("[role=alert], .message:not(.info)")
        expect(error_messages.filter(has_text=re.compile(r"\S"))).to_have_count(0)
        app_page.page.close()


def test_docker_space_serves_every_tab_experiment_and_lesson(
    open_page, build_image, tiny_model_directory, tmp_path
):
    local_model = shutil.copytree(tiny_model_directory, tmp_path / "my models" / "tiny one")
    space_directory = tmp_path / "space"
    main(["space", str(space_directory), "--model", "gpt2", "korean-tied", "korean-untied", str(local_model)])
    shutil.rmtree(local_model)
    image = build_image(space_directory)
    assert image.user_id == 1000
    assert (
        image.exposed_port == int(image.environment["PORT"]) == read_front_matter(space_directory)["app_port"]
    )

    with run_container(image, **SPACES_VARIABLES) as server:
        app_page = open_page(server.url)
        app_page.expect_weight_rows(DEFAULT_WEIGHT_ROWS)
        app_page["tab-tying"].click()
        app_page.select_segment("experiment", "own")
        expect(app_page["training-off"]).to_contain_text("gpt2viz --train")
        app_page.page.close()
        expect_every_view_to_render(open_page, server.url)
        response = server.post("view", text="a b", model="my models/tiny one", payloads=["text"])
        assert response.json()["text"]["token_count"] == 2


def test_repository_dockerfile_serves_models_from_build_argument(open_page, build_image, tmp_path):
    copy_working_tree(tmp_path / "repository")
    image = build_image(tmp_path / "repository", MODELS="english-tied dates")
    assert {path.name for path in image.working_directory.iterdir()} == {
        "app.py",
        "gpt2viz",
        "requirements.txt",
    }
    with run_container(image) as server:
        models = httpx.get(f"{server.url}{API_PREFIX}/server").json()["models"]
        assert [model["name"] for model in models if model["is_in_menu"]] == ["english-tied", "dates"]
        app_page = open_page(server.url, {"tab": "tying"})
        expect(app_page["repeats-tied"]).to_have_text("100%")  # The build downloaded GPT-2's tokenizer.
        app_page.page.close()


def test_app_fails_over_between_replicas_behind_nginx(open_page, tiny_model, tiny_model_directory, tmp_path):
    def start_replica(port=None):
        arguments = "--hosted", "--auth", "class:chalk", "--model", tiny_model_directory
        return exit_stack.enter_context(
            ServerProcess(*arguments, env={"GRADIO_ROOT_PATH": "/gpt2viz"}, port=port)
        )

    def assert_edit_preserves_selection(text):
        app_page.enter_text(text)
        expect(app_page["token"].nth(1)).to_have_attribute("aria-pressed", "true")
        app_page.expect_weight_table(tiny_model.trace(text).table(1, 1, 2))

    with ExitStack() as exit_stack:
        first_replica = start_replica()
        second_replica = start_replica()
        url = exit_stack.enter_context(run_nginx(tmp_path / "nginx", [first_replica, second_replica]))
        client = Client(url, auth=("class", "chalk"), verbose=False, analytics_enabled=False)
        assert client.predict("a", api_name="/table")[0]["weight"] == 1
        client.close()
        # On plain HTTP beyond loopback, a browser sends Origin but no Sec-Fetch-Site.
        for origin, expected_status in [(url.removesuffix("/gpt2viz/"), 200), ("http://other.example", 403)]:
            credentials = {"username": "class", "password": "chalk"}
            response = httpx.post(f"{url}login", data=credentials, headers={"origin": origin})
            assert response.status_code == expected_status
        response = httpx.get(f"{url}missing/page", headers={"accept": "text/html"})
        assert response.status_code == 404
        assert 'data-home-url="/gpt2viz/"' in response.text

        app_page = open_page("about:blank", permissions=CLIPBOARD_PERMISSIONS)
        app_page.ignore_network_errors = (
            True  # Requests fail before the login and while replicas are stopped.
        )
        app_page.page.goto(f"{url}#text=one+two&layer=1&head=2&query=1")
        app_page.page.locator("input[type=text]").fill("class")
        app_page.page.locator("input[type=password]").fill("chalk")
        app_page.page.get_by_role("button").click()
        app_page.wait_for_render("one two")
        assert app_page.copy_link().startswith(f"{url}#")

        first_replica.stop()
        assert_edit_preserves_selection("one two three")

        second_replica.stop()
        app_page["text"].fill("one two three four")
        expect(app_page["message"]).to_contain_text("Trying again")
        start_replica(first_replica.port)
        # The page retries automatically, and the new process accepts the existing login cookie.
        app_page.wait_for_render("one two three four")
        assert_edit_preserves_selection("one two three four five")
        app_page.page.close()


def test_share_flag_prints_public_url_and_rejects_downloadable_models(open_page):
    # Stub Gradio's tunnel, so that no connection is opened.
    script = (
        "import gradio, gpt2viz.cli; gradio.networking.setup_tunnel = lambda **_: 'https://class.example'; "
        "gpt2viz.cli.main()"
    )
    with ServerProcess("--share", command=[sys.executable, "-u", "-c", script]) as server:
        while "Ctrl+C" not in server.read_log() and server.process.poll() is None:
            time.sleep(0.1)
        assert "https://class.example" in server.read_log()
        app_page = open_page(server.url)
        app_page.expect_weight_rows(DEFAULT_WEIGHT_ROWS)
        response = server.post("view", text="a", model=MULTILINGUAL_BERT_ID)
        assert response.json()["error"]["code"] == "not_offered"
        app_page.page.close()
