"""Speed of activation patching against TransformerLens, and of the other causal maps against plain runs."""

import json
import os
import site
import statistics
import subprocess
import sys
import venv
from functools import partial
from pathlib import Path

import torch

import gpt2viz
from benchmarks.measurement import TextGenerator, format_ratio, print_table, time_call
from tests.support.paths import REPOSITORY_ROOT
from tests.support.texts import IOI_TEXT

TRANSFORMER_LENS_REQUIREMENT = "transformer-lens==4.5.0"
ENVIRONMENT_DIRECTORY = REPOSITORY_ROOT / "build" / "transformer-lens"
WORKER_PATH = Path(__file__).with_name("transformer_lens_worker.py")
TOKEN, VERSUS = " Mary", " John"
MAX_SCORE_DIFFERENCE = 1e-3
ROUND_COUNT = 3


def create_transformer_lens_environment() -> Path:
    """Return the interpreter of an environment that has this one's packages, and TransformerLens over them.

    TransformerLens requires an older transformers. Both sides use the same PyTorch.
    """
    python_path = ENVIRONMENT_DIRECTORY / ("Scripts" if os.name == "nt" else "bin") / "python"
    marker_path = ENVIRONMENT_DIRECTORY / "installed.txt"
    marker = f"{TRANSFORMER_LENS_REQUIREMENT} {sys.version} {site.getsitepackages()}"
    if not marker_path.exists() or marker_path.read_text("utf-8") != marker:
        venv.create(ENVIRONMENT_DIRECTORY, clear=True, symlinks=os.name != "nt", with_pip=True)
        packages_directory = next(ENVIRONMENT_DIRECTORY.rglob("site-packages"))
        (packages_directory / "shared.pth").write_text("\n".join(site.getsitepackages()), "utf-8")
        install_command = [python_path, "-m", "pip", "install", "-q", "--no-warn-conflicts"]
        subprocess.run([*install_command, TRANSFORMER_LENS_REQUIREMENT], check=True)
        marker_path.write_text(marker, "utf-8")
    return python_path


def generate_pair(text_generator: TextGenerator, token_count: int, position: int) -> tuple[str, str]:
    """Return two texts of `token_count` tokens that have different names at `position`."""
    tokenizer = text_generator.tokenizer
    token_ids = tokenizer.encode(text_generator.generate_text(token_count - 3)).ids
    prefix, suffix = tokenizer.decode(token_ids[:position]), tokenizer.decode(token_ids[position:])
    clean, corrupted = (f"{prefix}{name}{suffix} Thanks," for name in (TOKEN, VERSUS))
    return clean, corrupted


def benchmark_patching(text_generator: TextGenerator) -> None:
    """Each round times TransformerLens once, and then gpt2viz on the same pair."""
    model = gpt2viz.load(device="cpu")
    reference_pair = IOI_TEXT, IOI_TEXT.replace("John gave", "Mary gave")
    cases = [
        ("Mary and John", reference_pair, 2),
        ("generated, short", generate_pair(text_generator, 9, 2), 1),
        ("generated, long", generate_pair(text_generator, 47, 23), 1),
    ]
    token_ids = [model.tokenizer.encode(token).ids[0] for token in (TOKEN, VERSUS)]
    command = [create_transformer_lens_environment(), "-P", WORKER_PATH]
    environment = os.environ | {"TQDM_DISABLE": "1"}
    rows = []
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
    ) as worker:
        for name, texts, round_count in cases:
            clean_ids, corrupted_ids = (model.trace(text, bos=True).ids for text in texts)
            request = {"clean_ids": clean_ids, "corrupted_ids": corrupted_ids, "token_ids": token_ids}
            patch_heads = partial(model.patch_activations, *texts, TOKEN, VERSUS, bos=True)
            scores = torch.tensor(patch_heads().score.tolist())
            baseline_durations, durations = [], []
            for _ in range(round_count):
                print(json.dumps(request), file=worker.stdin, flush=True)
                response = json.loads(worker.stdout.readline())
                baseline_durations.append(response["milliseconds"])
                durations += [time_call(patch_heads) for _ in range(ROUND_COUNT)]
            difference = float((scores - torch.tensor(response["scores"])).abs().max())
            if not difference <= MAX_SCORE_DIFFERENCE:
                raise AssertionError(
                    f"The scores for {texts!r} differ from TransformerLens's by {difference}."
                )
            baseline_ms, own_ms = statistics.median(baseline_durations), statistics.median(durations)
            ratio = format_ratio(baseline_ms, own_ms)
            rows.append([name, len(clean_ids), baseline_ms, own_ms, ratio, f"{difference:.0e}"])
    headers = ["", "tokens", "TransformerLens", "gpt2viz", "ratio", "largest difference"]
    print_table("Patching all 144 heads of GPT-2 (ms)", headers, rows)


def benchmark_causal_maps(text_generator: TextGenerator) -> None:
    model = gpt2viz.load(device="cpu")
    rows = []
    for token_count in (15, 47):
        clean, corrupted = generate_pair(text_generator, token_count, token_count // 2)
        trace = model.trace(clean)
        trace_ms = statistics.median(
            time_call(lambda text: model.trace(text).logits, clean) for _ in range(7)
        )
        operations = {
            f"ablation, {mode}": partial(trace.measure_ablations, TOKEN, mode=mode)
            for mode in ("zero", "mean")
        }
        for component in ("residual", "attention", "mlp"):
            patch = partial(model.patch_activations, clean, corrupted, TOKEN, VERSUS, component)
            operations[f"patching, {component}"] = patch
        for name, operation in operations.items():
            duration_ms = time_call(operation)
            cell_count = 12 * (13 if name.startswith("ablation") else len(trace.ids))
            rows.append([name, len(trace.ids), duration_ms, format_ratio(cell_count * trace_ms, duration_ms)])
    print_table("Causal maps of GPT-2", ["", "tokens", "ms", "against one trace a cell"], rows)
