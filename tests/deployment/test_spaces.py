"""The files of a Docker Space. `tests/browser/test_deployment.py` builds and runs one."""

import subprocess

import pytest
from packaging.requirements import Requirement

from gpt2viz import InputError
from gpt2viz.cli import main
from gpt2viz.deployment.output import create_repository_files
from tests.deployment.front_matter import read_front_matter
from tests.support.paths import REPOSITORY_ROOT


@pytest.fixture(scope="module")
def space_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("space")
    main(["space", str(directory)])
    return directory


def read_requirements(directory):
    return set(map(Requirement, (directory / "requirements.txt").read_text().splitlines()))


def test_space_declares_docker_sdk_and_port(space_directory):
    assert read_front_matter(space_directory) == {"title": "gpt2viz", "sdk": "docker", "app_port": 7860}


def test_space_has_same_dockerfile_as_repository(space_directory):
    assert (space_directory / "Dockerfile").read_bytes() == (REPOSITORY_ROOT / "Dockerfile").read_bytes()


def test_space_has_same_requirements_as_repository(space_directory):
    assert read_requirements(space_directory) == read_requirements(REPOSITORY_ROOT)


def test_git_lfs_tracks_large_and_binary_files_whatever_their_names(tmp_path):
    large_text = b"a" * 10_000_000
    tracked_files = {
        "tokenizer.json": large_text,
        "my models/가 [1]*.json": large_text,
        "#no-suffix": large_text,
        "small.pt": b"a\0b",
    }
    untracked_files = {
        "other/tokenizer.json": b"{}",
        "my models/가 1x.json": b"{}",
        "text.bin": large_text[1:],
    }
    with create_repository_files(tmp_path, {}) as staging_directory:
        for name, content in (tracked_files | untracked_files).items():
            (staging_directory / name).parent.mkdir(exist_ok=True)
            (staging_directory / name).write_bytes(content)

    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    command = ["git", "check-attr", "-z", "filter", *tracked_files, *untracked_files]
    fields = subprocess.check_output(command, cwd=tmp_path, encoding="utf-8").split("\0")
    assert fields[2::3] == ["lfs"] * len(tracked_files) + ["unspecified"] * len(untracked_files)


def test_directory_with_user_files_is_not_overwritten(tmp_path):
    (tmp_path / "README.md").write_text("user data")
    with pytest.raises(InputError, match="not empty"), create_repository_files(tmp_path, {}):
        pass
    assert (tmp_path / "README.md").read_text() == "user data"
