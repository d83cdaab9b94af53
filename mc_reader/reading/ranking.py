"""Collects a question's best answers from all the windows that are read for it."""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate
from operator import mul
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mc_reader.reading.confidence import Evidence, probabilities
from mc_reader.reading.options import Options
from mc_reader.text.windows import Window

_LEAST_DOUBT = 0.3
"""On retrieved text, "no answer" needs this probability, and more than the best answer's."""
_ODDS_WITHOUT_NULL = 9.0
"""Stands in for a network that cannot say "no answer": what the shipped one typically gives to retrieved text."""
_NEGLIGIBLE = math.log(20)
"""A span that is this much less likely than the best one adds nothing to an equal answer."""


@dataclass(frozen=True)
class Calibration:
    """P(answer) is a softmax of score / temperature, over all spans of all windows and "no answer"."""

    temperature: float = 1.0
    null_score: float | None = None
    """The score of "no answer". None if the network was never taught to give it."""
    kind: ClassVar[str] = "small"
    """Which weights of `confidence` suit the network."""


class Candidate(NamedTuple):
    """Candidates sort best first. "No answer" has an empty text."""

    cost: float
    """The score, negated."""
    source: int = 0
    start: int = 0
    end: int = 0
    text: str = ""
    credit: float = 1.0
    """Its probability grows by this factor from the spans that overlap it."""


class Scored(NamedTuple):
    """The arrays of `decoding` for one window, priors included."""

    source: int
    window: Window
    start: NDArray
    end: NDArray
    parts: NDArray


class Ranking:
    """The spans that can matter to a question's answers, best first, and the mass of all its spans."""

    def __init__(
        self, calibration: Calibration, options: Options | None = None, odds: float | None = None, keep: bool = False
    ) -> None:
        """`odds` are those of `Ask`. With `keep`, `scored` gets each window's scores."""
        self.calibration, self.options, self.odds = calibration, options or Options(), odds
        self.spans: list[Candidate] = []
        self.log_mass = -math.inf
        self.scored: list[Scored] | None = [] if keep else None

    def add(self, spans: list[Candidate], mass: float) -> None:
        self.spans = sorted(self.spans + spans)
        self.log_mass = float(np.logaddexp(self.log_mass, mass))

    def matters(self, score: float, best: float) -> bool:
        """Whether a span with this score adds to an equal one, where some other span scores `best`."""
        best = max(best, -self.spans[0].cost) if self.spans else best
        return score > best - _NEGLIGIBLE * self.calibration.temperature

    def answers(self) -> list[tuple[Candidate, float]]:
        """The best answers with their probabilities.

        "No answer" is among them only where it comes first, and has the source of the best span.
        """
        if not self.spans:
            return [(Candidate(0.0), 1.0)]
        (spans, shares), options = self._shares(), self.options
        none, scores, declines = self._judged(shares)
        answers = list(zip(spans, scores, strict=True))
        if not options.always_answer and (declines if options.min_score is None else scores[0] < options.min_score):
            answers.insert(0, (Candidate(0.0, spans[0].source), none))
        return answers[: options.top_k]

    def declines(self) -> bool:
        """By the reader's own threshold, whatever the options."""
        return not self.spans or self._judged(self._shares()[1])[2]

    def _judged(self, shares: list[float]) -> tuple[float, list[float], bool]:
        """The probabilities of "no answer" and of each answer, and whether to decline."""
        if self.odds is not None:
            none, scores = probabilities(self.calibration.kind, self._evidence(shares[0]), shares)
            return none, scores, none > max(_LEAST_DOUBT, scores[0])
        if (null_score := self.calibration.null_score) is None:
            return 0.0, shares, False
        none = math.exp(-np.logaddexp(0, self._reading_odds()))
        return none, [(1 - none) * share for share in shares], null_score > -self.spans[0].cost

    def evidence(self) -> Evidence:
        return self._evidence(self._shares()[1][0])

    def _evidence(self, best_share: float) -> Evidence:
        return Evidence.of(self.odds or 0.0, self._reading_odds(), best_share)

    def _reading_odds(self) -> float:
        """The log odds of an answer against none."""
        null_score = self.calibration.null_score
        return _ODDS_WITHOUT_NULL if null_score is None else self.log_mass - null_score / self.calibration.temperature

    def _shares(self) -> tuple[list[Candidate], list[float]]:
        """The distinct answers, with their probabilities if there is any answer."""
        answers = []
        for places in self._places():
            exact = [math.exp(-place.cost / self.calibration.temperature - self.log_mass) for place in places]
            answers.append((sum(exact), sum(map(mul, exact, (place.credit for place in places))), places[0]))
        answers.sort(key=lambda answer: -answer[0])
        shares = accumulate((share for _, share, _ in answers), min, initial=1.0)
        return [span for _, _, span in answers], list(shares)[1:]

    def _places(self) -> list[list[Candidate]]:
        """For each answer, the spans that give it. Of spans that overlap, the best stands for all."""
        places: dict[str, list[Candidate]] = {}
        taken: defaultdict[int, list[Candidate]] = defaultdict(list)
        for span in self.spans:
            key, adds = " ".join(span.text.casefold().split()), self.matters(-span.cost, -math.inf)
            if not adds and len(places) >= self.options.top_k:
                break
            if places and is_punctuation(key):
                continue
            if not any(span.start < other.end and other.start < span.end for other in taken[span.source]):
                taken[span.source].append(span)
                # Every bracket is the same text, but they are not one answer.
                if key not in places or (adds and any(map(str.isalnum, key))):
                    places.setdefault(key, []).append(span)
        return list(places.values())


def is_punctuation(text: str) -> bool:
    """Such as the full stop that is left over beside an answer. It is no further answer."""
    return not text.strip(".,;:!? \n")
