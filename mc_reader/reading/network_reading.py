"""Reads passages with one network: tokens, windows, scores and rankings, a portion at a time."""

from collections.abc import Iterator, Sequence

from numpy.typing import NDArray

from mc_reader.reading.asks import Ask, Found
from mc_reader.reading.network import Network
from mc_reader.reading.options import Options
from mc_reader.reading.ranking import Candidate, Ranking
from mc_reader.reading.scheduling import Task, read_all
from mc_reader.reading.window_spans import Reading
from mc_reader.text.passage import Passage
from mc_reader.text.steps import Steps
from mc_reader.text.windowed_text import WindowedText

_TASKS_AT_ONCE = 50_000
_ASKS_AT_ONCE = 2048
_CHARACTERS_AT_ONCE = 4_000_000


def read_with(network: Network, asks: Sequence[Ask], options: Options) -> list[list[Found]]:
    return list(map(found_in, rank_with(network, asks, options), asks))


def found_in(ranking: Ranking, ask: Ask) -> list[Found]:
    return [_found(*answer, ask.passages) for answer in ranking.answers()]


def rank_with(network: Network, asks: Sequence[Ask], options: Options, keep_scores: bool = False) -> list[Ranking]:
    """Equal passages are tokenized and encoded once."""
    rankings = [Ranking(network.calibration, options, ask.odds, keep_scores) for ask in asks]
    for indices, passages in _portions(asks):
        _rank(network, [asks[index] for index in indices], [rankings[index] for index in indices], passages)
    return rankings


def _portions(asks: Sequence[Ask]) -> Iterator[tuple[list[int], list[Passage]]]:
    """Indices of asks, with their passages. It bounds how much is held as tokens."""
    alike: dict[tuple[Passage, ...], list[int]] = {}
    for index, ask in enumerate(asks):
        alike.setdefault(tuple(ask.passages), []).append(index)
    indices: list[int] = []
    passages: dict[Passage, None] = {}
    characters = 0
    for asked, more in alike.items():
        characters += sum(len(passage.text) for passage in asked if passage not in passages)
        indices += more
        passages |= dict.fromkeys(asked)
        if len(indices) >= _ASKS_AT_ONCE or characters >= _CHARACTERS_AT_ONCE:
            yield indices, list(passages)
            indices, passages, characters = [], {}, 0
    if indices:
        yield indices, list(passages)


def _rank(network: Network, asks: Sequence[Ask], rankings: Sequence[Ranking], passages: Sequence[Passage]) -> None:
    read, questions = network.tokenizer.with_questions([each.text for each in passages], [ask.question for ask in asks])
    tokenized = zip(passages, read, strict=True)
    texts = {passage: WindowedText(tokens, network.windowing, passage) for passage, tokens in tokenized}
    tasks: list[Task] = []
    for ask, ranking, question in zip(asks, rankings, questions, strict=True):
        for source, passage in enumerate(ask.passages):
            text = texts[passage]
            for window, own_prior in zip(text.windows, text.priors(question), strict=True):
                prior = _prior(ask.priors, source, passage, window.tokens.starts) + own_prior
                end_prior = _prior(ask.end_priors, source, passage, window.tokens.ends - 1)
                tasks.append((Reading(ranking, window, prior, source, end_prior), question))
        if len(tasks) >= _TASKS_AT_ONCE:
            _read(network, tasks)
            tasks = []
    _read(network, tasks)


def _prior(priors: Sequence[float | Steps] | None, source: int, passage: Passage, places: NDArray) -> float | NDArray:
    prior = priors[source] if priors else 0.0
    return prior.at(passage, places) if isinstance(prior, Steps) else prior


def _read(network: Network, tasks: list[Task]) -> None:
    read_all(network, network.skimming(tasks, network.threads) if network.skimming else tasks)


def _found(span: Candidate, score: float, passages: Sequence[Passage]) -> Found:
    if not span.text:
        return Found(score=score, source=span.source)
    part = passages[span.source].part_at(span.start)
    start = part.origin + span.start - part.start
    return Found(text=span.text, start=start, end=start + len(span.text), score=score, source=span.source)
