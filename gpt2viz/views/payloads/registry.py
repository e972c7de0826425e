"""The payloads of the attention view, by the names that the browser requests."""

from collections.abc import Callable

from gpt2viz.views.context import ViewContext
from gpt2viz.views.payloads import attention, predictions, selection, worksheet
from gpt2viz.views.payloads.model import MODEL_PAYLOAD_BUILDERS

# `PAYLOAD_DEPENDENCIES` in `views/state.py` lists the state fields that each one reads.
PAYLOAD_BUILDERS: dict[str, Callable[[ViewContext], object]] = {
    "text": attention.build_text_payload,
    "frame": attention.build_frame_payload,
    "matrix": attention.build_matrix_payload,
    "thumbnails": attention.build_thumbnails_payload,
    "scores": attention.build_scores_payload,
    "key_weights": attention.build_key_weights_payload,
    "vectors": selection.build_vectors_payload,
    "csv": selection.build_csv_payload,
    "effects": predictions.build_effects_payload,
    "predictions": predictions.build_predictions_payload,
    "characters": predictions.build_characters_payload,
    "next_token": predictions.build_next_token_payload,
    "lens": predictions.build_lens_payload,
    "worksheet": worksheet.build_worksheet_payload,
    **MODEL_PAYLOAD_BUILDERS,
}
