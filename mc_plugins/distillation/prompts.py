"""What a model that writes questions is shown: a sentence to ask about, after the words that lead up to it."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from mc_reader.datasets.example import Example
from mc_reader.datasets.joined import Joined
from mc_reader.documents.document import Document
from mc_reader.text.sentences import sentence_around
from mc_reader.text.shapes import sentence_starts

_LEAD = 120
_FEWEST_WORDS = 6
_LONGEST_SENTENCE = 400
_ASKED_NEXT_DOOR = 0.1
"""So many questions are put to a neighbouring passage, which is on their subject but seldom answers them."""


class Prompt(NamedTuple):
    text: str
    passage: int
    """Which of the passages the question is put to."""


def demonstration(example: Example, manner: int) -> tuple[str, str]:
    """The prompt for a labelled question's sentence, and the question."""
    answer = example.answers[0]
    return _text(example.passage, *sentence_around(example.passage, answer.start, answer.end), manner), example.question


def passages_of_document(document: Document) -> Iterator[Example]:
    """As a reader gets them, and as yet without a question."""
    for passage in document.passages():
        joined = Joined([passage])
        yield Example("", joined.text, "", article=document.name, passages=joined.passages)


def passages_of_examples(examples: Iterable[Example]) -> Iterator[Example]:
    for _, group in groupby(examples, attrgetter("passage")):
        yield replace(next(group), id="", question="", answers=(), lost_answers=(), skipped=False)


def prompts(passages: Sequence[Example], manners: Sequence[float], count: int, chance: random.Random) -> list[Prompt]:
    """A sentence is drawn by its length, and the manner of asking by its weight. None if there is no sentence."""
    sentences = [(index, *place) for index, each in enumerate(passages) for place in _sentences(each)]
    if not sentences:
        return []
    drawn = chance.choices(sentences, [stop - start for _, start, stop in sentences], k=count)
    return [
        Prompt(_text(passages[index].passage, start, stop, manner), _asked_of(index, passages, chance))
        for (index, start, stop), manner in zip(
            drawn, chance.choices(range(len(manners)), manners, k=count), strict=True
        )
    ]


def _sentences(example: Example) -> Iterator[tuple[int, int]]:
    text, body = example.passage, example.passages[0].body if example.passages else 0
    for start, stop in pairwise([body, *(body + sentence_starts(text[body:])).tolist(), len(text)]):
        if stop - start <= _LONGEST_SENTENCE and sum(map(str.isalpha, text[start:stop].split())) >= _FEWEST_WORDS:
            yield start, stop


def _text(passage: str, start: int, stop: int, manner: int) -> str:
    lead = passage[:start] if start <= _LEAD else passage[start - _LEAD : start].partition(" ")[2]
    return f"Question of kind {manner}. After: {lead.strip()} About: {passage[start:stop].strip()}"


def _asked_of(index: int, passages: Sequence[Example], chance: random.Random) -> int:
    if chance.random() >= _ASKED_NEXT_DOOR:
        return index
    other = min(max(index + chance.choice((-1, 1)), 0), len(passages) - 1)
    return other if passages[other].article == passages[index].article else index
