"""Optimizers with few kernel launches a step, which matters for networks this small."""

from collections import defaultdict
from typing import Any

import torch
from allennlp.training.optimizers import Optimizer
from overrides import overrides
from torch import Tensor

_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_NEWTON_SCHULZ_STEPS = 5
_SMALLEST_MATRIX = 16


@Optimizer.register("mc_adamw")
class FusedAdamW(Optimizer, torch.optim.AdamW):
    """torch's fused AdamW. Biases and the norms' weights do not decay."""

    def __init__(
        self,
        model_parameters: list[tuple[str, Any]],
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.98),
        weight_decay: float = 0.0,
    ) -> None:
        parameters = [parameter for _, parameter in model_parameters]
        groups = [
            {"params": [each for each in parameters if each.dim() > 1], "weight_decay": weight_decay},
            {"params": [each for each in parameters if each.dim() <= 1], "weight_decay": 0.0},
        ]
        super().__init__([group for group in groups if group["params"]], lr=lr, betas=betas, fused=True)


@Optimizer.register("mc_muon")
class Muon(FusedAdamW):
    """Muon (Jordan et al., 2024) for the weight matrices, and AdamW for the rest.

    A matrix moves by `matrix_lr` along its Nesterov momentum, with the singular values brought near 1. That is done in
    the trainer's `precision`. torch's own Muon always uses bf16, and on most CPUs takes longer than the rest of a step.
    """

    def __init__(
        self,
        model_parameters: list[tuple[str, Any]],
        lr: float = 3e-3,
        matrix_lr: float = 0.01,
        momentum: float = 0.85,
        betas: tuple[float, float] = (0.9, 0.98),
        weight_decay: float = 0.0,
    ) -> None:
        matrices = {
            name: each
            for name, each in model_parameters
            if each.dim() == 2 and min(each.shape) >= _SMALLEST_MATRIX and "embed" not in name
        }
        super().__init__([pair for pair in model_parameters if pair[0] not in matrices], lr, betas, weight_decay)
        options = {"lr": matrix_lr, "muon_momentum": momentum, "weight_decay": weight_decay}
        self.add_param_group({"params": list(matrices.values()), **options})

    @torch.no_grad()
    @overrides(check_signature=False)
    def step(self, closure: None = None) -> None:
        group = self.param_groups.pop()
        try:
            super().step(closure)
        finally:
            self.param_groups.append(group)
        by_shape = defaultdict(list)
        for matrix in group["params"]:
            if matrix.grad is not None:
                by_shape[matrix.shape].append(matrix)
        for matrices in by_shape.values():
            self._step_matrices(matrices, group["lr"], group["muon_momentum"], group["weight_decay"])

    def _step_matrices(self, matrices: list[Any], lr: float, momentum: float, weight_decay: float) -> None:
        gradients = torch.stack([matrix.grad for matrix in matrices])
        state = self.state[matrices[0]]
        if not state:  # AdamW's loading of a checkpoint expects a step count.
            state.update(step=torch.tensor(0.0), average=torch.zeros_like(gradients))
        average = state["average"].lerp_(gradients, 1 - momentum)
        updates = orthogonalized(gradients.lerp_(average, momentum)).to(gradients.dtype)
        torch._foreach_mul_(matrices, 1 - lr * weight_decay)
        torch._foreach_add_(matrices, updates.unbind(), alpha=-lr * max(1, updates.shape[1] / updates.shape[2]) ** 0.5)


def orthogonalized(matrices: Tensor) -> Tensor:
    """(count, rows, columns) -> the same singular vectors, with singular values from about 0.7 to 1.2."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalized(matrices.mT).mT
    linear, cubic, quintic = _NEWTON_SCHULZ
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(_NEWTON_SCHULZ_STEPS):
        gram = matrices @ matrices.mT
        matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=cubic, alpha=quintic), matrices, beta=linear)
    return matrices
