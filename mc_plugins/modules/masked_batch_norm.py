"""Batch norm whose statistics leave padding out."""

import torch
from torch import Tensor, nn


class MaskedBatchNorm(nn.BatchNorm1d):
    """y = weight * (x - mean) / sqrt(variance + eps) + bias, over the real tokens of the whole batch."""

    def forward(self, inputs: Tensor, shares: Tensor) -> Tensor:  # type: ignore[override]
        """For training. `inputs` is (batch, length, dim); `shares` is the flat mask divided by its sum."""
        assert self.running_mean is not None and self.running_var is not None and self.momentum is not None
        with torch.autocast(inputs.device.type, enabled=False):
            flat = inputs.flatten(0, 1).to(shares.dtype)
            mean = shares @ flat
            centred = flat - mean
            variance = shares @ (centred * centred)
            self.running_mean.lerp_(mean.detach(), self.momentum)
            self.running_var.lerp_(variance.detach(), self.momentum)
            return torch.addcmul(self.bias, centred, self.weight * (variance + self.eps).rsqrt()).view_as(inputs)

    def scale_and_shift(self) -> tuple[Tensor, Tensor]:
        """In evaluation the norm is y = scale * x + shift, which a convolution can take into its own weights."""
        assert self.running_mean is not None and self.running_var is not None
        scale = self.weight * (self.running_var + self.eps).rsqrt()
        return scale, self.bias - scale * self.running_mean
