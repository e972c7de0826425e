"""Patch every head with TransformerLens. Runs in the environment that `benchmarks/causal_maps.py` creates.

Reads one JSON request a line from standard input, and writes one JSON response a line to standard output.
"""

import json
import sys
import time
from contextlib import redirect_stdout

import torch
from transformer_lens import patching
from transformer_lens.model_bridge import TransformerBridge


def patch_heads(model: TransformerBridge, request: dict) -> list[float]:
    clean, corrupted = torch.tensor([request["clean_ids"]]), torch.tensor([request["corrupted_ids"]])
    token_id, versus_id = request["token_ids"]

    def measure_difference(logits: torch.Tensor) -> torch.Tensor:
        return logits[0, -1, token_id] - logits[0, -1, versus_id]

    clean_logits, clean_cache = model.run_with_cache(clean, names_filter=lambda name: name.endswith("hook_z"))
    clean_value, corrupted_value = measure_difference(clean_logits), measure_difference(model(corrupted))
    values = patching.get_act_patch_attn_head_out_all_pos(model, corrupted, clean_cache, measure_difference)
    return ((values - corrupted_value) / (clean_value - corrupted_value)).flatten().tolist()


def main() -> None:
    responses = sys.stdout
    torch.set_grad_enabled(False)
    with redirect_stdout(sys.stderr):
        model = TransformerBridge.boot_transformers("openai-community/gpt2", device="cpu")
        model.enable_compatibility_mode()
        model(torch.tensor([[0, 1]]))  # the first pass is slower
        for line in sys.stdin:
            start_time = time.perf_counter()
            scores = patch_heads(model, json.loads(line))
            response = {"scores": scores, "milliseconds": (time.perf_counter() - start_time) * 1000}
            print(json.dumps(response), file=responses, flush=True)


if __name__ == "__main__":
    main()
