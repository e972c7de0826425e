"""The fields of the Causes tab. The other examples are in `static/tabs/causes/examples.json`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from gpt2viz.experiments.causal_maps import AblationMode, Component
from gpt2viz.views.fields.link import Link

CLEAN_TEXT = "When Mary and John went to the store, John gave a drink to"
CORRUPTED_TEXT = "When Mary and John went to the store, Mary gave a drink to"


@dataclass(frozen=True, kw_only=True)
class CausesFields:
    causes_mode: Annotated[Literal["ablation", "patching", "sentences"], Link("choice")] = "ablation"
    causes_text: Annotated[str, Link("text")] = CLEAN_TEXT
    causes_corrupted: Annotated[str, Link("text")] = CORRUPTED_TEXT
    # The text of the measured token. Empty selects the top prediction.
    causes_token: Annotated[str, Link("text")] = " Mary"
    # Empty selects the log-probability as the metric.
    causes_versus: Annotated[str, Link("text")] = " John"
    # Ignored for a model that has no start token.
    causes_bos: Annotated[bool, Link("boolean")] = True
    # Also applies to the Attention tab's `ablation` sort key.
    causes_replacement: Annotated[AblationMode, Link("choice")] = "zero"
    causes_component: Annotated[Component, Link("choice")] = "head"
