"""Collects a question's best answers from all the windows that are read for it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mc_reader.reading.decoding import best_spans, log_mass, without
from mc_reader.reading.options import Options
from mc_reader.text.features import padded
from mc_reader.text.windows import Window

_TIE_BREAK = 2e-6
_NEGLIGIBLE = math.log(20)
"""A span that is this much less likely than the best one adds nothing to an equal answer."""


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
    """The spans that can matter to a question's answers, best first, and the mass of all its spans."""

    def __init__(self, calibration: Calibration, options: Options | None = None) -> None:
        self.calibration, self.options = calibration, options or Options()
        self.spans: list[Candidate] = []
        self.log_mass = -math.inf

    def add(self, spans: list[Candidate], mass: float) -> None:
        self.spans = sorted(self.spans + spans)
        self.log_mass = float(np.logaddexp(self.log_mass, mass))

    def matters(self, score: float, best: float) -> bool:
        """Whether a span with this score adds to an equal one, where some other span scores `best`."""
        best = max(best, -self.spans[0].cost) if self.spans else best
        return score > best - _NEGLIGIBLE * self.calibration.temperature

    def answers(self) -> list[tuple[Candidate, float]]:
        """The best answers with their probabilities. "No answer" is among them only where it comes first."""
        if not self.spans:
            return [(Candidate(0.0), 1.0)]
        temperature, options = self.calibration.temperature, self.options
        null_score = -math.inf if self.calibration.null_score is None else self.calibration.null_score
        total = float(np.logaddexp(self.log_mass, null_score / temperature))
        answers = [
            (places[0], min(sum(math.exp(-place.cost / temperature - total) for place in places), 1.0))
            for places in self._places()
        ]
        answers.sort(key=lambda answer: -answer[1])
        declines = null_score > -self.spans[0].cost if options.min_score is None else answers[0][1] < options.min_score
        if declines and not options.always_answer:
            answers.insert(0, (Candidate(-null_score), math.exp(null_score / temperature - total)))
        return answers[: options.top_k]

    def _places(self) -> list[list[Candidate]]:
        """For each answer, the spans that give it. Of spans that overlap, the best stands for all."""
        places: dict[str, list[Candidate]] = {}
        taken: defaultdict[int, list[Candidate]] = defaultdict(list)
        for span in self.spans:
            key, adds = " ".join(span.text.casefold().split()), self.matters(-span.cost, -math.inf)
            if not adds and len(places) >= self.options.top_k:
                break
            if not any(span.start < other.end and other.start < span.end for other in taken[span.source]):
                taken[span.source].append(span)
                if adds or key not in places:
                    places.setdefault(key, []).append(span)
        return list(places.values())


class Reading(NamedTuple):
    """One window that is read for one question."""

    ranking: Ranking
    window: Window
    prior: float = 0.0
    source: int = 0


def rank(readings: Sequence[Reading], start: NDArray, end: NDArray) -> None:
    """Adds the spans of a batch, given as (readings, length) scores, to their questions' rankings.

    The rankings have one calibration and one set of options.
    """
    length, shared = start.shape[1], readings[0].ranking
    # Repeated text gives equal scores. The earlier place wins, and not the rounding errors of one batch's shape.
    start, end = (scores - _TIE_BREAK * np.arange(length) for scores in (start, end))
    priors = np.array([[reading.prior] for reading in readings])
    start = np.where(padded([reading.window.may_start for reading in readings], length, bool), start + priors, -np.inf)
    end = np.where(padded([reading.window.may_end for reading in readings], length, bool), end, -np.inf)
    parts = padded([reading.window.parts for reading in readings], length)
    masses = log_mass(start / shared.calibration.temperature, end / shared.calibration.temperature, parts)
    for reading, spans, mass in zip(readings, _spans(readings, start, end, parts), masses.tolist(), strict=True):
        reading.ranking.add(spans, mass)


def _spans(readings: Sequence[Reading], start: NDArray, end: NDArray, parts: NDArray) -> list[list[Candidate]]:
    """Each window's best span, then the best that does not overlap it, and so on while they matter."""
    options = readings[0].ranking.options
    found: list[list[Candidate]] = [[] for _ in readings]
    texts: list[set[str]] = [set() for _ in readings]
    rows = list(range(len(readings)))
    while rows:
        scores, firsts, lasts = best_spans(start, end, parts, options.max_tokens)
        going = []
        for place, (row, score) in enumerate(zip(rows, scores.tolist(), strict=True)):
            ranking, window, _, source = readings[row]
            if score > -math.inf and (len(texts[row]) < options.top_k or ranking.matters(score, -found[row][0].cost)):
                begin, stop = window.characters(firsts[place], lasts[place])
                if text := window.tokens.text[begin:stop]:
                    found[row].append(Candidate(-score, source, begin, stop, text))
                    texts[row].add(text.casefold())
                going.append(place)
        rows = [rows[place] for place in going]
        start, end, parts = without(*(each[going] for each in (start, end, parts, firsts, lasts)))
    return found
