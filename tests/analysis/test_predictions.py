"""Next-token predictions and the logit lens."""

from pytest import approx

from tests.support.references import run_reference_model
from tests.support.texts import MARY_TOKEN_ID


def test_top_prediction_matches_reference_value(ioi_trace):
    assert ioi_trace.predictions(1).iloc[0].tolist() == [MARY_TOKEN_ID, "␣Mary", approx(0.4460, abs=1e-4)]


def test_predictions_apply_position_and_temperature(ioi_trace, reference_model):
    logits = run_reference_model(reference_model, ioi_trace.ids).logits[0, 4]
    expected = (logits / 0.5).softmax(0).topk(3)
    actual = ioi_trace.predictions(3, position=4, temperature=0.5)
    assert list(actual.id) == expected.indices.tolist()
    assert list(actual.probability) == approx(expected.values.tolist(), abs=1e-4)


def test_logit_lens_last_layer_equals_top_prediction(ioi_trace):
    probability = ioi_trace.predictions(1).probability[0]
    assert ioi_trace.lens().iloc[-1].tolist()[1:] == [MARY_TOKEN_ID, "␣Mary", approx(probability, abs=1e-4)]


def test_logit_lens_intermediate_layers_match_transformers(ioi_trace, reference_model):
    expected_ids = []
    for hidden_state in run_reference_model(reference_model, ioi_trace.ids).hidden_states[1:-1]:
        logits = reference_model.lm_head(reference_model.transformer.ln_f(hidden_state[0, -1]))
        expected_ids.append(int(logits.argmax()))
    assert list(ioi_trace.lens().id[:-1]) == expected_ids
