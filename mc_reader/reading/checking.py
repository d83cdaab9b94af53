"""A slow, accurate network reads only the sentences in which a quick one finds the answer likely."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from mc_reader.reading.asks import Ask, Found
from mc_reader.reading.network import Network
from mc_reader.reading.network_reading import rank_with, read_with
from mc_reader.reading.options import Options
from mc_reader.reading.ranking import Ranking
from mc_reader.text.passage import Passage
from mc_reader.text.sentences import sentence_around

CHECKER = "deepset/tinyroberta-squad2"
_CANDIDATES = 6
_SENTENCES = 4
_ENOUGH = 0.98
"""The share of the candidates' probability that the chosen sentences hold."""


def read_checked(quick: Network, checker: Network, asks: Sequence[Ask], options: Options) -> list[list[Found]]:
    narrowed, all_sources = narrowed_asks(quick, asks, options)
    return [
        [replace(each, source=sources[each.source]) for each in found] if sources else found
        for found, sources in zip(read_with(checker, narrowed, options), all_sources, strict=True)
    ]


def narrowed_asks(quick: Network, asks: Sequence[Ask], options: Options) -> tuple[list[Ask], list[list[int]]]:
    """What the checker reads, and for each of its passages the index of the one that it is taken from."""
    rankings = rank_with(quick, asks, Options(top_k=max(options.top_k, _CANDIDATES), always_answer=True))
    chosen = [_likely_sentences(ask, ranking, options.top_k) for ask, ranking in zip(asks, rankings, strict=True)]
    narrowed = [
        replace(
            ask,
            passages=[_excerpt(ask.passages[source], sentences) for source, sentences in by_source.items()],
            priors=ask.priors and [ask.priors[source] for source in by_source],
        )
        for ask, by_source in zip(asks, chosen, strict=True)
    ]
    return narrowed, [list(by_source) for by_source in chosen]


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
