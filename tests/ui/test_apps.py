"""The arguments of `create_app` and `launch_app`, and the package's lazy imports."""

import runpy
import subprocess
import sys

import gradio as gr
import pytest
from fastapi import FastAPI

import gpt2viz
from gpt2viz import InputError
from tests.support.paths import REPOSITORY_ROOT


def test_importing_package_imports_neither_torch_nor_gradio():
    code = "import sys, gpt2viz; print(sorted({'torch', 'gradio'} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.slow
def test_app_module_exposes_unlaunched_demo():
    demo = runpy.run_path(REPOSITORY_ROOT / "app.py", run_name="app")["demo"]
    assert isinstance(demo, gr.Blocks)
    assert not demo.is_running


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ({"models": {}}, "must not be empty"),
        ({"models": ["gpt2"]}, "or a dict of these, got list"),
        ({"models": {1: "dates"}}, "non-empty string, got 1"),
        ({"auth": ("user", "password")}, "USER:PASSWORD"),
        ({"train": True}, "hosted=False"),
        ({"level": "letter"}, "level must be one of word, token"),
        ({"head": -1}, "head must be an integer of at least 0"),
        ({"text": " "}, "empty"),
        ({"colour": "red"}, "got 'colour'"),
    ],
)
def test_create_app_rejects_invalid_arguments(arguments, expected_message):
    with pytest.raises(InputError, match=expected_message):
        gpt2viz.create_app(**arguments)


def test_app_refuses_options_that_bypass_its_guards(tiny_model, monkeypatch):
    monkeypatch.setattr(gr.Blocks, "launch", lambda *_, **__: pytest.fail("The app was launched."))
    private_app = gpt2viz.create_app(tiny_model, hosted=False)
    for options in ({"share": True}, {"server_name": "0.0.0.0"}):
        with pytest.raises(InputError, match="hosted=True"):
            private_app.launch(**options)
    with pytest.raises(InputError, match="hosted=True"):
        private_app.mount(FastAPI(), "/attention")
    with pytest.raises(InputError, match="would not cover"):
        private_app.launch(auth=("user", "password"))
