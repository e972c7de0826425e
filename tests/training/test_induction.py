"""The copying task, and the runs of the induction experiment."""

import copy

import pytest
import torch
from torch.testing import assert_close

import gpt2viz
from gpt2viz.training import induction
from gpt2viz.training.induction import InductionRun, InductionTrainer
from gpt2viz.views.payloads.induction import find_formation_step


class Interruption(Exception):
    pass


def test_batch_repeats_one_span_at_every_possible_distance():
    batch = induction.generate_copying_batch(2000, torch.Generator().manual_seed(0))
    assert batch.token_ids.gather(1, batch.queries).equal(batch.token_ids.gather(1, batch.keys - 1))
    assert batch.token_ids.gather(1, batch.queries + 1).equal(batch.targets)
    assert (batch.queries[:, 0] - batch.keys[:, 0] + 1).unique().tolist() == list(range(5, 13))
    assert (batch.keys.min(), batch.queries.max()) == (1, 15)


@pytest.mark.parametrize(("lm_head", "expected_keys"), [("fresh", ["lm_head.weight"]), ("copy", [])])
def test_networks_start_equal_except_for_fresh_lm_head(lm_head, expected_keys):
    tied, untied = InductionTrainer(0, lm_head).networks.values()
    assert untied.lm_head.weight.data_ptr() != untied.token_embedding.weight.data_ptr()
    assert tied.lm_head.weight is tied.token_embedding.weight
    untied_state = untied.state_dict()
    differing_keys = [key for key, tensor in tied.state_dict().items() if not tensor.equal(untied_state[key])]
    assert differing_keys == expected_keys
    assert float(tied.token_embedding.weight.detach().std()) == pytest.approx(0.3, abs=0.02)


def test_steps_match_torch_adamw_on_full_logits():
    trainer = InductionTrainer(0)
    reference = copy.deepcopy(trainer.networks["tied"])
    optimizer = torch.optim.AdamW(reference.parameters(), 3e-3, weight_decay=0.01)
    generator = trainer._generator.clone_state()
    for _ in range(3):
        trainer.train_step()
        batch = induction.generate_copying_batch(64, generator)
        targets = torch.full_like(batch.token_ids, -100).scatter(1, batch.queries, batch.targets)
        optimizer.zero_grad()
        reference(batch.token_ids, targets)[1].backward()
        optimizer.step()
    assert_close(
        trainer.networks["tied"](batch.token_ids)[0], reference(batch.token_ids)[0], atol=1e-3, rtol=0
    )


def test_snapshot_matches_traces_of_its_network():
    trainer = InductionTrainer(0)
    trainer.validation_batch = induction.generate_copying_batch(3, torch.Generator().manual_seed(1))
    trainer.train_step()
    snapshot = trainer.create_snapshot().models["untied"]
    model = gpt2viz.load(trainer.networks["untied"], tokenizer=list(induction.SYMBOLS))
    assert_close(snapshot.example_weights, model.trace(induction.EXAMPLE_TEXT).attention)
    cells = [
        model.trace(token_ids).attention[:, :, query, key]
        for token_ids, queries, keys in zip(*trainer.validation_batch, strict=True)
        for query, key in zip(queries, keys, strict=True)
    ]
    assert_close(snapshot.induction_scores, torch.stack(cells).mean(0))


def test_interrupted_run_equals_uninterrupted_run_and_leaves_global_seed(monkeypatch):
    monkeypatch.setattr(induction, "SNAPSHOT_INTERVAL", 2)
    monkeypatch.setattr(induction, "STEP_COUNT", 4)
    random_state = torch.get_rng_state()
    expected, actual, other_seed = InductionRun(3), InductionRun(3), InductionRun(4)
    expected.train_until(99)
    other_seed.train_until(0)
    interruptions = iter([False, False, True])

    def yield_control():
        if next(interruptions, False):
            raise Interruption

    with pytest.raises(Interruption):
        actual.train_until(2, yield_control)
    actual.train_until(2, yield_control)
    assert [snapshot.step for snapshot in actual.snapshots] == [0, 2, 4]
    weights = [run.snapshots[-1].models["tied"].example_weights for run in (actual, expected)]
    assert weights[0].equal(weights[1])
    initial_weights = [run.snapshots[0].models["tied"].example_weights for run in (actual, other_seed)]
    assert not initial_weights[0].equal(initial_weights[1])
    assert torch.get_rng_state().equal(random_state)


@pytest.mark.parametrize(
    ("scores", "expected_step"), [([0.1, 0.5, 0.9], 10), ([0.5, 0.3, 0.4], 20), ([0.1, 0.5, 0.3], None)]
)
def test_head_has_formed_only_if_its_score_stays_high(scores, expected_step):
    assert find_formation_step([0, 10, 20], scores) == expected_step
