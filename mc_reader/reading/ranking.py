"""Collects a question's best answers from all the windows that are read for it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mc_reader.reading.decoding import best_spans, log_mass, spans_by_score
from mc_reader.text.features import padded
from mc_reader.text.windows import Window

_TIE_BREAK = 2e-6


@dataclass(frozen=True)
class Calibration:
    """P(answer) is a softmax of score / temperature, over all spans of all windows and "no answer"."""

    temperature: float = 1.0
    null_score: float | None = None
    """The score of "no answer". None if the network was never taught to give it."""


class Candidate(NamedTuple):
    """Candidates sort best first. "No answer" has an empty text."""

    cost: float
    """The score, negated."""
    source: int = 0
    start: int = 0
    end: int = 0
    text: str = ""


class Ranking:
    """Holds `size` candidates with distinct texts, however many windows are read."""

    def __init__(self, size: int, calibration: Calibration) -> None:
        self.size = size
        self.calibration = calibration
        self.spans: list[Candidate] = []
        self.log_mass = -math.inf

    def add(self, spans: list[Candidate], mass: float) -> None:
        best_of_text = {span.text: span for span in sorted(self.spans + spans, reverse=True) if span.text}
        self.spans = sorted(best_of_text.values())[: self.size]
        self.log_mass = float(np.logaddexp(self.log_mass, mass))

    def answers(self) -> list[tuple[Candidate, float]]:
        """The best candidates with their probabilities. "No answer" is among them only where it is the best."""
        temperature, null_score = self.calibration.temperature, self.calibration.null_score
        candidates, total = self.spans, self.log_mass
        if not candidates:
            return [(Candidate(0.0), 1.0)]
        if null_score is not None:
            total = float(np.logaddexp(total, null_score / temperature))
            if -null_score < candidates[0].cost:
                candidates = [Candidate(-null_score), *candidates][: self.size]
        return [(candidate, min(math.exp(-candidate.cost / temperature - total), 1.0)) for candidate in candidates]


class Reading(NamedTuple):
    """One window that is read for one question."""

    ranking: Ranking
    window: Window
    prior: float = 0.0
    source: int = 0


def rank(readings: Sequence[Reading], start: NDArray, end: NDArray) -> None:
    """Adds the spans of a batch, given as (readings, length) scores, to their questions' rankings."""
    length = start.shape[1]
    # Repeated text gives equal scores. The earlier place wins, and not the rounding errors of one batch's shape.
    start, end = (scores - _TIE_BREAK * np.arange(length) for scores in (start, end))
    priors = np.array([[reading.prior] for reading in readings])
    temperatures = np.array([[reading.ranking.calibration.temperature] for reading in readings])
    start = np.where(padded([reading.window.may_start for reading in readings], length, bool), start + priors, -np.inf)
    end = np.where(padded([reading.window.may_end for reading in readings], length, bool), end, -np.inf)
    masses = log_mass(start / temperatures, end / temperatures).tolist()
    best = zip(*(column.tolist() for column in best_spans(start, end)), strict=True)
    for row, (reading, span) in enumerate(zip(readings, best, strict=True)):
        ranking = reading.ranking
        to_beat = -ranking.spans[-1].cost if len(ranking.spans) == ranking.size else -math.inf
        found: dict[str, Candidate] = {}
        if span[0] > -math.inf and span[0] >= to_beat:
            tokens = reading.window.tokens
            for score, first, last in [span] if ranking.size == 1 else spans_by_score(start[row], end[row]):
                begin, stop = int(tokens.starts[first]), int(tokens.ends[last])
                text = tokens.text[begin:stop]
                found.setdefault(text, Candidate(-score, reading.source, begin, stop, text))
                if len(found) == ranking.size or score < to_beat:
                    break
        ranking.add(list(found.values()), masses[row])
