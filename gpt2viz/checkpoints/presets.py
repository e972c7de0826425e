"""The models in the page's menu. Any other Hub id, directory or checkpoint file can be loaded by name."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypedDict

WEIGHTS_DIRECTORY = Path(__file__).parents[1] / "weights"
DEFAULT_MODEL = "openai-community/gpt2"
UNTRAINED_MODEL = "untrained"
_HUB_ID_PATTERN = re.compile(r"\w[\w.-]*/\w[\w.-]*(@\w[\w.-]*(/\w[\w.-]*)*)?", re.ASCII)

ModelGroup = Literal["gpt2", "small", "encoder", "encoder-decoder", "decoder", "own"]


@dataclass(frozen=True)
class Preset:
    name: str
    title: str
    group: ModelGroup
    supports_korean: bool = False
    download_megabytes: int = 0
    directory: Path | None = None  # set if the weights ship with the package
    license: str = ""  # set if it restricts use


class ModelDescription(TypedDict):
    name: str
    title: str
    group: ModelGroup
    korean: bool
    megabytes: int
    license: str


def _create_twin_presets(language: str) -> list[Preset]:
    return [
        Preset(
            f"{language}-{twin}",
            f"{language.title()} twin, {twin}",
            "small",
            supports_korean=language == "korean",
            directory=WEIGHTS_DIRECTORY / language / twin,
        )
        for twin in ("tied", "untied")
    ]


PRESETS = {
    preset.name: preset
    for preset in [
        Preset(DEFAULT_MODEL, "GPT-2", "gpt2", download_megabytes=550),
        Preset("distilbert/distilgpt2", "DistilGPT-2", "gpt2", download_megabytes=350),
        Preset("openai-community/gpt2-medium", "GPT-2 medium", "gpt2", download_megabytes=1520),
        Preset("skt/kogpt2-base-v2", "KoGPT2", "gpt2", True, 510, license="CC BY-NC-SA 4.0"),
        Preset(UNTRAINED_MODEL, "GPT-2, untrained", "gpt2"),
        *_create_twin_presets("korean"),
        *_create_twin_presets("english"),
        Preset("dates", "Date rewriter", "small", True, directory=WEIGHTS_DIRECTORY / "dates"),
        Preset("google-bert/bert-base-multilingual-cased", "Multilingual BERT", "encoder", True, 710),
        Preset("google-bert/bert-base-uncased", "BERT", "encoder", download_megabytes=440),
        Preset("FacebookAI/roberta-base", "RoBERTa", "encoder", download_megabytes=500),
        Preset("FacebookAI/xlm-roberta-base", "XLM-R", "encoder", True, 1120),
        Preset(
            "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
            "DistilBERT, sentiment (SST-2)",
            "encoder",
            download_megabytes=270,
        ),
        Preset("google-t5/t5-small", "T5 small", "encoder-decoder", download_megabytes=240),
        Preset("google/flan-t5-small", "Flan-T5 small", "encoder-decoder", download_megabytes=310),
        Preset("HuggingFaceTB/SmolLM2-135M", "SmolLM2", "decoder", download_megabytes=270),
        Preset("EleutherAI/pythia-70m", "Pythia 70M", "decoder", download_megabytes=170),
        Preset("Qwen/Qwen3-0.6B", "Qwen3 0.6B", "decoder", True, 1520),
    ]
}


def resolve_model_name(name: str) -> str:
    """Expand a preset name without its owner, such as `gpt2`, unless a path with that name exists."""
    if name in PRESETS or Path(name).exists():
        return name
    short_name, separator, revision = name.partition("@")
    full_names = (full_name for full_name in PRESETS if full_name.endswith(f"/{short_name}"))
    return next(full_names, short_name) + separator + revision


def is_hub_id(name: str) -> bool:
    """Return whether `name` has the form owner/name or owner/name@revision."""
    return _HUB_ID_PATTERN.fullmatch(name) is not None


def describe_model(name: str) -> ModelDescription:
    """A model that is not a preset is named by the end of its path, so the full path stays private."""
    short_name = name if "@" in name and is_hub_id(name) else "/".join(Path(name).parts[-2:])
    preset = PRESETS.get(name) or Preset(short_name, short_name, "own", supports_korean=True)
    return {
        "name": preset.name,
        "title": preset.title,
        "group": preset.group,
        "korean": preset.supports_korean,
        "megabytes": preset.download_megabytes,
        "license": preset.license,
    }
