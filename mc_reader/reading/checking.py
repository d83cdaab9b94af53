"""A slow, accurate network reads only the sentences in which a quick one finds the answer likely. Both have a say."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from mc_reader.reading.asks import Ask, Found
from mc_reader.reading.boundary_priors import boundary_priors
from mc_reader.reading.network import Network
from mc_reader.reading.network_reading import found_in, rank_with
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
_SURE = 0.9
"""The checker hardly ever gives a better span than one with this score, though it may rightly decline."""
_CONTEXT = 450, 100
"""Characters before and after an answer, for a second look. A sentence alone may not say whom or what it speaks of."""


def read_checked(quick: Network, checker: Network, asks: Sequence[Ask], options: Options) -> list[list[Found]]:
    firsts = first_opinions(quick, asks, options)
    found = [found_in(ranking, ask)[:1] for ask, ranking in zip(asks, firsts, strict=True)]

    def check(indices: list[int], context: tuple[int, int]) -> dict[int, Ranking]:
        narrow = [narrowed(asks[index], firsts[index], options.top_k, context) for index in indices]
        rankings = rank_with(checker, [ask for ask, _ in narrow], options)
        for index, (ask, sources), ranking in zip(indices, narrow, rankings, strict=True):
            found[index] = [replace(each, source=sources[each.source]) for each in found_in(ranking, ask)]
        return dict(zip(indices, rankings, strict=True))

    sure = _SURE if options.always_answer and options.top_k == 1 else math.inf
    checked = check([index for index, (best,) in enumerate(found) if best.text and best.score < sure], (0, 0))
    if not options.always_answer:  # Retrieved sentences have no context to add.
        declined = (index for index, ranking in checked.items() if asks[index].odds is None and ranking.declines())
        check([index for index in declined if not firsts[index].declines()], _CONTEXT)
    return found


def first_opinions(quick: Network, asks: Sequence[Ask], options: Options) -> list[Ranking]:
    candidates = replace(options, top_k=max(options.top_k, _CANDIDATES), always_answer=True, min_score=None)
    return rank_with(quick, asks, candidates, keep_scores=True)


def narrowed(ask: Ask, ranking: Ranking, top_k: int, context: tuple[int, int] = (0, 0)) -> tuple[Ask, list[int]]:
    """What the checker reads, and for each of its passages the index of the one that it is taken from.

    The ask's own priors have gone into the ranking, and reach the checker through it.
    """
    chosen, (starts, ends) = _likely_sentences(ask, ranking, top_k, *context), boundary_priors(ranking)
    return replace(
        ask,
        passages=[_excerpt(ask.passages[source], sentences) for source, sentences in chosen.items()],
        priors=[Steps.of(ask.passages[source], starts[source]) for source in chosen],
        end_priors=[Steps.of(ask.passages[source], ends[source]) for source in chosen],
    ), list(chosen)


def _excerpt(passage: Passage, sentences: list[tuple[int, int]]) -> Passage:
    """The headings, and each sentence with the space after it."""
    return passage.excerpt([(0, passage.body), *((start, end + 1) for start, end in sentences)])


def _likely_sentences(
    ask: Ask, ranking: Ranking, top_k: int, before: int, after: int
) -> dict[int, list[tuple[int, int]]]:
    """For each passage that has some, where they start and end."""
    weights: defaultdict[tuple[int, tuple[int, int]], float] = defaultdict(float)
    for span in ranking.spans[: ranking.options.top_k]:
        text = ask.passages[span.source].text
        sentence = sentence_around(text, max(span.start - before, 0), min(span.end + after, len(text)))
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
