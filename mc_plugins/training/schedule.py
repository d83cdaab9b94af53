"""The learning-rate schedule."""

from typing import Optional

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.training.learning_rate_schedulers import LearningRateScheduler
from overrides import overrides


@LearningRateScheduler.register("mc_trapezoid")
class TrapezoidSchedule(LearningRateScheduler):
    """Rises over the first `warmup` of all steps, and falls to zero over the last `decay` of them.

    Both are shares of the run, so a change of data, batch size or epochs needs no other edit.
    """

    def __init__(
        self,
        optimizer: torch.optim.Optimizer,
        num_epochs: int,
        num_steps_per_epoch: int,
        warmup: float = 0.03,
        decay: float = 0.8,
    ) -> None:
        super().__init__(optimizer)
        if not (0 <= warmup <= 1 and 0 <= decay <= 1):
            raise ConfigurationError("mc_trapezoid: warmup and decay are shares of the run, from 0 to 1")
        self.steps = num_epochs * num_steps_per_epoch
        self.rising, self.falling = max(warmup * self.steps, 1), max(decay * self.steps, 1)
        self.current = 0

    @overrides(check_signature=False)
    def get_values(self) -> list[float]:
        factor = min(self.current / self.rising, 1, (self.steps + 1 - self.current) / self.falling)
        return [value * factor for value in self.base_values]

    @overrides(check_signature=False)
    def step_batch(self, batch_num_total: Optional[int] = None) -> None:
        self.current = self.current + 1 if batch_num_total is None else batch_num_total
        for group, value in zip(self.optimizer.param_groups, self.get_values(), strict=True):
            group["lr"] = value
