"""Fits, on questions that were not trained on, how readily a model says "no answer" and how sure its scores are."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit

from mc_plugins.data.rows import Row
from mc_plugins.metrics.outcome import Outcome
from mc_plugins.training.trainer import Scores
from mc_reader.datasets.squad_scores import score_example
from mc_reader.reading.ranking import Calibration, Ranking
from mc_reader.reading.window_spans import Reading, rank

MIN_QUESTIONS = 30
"""With fewer, a fit would be worse than the calibration that the model already has."""
_F1_FOR_ABSTAINING = 0.001
_PULL_OF_ONE_QUESTION = 3.0
_QUESTIONS_FOR_THE_TEMPERATURE = 1200
_TEMPERATURES = (0.4, 6.0)


def calibrate(
    batches: Sequence[Scores], current: Calibration, no_answer_cost: float | None = None
) -> Calibration | None:
    """None if there are too few questions. `no_answer_cost` is that of `ReaderRun`."""
    questions = [(row, ranking) for row, ranking in ranked(batches, Calibration()) if ranking.spans]
    if sum(not row.example.skipped for row, _ in questions) < MIN_QUESTIONS:
        return None
    fitted = replace(current, null_score=None if current.null_score is None else _null_score(questions, no_answer_cost))
    step = math.ceil(len(questions) / _QUESTIONS_FOR_THE_TEMPERATURE)
    sample = _only({row.example.id for row, _ in questions[::step]}, batches)
    best = minimize_scalar(
        lambda log: _log_loss(sample, replace(fitted, temperature=float(np.exp(log)))),
        bounds=np.log(_TEMPERATURES),
        options={"xatol": 0.03},
    )
    return replace(fitted, temperature=round(float(np.exp(best.x)), 2))


def ranked(batches: Sequence[Scores], calibration: Calibration) -> list[tuple[Row, Ranking]]:
    """Each question once, in the order of their ids."""
    questions: dict[str, tuple[Row, Ranking]] = {}
    for rows, start, end in batches:
        rankings = [questions.setdefault(row.example.id, (row, Ranking(calibration)))[1] for row in rows]
        rank([Reading(each, row.window, row.prior) for each, row in zip(rankings, rows, strict=True)], start, end)
    return [questions[name] for name in sorted(questions)]


def _only(ids: set[str], batches: Sequence[Scores]) -> list[Scores]:
    kept = (([at for at, row in enumerate(batch[0]) if row.example.id in ids], *batch) for batch in batches)
    return [([rows[at] for at in some], start[some], end[some]) for some, rows, start, end in kept if some]


def _null_score(questions: list[tuple[Row, Ranking]], cost: float | None) -> float:
    """The highest that takes at most `cost` from the F1 of the questions with an answer.

    By default it is the best for F1 or, if every question has an answer, the cost is a tenth of a point.

    Each question's score is blurred, more so if there are few, so that the threshold keeps its distance from them.
    """
    if cost is not None:
        questions = [(row, ranking) for row, ranking in questions if not row.example.unanswerable] or questions
    scores = np.array([-ranking.spans[0].cost for _, ranking in questions])
    gains = np.array(
        [score_example("", row.example, row.version_2)[1] - Outcome.of(row, ranking).f1 for row, ranking in questions]
    )
    blur = max(scores.std(), 1.0) / np.sqrt(len(scores))
    thresholds = np.linspace(min(scores.min() - 8 * blur, 0), scores.max(), 1000)
    totals = np.array([(gains * expit((threshold - scores) / blur)).sum() for threshold in thresholds])
    if any(row.example.unanswerable for row, _ in questions):
        # Training puts "no answer" at 0. A handful of questions must not pull it far from there.
        return float(thresholds[np.argmax(totals - (thresholds / _PULL_OF_ONE_QUESTION) ** 2)])
    return float(thresholds[totals >= totals.max() - (cost or _F1_FOR_ABSTAINING) * len(scores)][-1])


def _log_loss(batches: Sequence[Scores], calibration: Calibration) -> float:
    """Of the best answer's score as the probability that it is right, where its F1 says how far it is.

    The targets are Platt's (1999): a few questions that are all answered right do not make the model certain.
    """
    outcomes = [Outcome.of(row, ranking) for row, ranking in ranked(batches, calibration) if not row.example.skipped]
    right = np.array([each.f1 for each in outcomes])
    targets = right * (1 - 1 / (right.sum() + 2)) + (1 - right) / ((1 - right).sum() + 2)
    chances = np.clip([each.score for each in outcomes], 1e-4, 1 - 1e-4)
    return float(-(targets * np.log(chances) + (1 - targets) * np.log1p(-chances)).mean())
