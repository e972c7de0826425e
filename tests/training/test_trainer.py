"""Training and saving twins and the date model."""

import os
import re
import shutil
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest
import torch

import gpt2viz
from gpt2viz.checkpoints import saving
from gpt2viz.cli import main
from gpt2viz.training import trainer
from gpt2viz.training.config import TrainingConfig
from gpt2viz.training.storage import read_training_record
from gpt2viz.training.trainer import create_twin_networks
from tests.support.references import assert_twins_load_in_transformers
from tests.support.texts import generate_corpus

TINY_TRAINING_OPTIONS = "--steps 30 --n-embd 32 --n-layer 1 --vocab-size 400 --block-size 64 --device cpu"


@pytest.fixture
def output_directory(tmp_path):
    return tmp_path / "output"


@pytest.fixture
def train_arguments(tmp_path, output_directory):
    corpus_path = tmp_path / "corpus.txt"
    corpus_path.write_text(generate_corpus("korean"), "utf-8")
    return ["train", str(corpus_path), "-o", str(output_directory), *TINY_TRAINING_OPTIONS.split()]


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*.*")}


def run_failing_command(arguments, capsys):
    """Return the lines of standard error, other than the progress bar."""
    with pytest.raises(SystemExit) as exception_info:
        main(arguments)
    assert exception_info.value.code == 2
    return [
        line for line in capsys.readouterr().err.splitlines() if line and not line.startswith("Training:")
    ]


@pytest.fixture(params=["train", "train-dates"])
def one_step_arguments(request, train_arguments, output_directory):
    arguments = train_arguments if request.param == "train" else ["train-dates", "-o", str(output_directory)]
    return [*arguments, "--steps", "1"]


def test_initial_twins_have_equal_logits_and_separate_lm_head():
    networks = create_twin_networks(TrainingConfig(), 300)
    token_ids = torch.arange(9)[None]
    tied_logits, _ = networks["tied"].eval()(token_ids)
    untied_logits, _ = networks["untied"].eval()(token_ids)
    assert tied_logits.equal(untied_logits)
    assert networks["untied"].lm_head.weight is not networks["untied"].token_embedding.weight


def test_training_is_deterministic_and_writes_transformers_checkpoints(train_arguments, output_directory):
    main(train_arguments)
    assert_twins_load_in_transformers(output_directory)
    record = read_training_record(output_directory)
    for variant in ("tied", "untied"):
        assert record["best"][variant] < record["curve"][0]["validation"][variant] - 1
    main([*train_arguments, "--overwrite"])
    assert read_training_record(output_directory) == record


@pytest.mark.parametrize(
    ("extra_arguments", "expected_message"),
    [([], "not empty"), (["--overwrite"], "notes.txt, which training did not write")],
)
def test_training_does_not_overwrite_unrelated_files(
    train_arguments, output_directory, capsys, extra_arguments, expected_message
):
    output_directory.mkdir()
    notes_path = output_directory / "notes.txt"
    notes_path.write_text("user data")
    with pytest.raises(SystemExit):
        main(train_arguments + extra_arguments)
    assert expected_message in capsys.readouterr().err
    assert notes_path.read_text() == "user data"


@pytest.mark.slow
def test_sigint_during_training_writes_no_files(train_arguments, tmp_path):
    # A background job and its children ignore SIGINT, so the subprocess restores the default handler.
    script = (
        "import signal, gpt2viz.cli; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "gpt2viz.cli.main()"
    )
    command = [sys.executable, "-c", script, *train_arguments, "--steps", "3000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        # The progress bar prints "?step/s]" until the first step has completed.
        stderr = b""
        while b"step/s]" not in stderr.replace(b"?step/s]", b""):
            chunk = process.stderr.read1()
            assert chunk, f"The process exited before the first step: {stderr.decode()}"
            stderr += chunk
        process.send_signal(signal.SIGINT)
        _, remaining_stderr = process.communicate()
    assert b"Traceback" not in remaining_stderr
    assert process.returncode == 130
    assert [path.name for path in tmp_path.iterdir()] == ["corpus.txt"]


def test_interrupted_save_preserves_existing_checkpoints(train_arguments, tmp_path, monkeypatch):
    main(train_arguments)
    original_files = read_files(tmp_path)

    def raise_keyboard_interrupt(*_args, **_kwargs):
        raise KeyboardInterrupt

    monkeypatch.setattr(saving, "save_file", raise_keyboard_interrupt)
    with pytest.raises(SystemExit):
        main([*train_arguments, "--overwrite", "--seed", "1"])
    assert read_files(tmp_path) == original_files


def test_date_model_training_writes_loadable_checkpoint(output_directory, capsys):
    main(["train-dates", "-o", str(output_directory), "--steps", "1"])
    assert "of held-out dates right" in capsys.readouterr().out
    trace = gpt2viz.load(output_directory).trace("4 May 2027", target="2027")
    assert trace.attention.shape == (1, 4, 5, 10)


def test_full_disk_is_reported_before_training(one_step_arguments, output_directory, monkeypatch, capsys):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=100_000))
    with pytest.raises(SystemExit):
        main(one_step_arguments)
    [line] = capsys.readouterr().err.splitlines()  # There is no progress bar.
    assert line.endswith("the disk has 0.1 MB free.")
    assert not output_directory.exists()


def test_output_size_estimate_is_upper_bound(train_arguments, output_directory):
    main([*train_arguments, "--steps", "1", "--n-embd", "128"])
    config = TrainingConfig(**read_training_record(output_directory)["recipe"])
    byte_count = sum(map(len, read_files(output_directory).values()))
    assert byte_count <= config.estimate_output_bytes() < 1.2 * byte_count


@pytest.mark.slow
@pytest.mark.parametrize("max_file_bytes", [100, 50_000], ids=["config", "weights"])
def test_write_failure_during_save_prints_one_line(one_step_arguments, tmp_path, max_file_bytes):
    # Past RLIMIT_FSIZE, a write fails as it does on a full disk.
    script = (
        f"import resource, gpt2viz.cli; resource.setrlimit(resource.RLIMIT_FSIZE, [{max_file_bytes}] * 2); "
        "gpt2viz.cli.main()"
    )
    command = [sys.executable, "-B", "-c", script, *one_step_arguments]  # -B: no truncated bytecode files
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"TQDM_DISABLE": "1"})
    assert result.returncode == 2
    [line] = result.stderr.splitlines()
    assert re.fullmatch("gpt2viz: Cannot write .*File too large.*", line)
    assert [path.name for path in tmp_path.iterdir()] == ["corpus.txt"]


@pytest.mark.parametrize(
    ("flags", "expected_message"),
    [
        ("--steps 0", "steps must be an integer of at least 1, got 0"),
        (f"--steps {10**20}", "steps must be at most"),
        ("--batch-size 100000000", "batch_size must be at most"),
        (f"--n-embd {10**400}", "n_embd must be at most"),
        ("--n-head 3", "multiple of n_head"),
        ("--dropout 1", "dropout must be in [0, 1)"),
        ("--learning-rate nan", "learning_rate must be in (0, 1)"),
        ("--weight-decay 1e30", "diverged"),
        (f"--seed {10**20}", "seed must be between"),
        ("--columns Q", "requires a .csv or .tsv file"),
    ],
    ids=lambda value: value[:16],
)
def test_invalid_training_flag_prints_one_line(train_arguments, capsys, flags, expected_message):
    [line] = run_failing_command([*train_arguments, *flags.split()], capsys)
    assert expected_message in line


def test_allocation_failure_prints_one_line(train_arguments, monkeypatch, capsys):
    monkeypatch.setattr(trainer, "create_twin_networks", lambda *_: torch.empty(2**60))
    [line] = run_failing_command(train_arguments, capsys)
    assert "ran out of memory" in line


def test_smallest_sizes_train_loadable_twins(train_arguments, output_directory):
    flags = "--steps 1 --batch-size 1 --vocab-size 1 --block-size 1 --n-embd 1 --n-head 1"
    main([*train_arguments, *flags.split()])
    assert gpt2viz.load(output_directory / "untied").trace("a").attention.shape == (1, 1, 1, 1)
