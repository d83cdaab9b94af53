"""An epoch's losses and times."""

import math
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import torch
from torch import Tensor

from mc_plugins.errors import TrainingError
from mc_plugins.metrics.span_metrics import gathered


@dataclass
class EpochLog:
    """Losses stay on their device until `settle`, so that a GPU is not waited for at each step."""

    loss: float = 0.0
    steps: int = 0
    questions: int = 0
    seconds: float = 0.0
    loading_seconds: float = 0.0

    def __post_init__(self) -> None:
        self._pending: list[tuple[Tensor, list[str]]] = []
        self._last_loss = 0.0

    def timing[T](self, steps: Iterator[T]) -> Iterator[T]:
        began = time.perf_counter()
        for step in steps:
            self.loading_seconds += time.perf_counter() - began
            yield step
            now = time.perf_counter()
            self.seconds, began = self.seconds + now - began, now

    def add(self, batches: list[Any], losses: list[Tensor], gradient_norm: Tensor) -> None:
        ids = list(dict.fromkeys(row.example.id for batch in batches for row in batch["metadata"]))
        self._pending.append((torch.stack([torch.stack(losses).detach().mean(), gradient_norm]), ids))

    def settle(self) -> None:
        pending, self._pending = self._pending, []
        values = torch.stack([values for values, _ in pending]).tolist() if pending else []
        for (loss, norm), (_, ids) in zip(values, pending, strict=True):
            if not math.isfinite(loss + norm):
                if not math.isfinite(norm):  # Gradients are shared, so the cause may be in any worker's batch.
                    ids = gathered(ids)
                raise TrainingError(
                    f"the loss is {loss} and the gradient's norm {norm} on the batch with the ids {', '.join(ids)}. "
                    "The last checkpoint is from before it. A lower learning rate may help."
                )
            self.loss += loss
            self.steps += 1
            self.questions += len(ids)
            self._last_loss = loss

    def losses(self) -> dict[str, float]:
        return {"loss": self.loss / max(self.steps, 1), "batch_loss": self._last_loss}

    def state_dict(self) -> dict[str, float]:
        return asdict(self)

    def summary(self) -> dict[str, float]:
        """Over all workers."""
        self.settle()
        logs = gathered([self])
        return {
            "loss": sum(log.loss for log in logs) / max(sum(log.steps for log in logs), 1),
            "questions": sum(log.questions for log in logs),
            "seconds": self.seconds,
            "loading_seconds": self.loading_seconds,
        }
