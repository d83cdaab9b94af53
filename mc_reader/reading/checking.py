"""A slow, accurate network reads only the sentences in which a quick one finds the answer likely. Both have a say."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mc_reader.reading.asks import Ask, Found
from mc_reader.reading.decoding import boundary_masses
from mc_reader.reading.network import Network
from mc_reader.reading.network_reading import found_in, rank_with, read_with
from mc_reader.reading.options import Options
from mc_reader.reading.ranking import Ranking
from mc_reader.text.passage import Passage
from mc_reader.text.sentences import sentence_around
from mc_reader.text.steps import Steps

CHECKER = "deepset/tinyroberta-squad2"
_CANDIDATES = 6
_SENTENCES = 4
_ENOUGH = 0.98
"""The share of the candidates' probability that the chosen sentences hold."""
_SAY = 0.75
"""From the quick network's log probability of a start or an end to the scale of the checker's scores."""
_LEAST_LOG_RATIO = -8.0
"""Against its favourite. So the checker can overrule it anywhere."""
_SURE = 0.9
"""The checker hardly ever gives a better span than one with this score, though it may rightly decline."""


def read_checked(quick: Network, checker: Network, asks: Sequence[Ask], options: Options) -> list[list[Found]]:
    rankings = first_opinions(quick, asks, options)
    found = [found_in(ranking, ask)[:1] for ask, ranking in zip(asks, rankings, strict=True)]
    wants_one_span = options.always_answer and options.top_k == 1
    checked = {
        index: narrowed(asks[index], rankings[index], options.top_k)
        for index, (best,) in enumerate(found)
        if best.text and not (wants_one_span and best.score >= _SURE)
    }
    second_opinions = read_with(checker, [ask for ask, _ in checked.values()], options)
    for (index, (_, sources)), answers in zip(checked.items(), second_opinions, strict=True):
        found[index] = [replace(each, source=sources[each.source]) for each in answers]
    return found


def first_opinions(quick: Network, asks: Sequence[Ask], options: Options) -> list[Ranking]:
    candidates = replace(options, top_k=max(options.top_k, _CANDIDATES), always_answer=True, min_score=None)
    return rank_with(quick, asks, candidates, keep_scores=True)


def narrowed(ask: Ask, ranking: Ranking, top_k: int) -> tuple[Ask, list[int]]:
    """What the checker reads, and for each of its passages the index of the one that it is taken from.

    The ask's own priors have gone into the ranking, and reach the checker through it.
    """
    chosen, (starts, ends) = _likely_sentences(ask, ranking, top_k), _boundary_priors(ranking)
    return replace(
        ask,
        passages=[_excerpt(ask.passages[source], sentences) for source, sentences in chosen.items()],
        priors=[Steps.of(ask.passages[source], starts[source]) for source in chosen],
        end_priors=[Steps.of(ask.passages[source], ends[source]) for source in chosen],
    ), list(chosen)


def _boundary_priors(ranking: Ranking) -> list[dict[int, dict[int, float]]]:
    """For starts and for ends, by passage and by the place in it from which each holds."""
    temperature, least = ranking.calibration.temperature, _SAY * _LEAST_LOG_RATIO
    scored = ranking.scored or []
    masses = [boundary_masses(each.start / temperature, each.end / temperature, each.parts) for each in scored]
    sides = []
    for side in zip(*masses, strict=True):
        best = max(each.max() for each in side)
        priors = {each.source: {0: least} for each in scored}
        for each, mass in zip(scored, side, strict=True):
            tokens, own = each.window.tokens, priors[each.source]
            likely = np.flatnonzero(mass - best > _LEAST_LOG_RATIO)
            columns = (column[likely].tolist() for column in (tokens.starts, tokens.ends, mass - best))
            for start, end, ratio in zip(*columns, strict=True):
                own[start] = max(_SAY * ratio, own.get(start, least))  # Windows overlap.
                own.setdefault(end, least)
        sides.append(priors)
    return sides


def _excerpt(passage: Passage, sentences: list[tuple[int, int]]) -> Passage:
    """The headings, and each sentence with the space after it."""
    return passage.excerpt([(0, passage.body), *((start, end + 1) for start, end in sentences)])


def _likely_sentences(ask: Ask, ranking: Ranking, top_k: int) -> dict[int, list[tuple[int, int]]]:
    """For each passage that has some, where they start and end."""
    weights: defaultdict[tuple[int, tuple[int, int]], float] = defaultdict(float)
    for span in ranking.spans[: ranking.options.top_k]:
        sentence = sentence_around(ask.passages[span.source].text, span.start, span.end)
        weights[span.source, sentence] += math.exp(
            (ranking.spans[0].cost - span.cost) / ranking.calibration.temperature
        )
    chosen: dict[int, list[tuple[int, int]]] = {}
    missing = _ENOUGH * sum(weights.values())
    for count, (source, sentence) in enumerate(sorted(weights, key=weights.__getitem__, reverse=True)):
        if count < top_k or (missing > 0 and count < _SENTENCES):
            chosen.setdefault(source, []).append(sentence)
            missing -= weights[source, sentence]
    return chosen
