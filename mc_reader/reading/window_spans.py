"""Turns a batch of windows' scores into spans of text, and gives them to their questions' rankings."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mc_reader.reading.decoding import best_spans, log_mass, without
from mc_reader.reading.partial_credit import credit
from mc_reader.reading.ranking import Candidate, Ranking, Scored, is_punctuation
from mc_reader.text.features import padded
from mc_reader.text.windows import Window

_TIE_BREAK = 2e-6


class Reading(NamedTuple):
    """One window that is read for one question."""

    ranking: Ranking
    window: Window
    prior: float | NDArray = 0.0
    """One for the window, or one for each token at which a span may start."""
    source: int = 0
    end_prior: float | NDArray = 0.0


def rank(readings: Sequence[Reading], start: NDArray, end: NDArray) -> None:
    """Adds the spans of a batch, given as (readings, length) scores, to their questions' rankings.

    The rankings have one calibration and one set of options.
    """
    length, shared = start.shape[1], readings[0].ranking
    # Repeated text gives equal scores. The earlier place wins, and not the rounding errors of one batch's shape.
    start, end = (scores - _TIE_BREAK * np.arange(length) for scores in (start, end))
    for row, reading in enumerate(readings):
        start[row, : len(reading.window.tokens)] += reading.prior
        end[row, : len(reading.window.tokens)] += reading.end_prior
    start = np.where(padded([reading.window.may_start for reading in readings], length, bool), start, -np.inf)
    end = np.where(padded([reading.window.may_end for reading in readings], length, bool), end, -np.inf)
    parts = padded([reading.window.parts for reading in readings], length)
    masses = log_mass(start / shared.calibration.temperature, end / shared.calibration.temperature, parts)
    for row, (reading, spans) in enumerate(zip(readings, _spans(readings, start, end, parts), strict=True)):
        reading.ranking.add(spans, float(masses[row]))
        if reading.ranking.scored is not None:
            own = (each[row, : len(reading.window.tokens)] for each in (start, end, parts))
            reading.ranking.scored.append(Scored(reading.source, reading.window, *own))


def _spans(readings: Sequence[Reading], start: NDArray, end: NDArray, parts: NDArray) -> list[list[Candidate]]:
    """Each window's best span, then the best that does not overlap it, and so on while they matter."""
    options, temperature = readings[0].ranking.options, readings[0].ranking.calibration.temperature
    found: list[list[Candidate]] = [[] for _ in readings]
    texts: list[set[str]] = [set() for _ in readings]
    rows = list(range(len(readings)))
    while True:
        scores, firsts, lasts = best_spans(start, end, parts, options.max_tokens)
        going = [
            place
            for place, (row, score) in enumerate(zip(rows, scores.tolist(), strict=True))
            if score > -math.inf
            and (len(texts[row]) < options.top_k or readings[row].ranking.matters(score, -found[row][0].cost))
        ]
        if not going:
            return found
        rows = [rows[place] for place in going]
        start, end, parts, firsts, lasts = (each[going] for each in (start, end, parts, firsts, lasts))
        credits = credit(start, end, parts, firsts, lasts, temperature).tolist()
        for row, score, first, last, factor in zip(rows, scores[going].tolist(), firsts, lasts, credits, strict=True):
            window, source = readings[row].window, readings[row].source
            begin, stop = window.characters(first, last)
            if text := window.tokens.text[begin:stop]:
                found[row].append(Candidate(-score, source, begin, stop, text, factor))
                if not (texts[row] and is_punctuation(text)):
                    texts[row].add(text.casefold())
        start, end, parts = without(start, end, parts, firsts, lasts)
