"""Batch norm whose statistics leave padding out, fused with the tanh that follows it."""

from typing import Any

import torch
from torch import Tensor, nn


class MaskedBatchNormTanh(nn.BatchNorm1d):
    """y = keep * tanh(weight * (x - mean) / sqrt(variance + eps) + bias), over the real tokens of the whole batch."""

    running_mean: Tensor
    running_var: Tensor
    momentum: float

    def forward(self, inputs: Tensor, keep: Tensor) -> Tensor:  # type: ignore[override]
        """Both are (batch, length, dim). `keep` is 0 for padding and 1 elsewhere."""
        if not self.training:
            scale = self.weight * (self.running_var + self.eps).rsqrt()
            return _masked_tanh(inputs, scale, self.bias - scale * self.running_mean, keep)
        flat, keep = (each.flatten(0, 1).to(self.weight.dtype) for each in (inputs, keep))
        outputs, mean, variance = _Training.apply(flat, keep, self.weight, self.bias, self.eps)
        self.running_mean.lerp_(mean, self.momentum)
        self.running_var.lerp_(variance, self.momentum)
        return outputs.view_as(inputs)


def _masked_tanh(inputs: Tensor, scale: Tensor, shift: Tensor, keep: Tensor) -> Tensor:
    """tanh(z) = 2 sigmoid(2 z) - 1, and torch's CPU sigmoid is several times faster than its tanh."""
    return torch.addcmul(-keep, (inputs * (2 * scale) + 2 * shift).sigmoid(), keep, value=2)


class _Training(torch.autograd.Function):
    """Autograd would make twice as many passes over the activations, which cost more here than the convolutions."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, keep: Tensor, weight: Tensor, bias: Tensor, eps: float) -> tuple:
        count = keep[:, 0].sum()
        mean = (inputs * keep).sum(0) / count
        centred = (inputs - mean).mul_(keep)
        variance = (centred * centred).sum(0) / count
        precision = (variance + eps).rsqrt()
        outputs = _masked_tanh(centred, weight * precision, bias, keep)
        context.save_for_backward(centred, outputs, keep, weight, precision, count)
        context.mark_non_differentiable(mean, variance)
        return outputs, mean, variance

    @staticmethod
    def backward(context: Any, gradient: Tensor, *_: Tensor) -> tuple:
        centred, outputs, keep, weight, precision, count = context.saved_tensors
        inner = torch.addcmul(keep, outputs, outputs, value=-1).mul_(gradient)
        for_bias, for_weight = inner.sum(0), (inner * centred).sum(0) * precision
        inner.addcmul_(keep, for_bias / count, value=-1).addcmul_(centred, for_weight * precision / count, value=-1)
        return inner.mul_(weight * precision), None, for_weight, for_bias, None
