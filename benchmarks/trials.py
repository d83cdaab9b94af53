"""Labelled paragraphs to trials of retrieval: questions asked of texts of many sizes, some without the answer."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mc_reader.datasets.example import Example
from mc_reader.retrieval.entries import entries_of
from mc_reader.retrieval.retriever import SHORT_TEXT, Retriever
from mc_reader.retrieval.shelf import ListShelf
from mc_reader.text.passage import Passage

ANSWERABLE, RELATED, UNRELATED = "has the answer", "lacks the paragraph", "lacks the article"
_LONGEST_TITLE = 80


class Trial(NamedTuple):
    example: Example
    kind: str
    retriever: Retriever
    places: set[tuple[int, int]]
    """(entry, sentence) of each gold answer."""


def trials(examples: Sequence[Example], count: int, others: Sequence[Example] = ()) -> Iterator[Trial]:
    """About `count`: half on most of the paragraphs, with those of `others`, and the rest on 5 to 200 of them."""
    chance = random.Random(0)
    asked: dict[str, list[Example]] = {}
    for example in examples:
        if example.answers:
            asked.setdefault(example.passage, []).append(example)
    articles: dict[str, list[str]] = {}
    for passage, (example, *_) in asked.items():
        articles.setdefault(example.article, []).append(passage)
    # The names of people's files do not always say what they are about.
    titles = {each.passage: each.article for each in (*examples, *others)}
    named = {title: len(title) < _LONGEST_TITLE and chance.random() < 0.6 for title in sorted(set(titles.values()))}
    more = list(dict.fromkeys(example.passage for example in others))

    def on(size: int, wanted: int, beside: Sequence[str]) -> Iterator[Trial]:
        names = chance.sample(list(articles), len(articles))
        split = max(len(names) // 6, 1)
        inside = [passage for name in names[split:] for passage in articles[name]][:size]
        removed = {passage for passage in inside if len(articles[titles[passage]]) > 3 and chance.random() < 0.15}
        kept = [passage for passage in inside if passage not in removed]
        entries, numbers = [], {}
        for passage in (*kept, *beside):
            own = list(entries_of(Passage.whole(passage), titles[passage] * named[titles[passage]]))
            numbers[passage] = range(len(entries), len(entries) + len(own))
            entries += own
        if not kept or sum(map(len, kept)) <= SHORT_TEXT:
            return
        retriever = Retriever(ListShelf(entries))
        outside = [passage for name in names[:split] for passage in articles[name]]
        for kind, passages, share in (
            (ANSWERABLE, kept, 0.7),
            (RELATED, sorted(removed), 0.12),
            (UNRELATED, outside, 0.18),
        ):
            pool = [example for passage in passages for example in asked[passage]]
            for example in chance.sample(pool, min(round(wanted * share), len(pool))):
                rest = (passage for passage in articles[example.article] if passage in numbers)
                if kind == RELATED and any(example.answers[0].text in passage for passage in rest):
                    continue
                places = {
                    (number, sum(end <= place for end in entries[number].ends))
                    for number in numbers.get(example.passage, ())
                    for answer in example.answers
                    if 0 <= (place := answer.start - entries[number].passage.parts[0].origin) < entries[number].ends[-1]
                }
                yield Trial(example, kind, retriever, places)

    yield from on(len(asked), count // 2, more)
    for _ in range(count // 20):
        yield from on(chance.choice((5, 15, 50, 200)), 10, ())
