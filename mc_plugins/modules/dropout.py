"""Dropout that is cheap on a CPU."""

import torch
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn


class Dropout(nn.Module):
    """torch draws one number for each element, on one thread, which takes longer than a thin convolution.

    Here each 64-bit draw decides eight elements, so on a CPU the rate is rounded to a multiple of 1/256.
    """

    def __init__(self, rate: float) -> None:
        super().__init__()
        if not 0 <= rate < 0.99:
            raise ConfigurationError(f"dropout must be at least 0 and below 0.99, not {rate}")
        self.rate = rate

    def forward(self, inputs: Tensor) -> Tensor:
        if not (self.training and self.rate):
            return inputs
        if inputs.device.type != "cpu":
            return nn.functional.dropout(inputs, self.rate)
        dropped = round(256 * self.rate)
        draws = inputs.new_empty((inputs.numel() + 7) // 8, dtype=torch.int64).random_(-(2**63), None)
        chances = draws.view(torch.uint8)[: inputs.numel()].view(inputs.shape).to(inputs.dtype)
        return inputs * chances.ge_(dropped).mul_(256 / (256 - dropped))
