"""The hook points and capabilities that each optional feature requires of an adapter."""

from typing import Literal, NamedTuple

from gpt2viz.adapters.base import Capability, HookPoint, ModelAdapter

Feature = Literal["worksheet", "lens", "effects", "value-norm", "tying", "lessons", "flow"]


class FeatureRequirements(NamedTuple):
    title: str
    requirements: tuple[HookPoint | Capability, ...]


FEATURES: dict[Feature, FeatureRequirements] = {
    "worksheet": FeatureRequirements(
        "The worksheet", ("query", "key", "value", "head_outputs", "attention_output")
    ),
    "lens": FeatureRequirements("The logit lens", ("residual_output", "final_norm")),
    "effects": FeatureRequirements(
        "Direct effect attribution",
        ("head_outputs", "mlp_output", "output_projection", "additive_residual", "linear_logits"),
    ),
    "value-norm": FeatureRequirements("The value-norm measure", ("value", "output_projection")),
    "tying": FeatureRequirements("Replacing lm_head", ("embeddings", "replace_unembedding")),
    "lessons": FeatureRequirements("This lesson", ("embeddings", "block_layers", "kv_cache")),
    "flow": FeatureRequirements(
        "Information flow", ("residual_input", "value", "attention_output", "mlp_output", "output_projection")
    ),
}


def list_features(adapter: ModelAdapter) -> list[Feature]:
    return [name for name, feature in FEATURES.items() if adapter.supports_all(*feature.requirements)]
