"""The model's metrics."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from zlib import crc32

import torch
from allennlp.common.util import is_distributed
from allennlp.training.metrics import Metric
from overrides import overrides
from torch import Tensor

from mc_plugins.data.rows import Row
from mc_plugins.metrics.outcome import METRICS, Outcome
from mc_reader.reading.options import Options
from mc_reader.reading.ranking import Calibration, Ranking
from mc_reader.reading.window_spans import Reading, rank

_BATCHES_BEFORE_SCORING = 256
FILE_F1, FILE_QUESTIONS = "f1_of_", "questions_of_"


def gathered[T](items: list[T]) -> list[T]:
    """Every worker's items. All workers must call it."""
    if not is_distributed():
        return items
    parts: list[Any] = [None] * torch.distributed.get_world_size()
    torch.distributed.all_gather_object(parts, items)
    return [item for part in parts for item in part]


class _Closed(NamedTuple):
    outcome: Outcome
    file: str


@dataclass
class _Question:
    row: Row
    ranking: Ranking
    seen: int = 0

    def closed(self, crossed: bool = False) -> _Closed:
        return _Closed(Outcome.of(self.row, self.ranking, crossed), self.row.file)


@Metric.register("mc_span")
class SpanMetrics(Metric):
    """`em`, `f1`, `start_acc`, `end_acc` and `span_acc` from 0 to 1, for each question's best span in any window.

    With several files, each also has its `f1_of_NAME` and `questions_of_NAME`.

    Batches wait on their device until a figure is asked for. Workers exchange results only at a reset.
    """

    def __init__(self, calibration: Callable[[], Calibration] = Calibration) -> None:
        self._calibration = calibration
        self.options = Options()
        self.training_step = 1
        """In training, only one question in so many is scored, as that takes the time of a fifth of its step."""
        self.last_outcomes: list[Outcome] = []
        """Those of all workers, as of the last `get_metric(reset=True)`."""
        self.reset()

    @overrides(check_signature=False)
    def __call__(self, start: Tensor, end: Tensor, rows: Sequence[Row], training: bool = False) -> None:
        self._counts.update(row.file for row in rows if row.file and row.home)
        step = self.training_step if training else 1
        chosen = [
            index for index, row in enumerate(rows) if row.labelled and crc32(row.example.id.encode()) % step == 0
        ]
        self._waiting.append((start.detach(), end.detach(), rows, chosen))
        if len(self._waiting) >= _BATCHES_BEFORE_SCORING:
            self._score_waiting()

    @overrides(check_signature=False)
    def get_metric(self, reset: bool = False) -> dict[str, float]:
        self._score_waiting()
        if not reset:
            return {name: total / max(len(self._closed), 1) for name, total in self._running.items()}
        closed = gathered(self._closed) + _joined(gathered(list(self._open.values())))
        outcomes = self.last_outcomes = [each.outcome for each in closed]
        counts = sum(gathered([self._counts]), Counter[str]())
        self.reset()
        # fsum is exact, so the result does not depend on how the questions were shared among workers.
        means = {name: math.fsum(getattr(each, name) for each in outcomes) / max(len(outcomes), 1) for name in METRICS}
        for file in sorted({each.file for each in closed} - {""}):
            scores = [each.outcome.f1 for each in closed if each.file == file]
            means[FILE_F1 + file] = math.fsum(scores) / len(scores)
        return means | {FILE_QUESTIONS + file: count for file, count in sorted(counts.items())}

    @overrides(check_signature=False)
    def reset(self) -> None:
        self._waiting: list[tuple[Tensor, Tensor, Sequence[Row], list[int]]] = []
        self._counts: Counter[str] = Counter()
        self._open: dict[str, _Question] = {}
        self._closed: list[_Closed] = []
        self._running = dict.fromkeys(METRICS, 0.0)

    def _score_waiting(self) -> None:
        waiting, self._waiting = self._waiting, []
        calibration = self._calibration()
        for start_scores, end_scores, all_rows, chosen in waiting:
            if not (rows := [all_rows[index] for index in chosen]):
                continue
            start, end = start_scores.cpu().numpy()[chosen], end_scores.cpu().numpy()[chosen]
            questions = [self._question(row, calibration) for row in rows]
            pairs = zip(questions, rows, strict=True)
            rank([Reading(each.ranking, row.window, row.prior, row.source) for each, row in pairs], start, end)
            for question, crossed in zip(questions, (end.argmax(1) < start.argmax(1)).tolist(), strict=True):
                question.seen += 1
                if question.seen == question.row.windows:
                    self._close(question, crossed and question.seen == 1)

    def _question(self, row: Row, calibration: Calibration) -> _Question:
        question = _Question(row, Ranking(calibration, self.options))
        return question if row.windows == 1 else self._open.setdefault(row.example.id, question)

    def _close(self, question: _Question, crossed: bool) -> None:
        self._open.pop(question.row.example.id, None)
        self._closed.append(closed := question.closed(crossed))
        for name in METRICS:
            self._running[name] += getattr(closed.outcome, name)


def _joined(parts: list[_Question]) -> list[_Closed]:
    """For questions whose windows went to several workers."""
    questions: dict[str, _Question] = {}
    for part in parts:
        if (whole := questions.setdefault(part.row.example.id, part)) is not part:
            whole.ranking.add(part.ranking.spans, part.ranking.log_mass)
    return [question.closed() for question in questions.values()]
