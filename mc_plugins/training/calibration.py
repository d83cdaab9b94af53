"""Fits, on the holdout, how readily the model says "no answer" and how its scores become probabilities."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mc_plugins.data.rows import Row
from mc_plugins.metrics.outcome import Outcome
from mc_reader.datasets.squad_scores import score_example
from mc_reader.reading.ranking import Calibration, Ranking, Reading, rank

Scored = tuple[Sequence[Row], NDArray, NDArray]
MIN_QUESTIONS = 200
"""With fewer, a fit would be worse than the calibration that the model already has."""
_F1_FOR_ABSTAINING = 0.001
_TEMPERATURES = (0.4, 3.0)


def calibrate(batches: Sequence[Scored], current: Calibration) -> Calibration:
    questions = _ranked(batches, Calibration())
    if len(questions) < MIN_QUESTIONS:
        return current
    fitted = Calibration(null_score=None if current.null_score is None else _null_score(questions))
    # The log loss has one minimum, so parabolas through three points find it in a few passes.
    losses = {value: _log_loss(batches, replace(fitted, temperature=value)) for value in (0.8, 1.0, 1.3)}
    for _ in range(2):
        best = sorted(losses, key=losses.__getitem__)[:3]
        curvature, slope, _ = np.polyfit(np.log(best), [losses[value] for value in best], 2)
        guess = round(float(np.exp(np.clip(-slope / (2 * abs(curvature) + 1e-12), *np.log(_TEMPERATURES)))), 2)
        if guess not in losses:
            losses[guess] = _log_loss(batches, replace(fitted, temperature=guess))
    return replace(fitted, temperature=min(losses, key=losses.__getitem__))


def _ranked(batches: Sequence[Scored], calibration: Calibration) -> list[tuple[Row, Ranking]]:
    questions: dict[str, tuple[Row, Ranking]] = {}
    for rows, start, end in batches:
        rankings = [questions.setdefault(row.example.id, (row, Ranking(calibration)))[1] for row in rows]
        rank([Reading(each, row.window, row.prior) for each, row in zip(rankings, rows, strict=True)], start, end)
    return [(row, ranking) for _, (row, ranking) in sorted(questions.items()) if ranking.spans]


def _null_score(questions: list[tuple[Row, Ranking]]) -> float:
    """The highest that costs at most a tenth of an F1 point against the best."""
    questions = sorted(questions, key=lambda question: -question[1].spans[0].cost)
    gains = [
        score_example("", row.example, row.version_2)[1] - Outcome.of(row, ranking).f1 for row, ranking in questions
    ]
    totals = np.append(0, np.cumsum(gains)) / len(questions)
    first_answered = min(np.flatnonzero(totals >= totals.max() - _F1_FOR_ABSTAINING)[-1], len(questions) - 1)
    return -questions[first_answered][1].spans[0].cost - 1e-3


def _log_loss(batches: Sequence[Scored], calibration: Calibration) -> float:
    """Of the best answer's score as the probability that it is an exact match."""
    outcomes = [Outcome.of(*question) for question in _ranked(batches, calibration)]
    chances = np.array([each.score if each.em else 1 - each.score for each in outcomes])
    return float(-np.log(chances.clip(1e-3)).mean())
