"""The Muon optimizer, compared with torch.optim."""

import torch
from torch.testing import assert_close

from gpt2viz.training.muon import Muon


def test_muon_updates_match_torch():
    torch.manual_seed(0)
    initial_values = [torch.randn(shape) for shape in [(8, 24), (24, 8), (8, 24)]]
    parameters = [value.clone().requires_grad_() for value in initial_values]
    reference_parameters = [value.clone().requires_grad_() for value in initial_values]
    optimizer = Muon(parameters, 0.1, 0.5)
    reference_optimizer = torch.optim.Muon(reference_parameters, 0.1, 0.5, adjust_lr_fn="match_rms_adamw")
    for _ in range(3):
        for parameter, reference_parameter in zip(parameters, reference_parameters, strict=True):
            parameter.grad = torch.randn_like(parameter)
            reference_parameter.grad = parameter.grad.clone()
        optimizer.step()
        reference_optimizer.step()
    # The reference computes in bfloat16. One step changes a weight by about 0.02.
    assert_close(parameters, reference_parameters, atol=0.006, rtol=0)
