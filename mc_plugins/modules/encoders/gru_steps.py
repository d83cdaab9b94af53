"""A GRU's recurrence with a backward pass of its own, for training on a CPU.

torch has no fused GRU there. Autograd then records a dozen operations for each token, and adds up the recurrent
weights' gradient token by token. Here the backward loop has three operations, and that gradient is one product.
"""

from typing import Any

import torch
from torch import Tensor, nn


def gru_states(gru: nn.GRU, inputs: Tensor) -> Tensor:
    """`gru(inputs)[0]` for one layer in one direction. (length, batch, dim) -> (length, batch, hidden_size)"""
    input_weight, weight, input_bias, bias = gru.parameters()
    projected = nn.functional.linear(inputs, input_weight, input_bias)  # Autocast chooses its precision.
    return _Steps.apply(projected, weight.to(projected.dtype), bias.to(projected.dtype))


class _Steps(torch.autograd.Function):
    """With x from the input and u = W h + b, each in three parts:

    r = sigmoid(x_r + u_r);  z = sigmoid(x_z + u_z);  n = tanh(x_n + r * u_n);  next h = (1 - z) * n + z * h
    """

    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        (length, batch, _), size = inputs.shape, weight.shape[1]
        states = inputs.new_zeros(length + 1, batch, size)
        gates, candidates = torch.empty_like(inputs), torch.empty_like(states[1:])
        transposed = weight.T.contiguous()
        steps = zip(
            *inputs.split(2 * size, -1),
            gates,
            gates[..., : 2 * size],
            *gates.split(size, -1),
            candidates,
            states[:-1],
            states[1:],
            strict=True,
        )
        for x_rz, x_n, u, rz, r, z, u_n, n, h, next_h in steps:
            torch.addmm(bias, h, transposed, out=u)
            rz.add_(x_rz).sigmoid_()
            torch.addcmul(x_n, r, u_n, out=n).tanh_()
            torch.lerp(n, h, z, out=next_h)
        context.save_for_backward(weight, states, gates, candidates)
        return states[1:]

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        weight, states, gates, n = context.saved_tensors
        (r, z, u_n), h = gates.chunk(3, -1), states[:-1]
        by_x_n = (1 - n * n).mul_(1 - z)
        by_u_n = by_x_n * r
        # First the next state's derivatives by u. The loop multiplies them by that state's gradient.
        d_u = torch.stack([(1 - r).mul_(u_n).mul_(by_u_n), (h - n).mul_(z).mul_(1 - z), by_u_n], dim=2)
        d_h = gradient.clone(memory_format=torch.contiguous_format)
        for step in reversed(range(len(d_h))):
            d_u[step].mul_(d_h[step].unsqueeze(1))
            if step:
                d_h[step - 1].addcmul_(d_h[step], z[step]).addmm_(d_u[step].flatten(1), weight)
        rows = d_u.view(-1, len(weight))
        d_weight, d_bias = rows.T @ h.flatten(0, 1), rows.sum(0)
        torch.mul(by_x_n, d_h, out=d_u[:, :, 2])  # The gradient by x differs from that by u in this part alone.
        return d_u.flatten(2), d_weight, d_bias
