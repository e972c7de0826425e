"""The baselines, transformers and BertViz, used as their documentation recommends.

As a script, `python baselines.py TEXT OUTPUT_PATH` writes one BertViz page.
"""

import sys
from functools import cache
from pathlib import Path
from typing import Any

import torch
import transformers
from bertviz import head_view

NODE_MODULES_DIRECTORY = Path(__file__).parents[1] / "node_modules"
CDN_BASE_URL = "https://cdnjs.cloudflare.com/ajax/libs"
# Local replacements for BertViz's CDN scripts. npm has no jQuery 2.0.0, so the next release is used.
LOCAL_PATHS_BY_CDN_PATH = {
    "require.js/2.3.6/require.min.js": "requirejs/require.js",
    "d3/5.7.0/d3.min": "d3/dist/d3.min",
    "jquery/2.0.0/jquery.min": "jquery/dist/jquery.min",
}


@cache
def load_tokenizer_and_model(model_id: str, class_name: str) -> tuple[Any, Any]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    model_class = getattr(transformers, class_name)
    model = model_class.from_pretrained(model_id, attn_implementation="eager", dtype=torch.float32)
    return transformers.AutoTokenizer.from_pretrained(model_id), model.eval()


@torch.inference_mode()
def run_eager_forward(
    text: str,
    model_id: str = "openai-community/gpt2",
    class_name: str = "AutoModelForCausalLM",
    target: str | None = None,
) -> tuple[list[str], Any]:
    """Return the tokens of `text` and the model's output with attentions. `target` is the decoder's text."""
    tokenizer, model = load_tokenizer_and_model(model_id, class_name)
    inputs = tokenizer(text, text_target=target, return_tensors="pt")
    return inputs.tokens(), model(**inputs, output_attentions=True)


def write_bertviz_page(text: str, output_path: Path) -> None:
    tokens, output = run_eager_forward(text)
    html = head_view(output.attentions, tokens, html_action="return").data
    for cdn_path, local_path in LOCAL_PATHS_BY_CDN_PATH.items():
        html = html.replace(f"{CDN_BASE_URL}/{cdn_path}", (NODE_MODULES_DIRECTORY / local_path).as_uri(), 1)
    output_path.write_text(f'<meta charset="utf-8">{html}', "utf-8")


if __name__ == "__main__":
    write_bertviz_page(sys.argv[1], Path(sys.argv[2]))
