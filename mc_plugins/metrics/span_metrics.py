"""The model's metrics."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from allennlp.common.util import is_distributed
from allennlp.training.metrics import Metric
from torch import Tensor

from mc_plugins.data.rows import Row
from mc_plugins.metrics.outcome import METRICS, Outcome
from mc_reader.reading.ranking import Calibration, Ranking, Reading, rank

_BATCHES_BEFORE_SCORING = 256
T = TypeVar("T")


def gathered(items: list[T]) -> list[T]:
    """Every worker's items. All workers must call it."""
    if not is_distributed():
        return items
    parts: list[Any] = [None] * torch.distributed.get_world_size()
    torch.distributed.all_gather_object(parts, items)
    return [item for part in parts for item in part]


@dataclass
class _Question:
    row: Row
    ranking: Ranking
    seen: int = 0


@Metric.register("mc_span")
class SpanMetrics(Metric):
    """`em`, `f1`, `start_acc`, `end_acc` and `span_acc` from 0 to 1, for each question's best span in any window.

    Batches wait on their device until a figure is asked for. Workers exchange results only at a reset.
    """

    def __init__(self, calibration: Callable[[], Calibration] = Calibration) -> None:
        self._calibration = calibration
        self.last_outcomes: list[Outcome] = []
        """Those of all workers, as of the last `get_metric(reset=True)`."""
        self.reset()

    def __call__(self, start: Tensor, end: Tensor, rows: Sequence[Row]) -> None:
        self._waiting.append((start.detach(), end.detach(), rows))
        if len(self._waiting) >= _BATCHES_BEFORE_SCORING:
            self._score_waiting()

    def get_metric(self, reset: bool = False) -> dict[str, float]:
        self._score_waiting()
        if not reset:
            return {name: total / max(len(self._outcomes), 1) for name, total in self._running.items()}
        outcomes = self.last_outcomes = gathered(self._outcomes) + _joined(gathered(list(self._open.values())))
        self.reset()
        # fsum is exact, so the result does not depend on how the questions were shared among workers.
        return {name: math.fsum(getattr(each, name) for each in outcomes) / max(len(outcomes), 1) for name in METRICS}

    def reset(self) -> None:
        self._waiting: list[tuple[Tensor, Tensor, Sequence[Row]]] = []
        self._open: dict[str, _Question] = {}
        self._outcomes: list[Outcome] = []
        self._running = dict.fromkeys(METRICS, 0.0)

    def _score_waiting(self) -> None:
        waiting, self._waiting = self._waiting, []
        calibration = self._calibration()
        for start_scores, end_scores, rows in waiting:
            start, end = start_scores.cpu().numpy(), end_scores.cpu().numpy()
            questions = [self._question(row, calibration) for row in rows]
            pairs = zip(questions, rows, strict=True)
            rank([Reading(each.ranking, row.window, row.prior, row.source) for each, row in pairs], start, end)
            for question, crossed in zip(questions, (end.argmax(1) < start.argmax(1)).tolist(), strict=True):
                question.seen += 1
                if question.seen == question.row.windows:
                    self._close(question, crossed and question.seen == 1)

    def _question(self, row: Row, calibration: Calibration) -> _Question:
        question = _Question(row, Ranking(calibration))
        return question if row.windows == 1 else self._open.setdefault(row.example.id, question)

    def _close(self, question: _Question, crossed: bool) -> None:
        self._open.pop(question.row.example.id, None)
        outcome = Outcome.of(question.row, question.ranking, crossed)
        self._outcomes.append(outcome)
        for name in METRICS:
            self._running[name] += getattr(outcome, name)


def _joined(parts: list[_Question]) -> list[Outcome]:
    """For questions whose windows went to several workers."""
    questions: dict[str, _Question] = {}
    for part in parts:
        if (whole := questions.setdefault(part.row.example.id, part)) is not part:
            whole.ranking.add(part.ranking.spans, part.ranking.log_mass)
    return [Outcome.of(question.row, question.ranking) for question in questions.values()]
