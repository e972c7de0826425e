"""Run a Dockerfile's own instructions without a container engine.

A virtual environment stands in for the base image, and a directory for the image's file system.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

# The host's network configuration, which a build needs in order to reach its package index and the Hub.
NETWORK_VARIABLE_PATTERN = re.compile(
    r"PIP_\w+|SSL_CERT_\w+|\w+_CA_BUNDLE|HF_ENDPOINT|HF_HUB_(\w+_TIMEOUT|DISABLE_XET)|(?i:\w+_proxy)"
)
TORCH_DISTRIBUTION_PATTERN = re.compile(r"torch|triton|(nvidia|cuda)[-_].*")


def get_pip_index_url():
    """Return the index that pip uses on this host, whether it is configured or pip's default."""
    help_text = subprocess.check_output(
        [sys.executable, "-m", "pip", "install", "--help"], text=True, env=os.environ | {"COLUMNS": "1000"}
    )
    return re.search(r"--index-url <url>\s+Base URL.*?\(default:? (\S+?)\)", help_text)[1]


def create_base_environment(directory, reuse_torch):
    """Create an empty virtual environment. `reuse_torch` adds the host's torch and CUDA libraries."""
    # The resolved path avoids a version manager's symlink in a home directory that other users cannot read.
    subprocess.run([Path(sys.executable).resolve(), "-m", "venv", directory], check=True)
    if not reuse_torch:
        return
    site_packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(directory)}))
    for distribution in metadata.distributions(path=[sysconfig.get_path("purelib")]):
        if TORCH_DISTRIBUTION_PATTERN.fullmatch(distribution.name):
            for path in distribution.files:
                _link_or_copy_file(path.locate(), site_packages / path)


def _link_or_copy_file(source, destination):
    if destination.exists():
        return
    destination.parent.mkdir(parents=True, exist_ok=True)
    try:
        destination.hardlink_to(source)
    except OSError:  # a different file system
        shutil.copy(source, destination)


def parse_dockerfile(path):
    """Return a list of (instruction, argument) pairs."""
    lines = map(str.strip, path.read_text("utf-8").replace("\\\n", "").splitlines())
    return [tuple(line.split(maxsplit=1)) for line in lines if line and not line.startswith("#")]


def list_context_files(context_directory):
    """Return the relative paths that `.dockerignore` keeps. The last matching pattern decides."""
    patterns = (context_directory / ".dockerignore").read_text("utf-8").split()

    def is_included(path):
        for pattern in reversed(patterns):
            if any(candidate.full_match(pattern.lstrip("!")) for candidate in (path, *path.parents[:-1])):
                return pattern.startswith("!")
        return True

    paths = (path.relative_to(context_directory) for path in context_directory.rglob("*"))
    return [path for path in paths if is_included(path) and (context_directory / path).is_file()]


class ContainerImage:
    """The result of building `context_directory` under `root_directory`, with a read-only WORKDIR.

    If the tests run as root, commands after USER run with that user's id. An unknown instruction is an error.
    """

    def __init__(self, context_directory, root_directory, base_environment, build_arguments):
        self._context_directory = context_directory
        self._root_directory = root_directory
        self._build_arguments = build_arguments
        self._argument_values = {}
        self._user_ids = {}
        self.user_id = 0
        self.environment = {"PATH": f"{base_environment}/bin:{os.defpath}", "HOME": str(Path.home())}
        for instruction, argument in parse_dockerfile(context_directory / "Dockerfile"):
            getattr(self, f"_execute_{instruction.lower()}")(argument)

    def create_command(self, command, variables):
        """Return a command line that runs `command` as the image's user, with only the image's variables."""
        assignments = [f"{name}={value}" for name, value in (self.environment | variables).items()]
        user_prefix = []
        if os.geteuid() == 0 and self.user_id:
            user_prefix = ["setpriv", f"--reuid={self.user_id}", f"--regid={self.user_id}", "--clear-groups"]
        return [*user_prefix, "env", "-i", *assignments, *command]

    def run_shell(self, script, variables):
        """Run `script` in WORKDIR and return its exit status."""
        command = self.create_command(["sh", "-c", script], variables)
        return subprocess.run(command, cwd=self.working_directory).returncode

    def _resolve_path(self, absolute_path):
        return self._root_directory / absolute_path.lstrip("/")

    def _expand_word(self, word):
        """Dockerfile's quoting and variable substitution are a subset of the shell's."""
        variables = self._argument_values | self.environment
        return subprocess.check_output(["sh", "-c", f"printf %s {word}"], text=True, env=variables)

    def _execute_from(self, argument):
        assert argument.startswith(f"python:{sysconfig.get_python_version()}-")

    def _execute_arg(self, argument):
        name, _, default = argument.partition("=")
        self._argument_values[name] = self._build_arguments.get(name, self._expand_word(default))

    def _execute_env(self, argument):
        name, _, word = argument.partition("=")
        value = self._expand_word(word)
        self.environment[name] = str(self._resolve_path(value)) if value.startswith("/") else value

    def _execute_workdir(self, argument):
        self.working_directory = self._resolve_path(argument)
        self.working_directory.mkdir(parents=True)

    def _execute_copy(self, argument):
        source, destination = shlex.split(argument)
        for path in list_context_files(self._context_directory):
            if path.is_relative_to(source):
                target_path = self.working_directory / destination / path
                target_path.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(self._context_directory / path, target_path)

    def _execute_run(self, argument):
        if match := re.fullmatch(r"useradd --create-home --uid (\d+) (\w+)", argument):
            self._create_user(match[2], int(match[1]))
            return
        variables = {
            name: value for name, value in os.environ.items() if NETWORK_VARIABLE_PATTERN.fullmatch(name)
        }
        assert self.run_shell(argument, variables | self._argument_values) == 0, argument

    def _create_user(self, name, user_id):
        """Create only the home directory, because `useradd` would change the host."""
        self._user_ids[name] = user_id
        home_directory = self._resolve_path(f"/home/{name}")
        home_directory.mkdir(parents=True)
        if os.geteuid() == 0:
            os.chown(home_directory, user_id, user_id)

    def _execute_user(self, argument):
        self.user_id = self._user_ids[argument]
        self.environment |= {"HOME": str(self._resolve_path(f"/home/{argument}")), "USER": argument}
        subprocess.run(["chmod", "-R", "a-w", self.working_directory], check=True)

    def _execute_expose(self, argument):
        self.exposed_port = int(argument)

    def _execute_healthcheck(self, argument):
        self.health_check_script = argument.partition("CMD ")[2]

    def _execute_cmd(self, argument):
        self.start_command = json.loads(argument)
