"""A question to the excerpts that are worth reading: BM25 finds entries, and `relevance` chooses their sentences."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mc_reader.retrieval.entries import Entry, entries_of
from mc_reader.retrieval.matches import Matches, match, question_words
from mc_reader.retrieval.relevance import log_odds, trained_weights
from mc_reader.retrieval.shelf import ListShelf, Shelf
from mc_reader.text.passage import Passage
from mc_reader.text.questions import standard_form

SHORT_TEXT = 2000
"""Text of up to this many characters is read whole."""


@dataclass(frozen=True, kw_only=True)
class Effort:
    entries: int = 24
    """How many of BM25's best have their sentences judged."""
    least_share: float = 0.01
    """A sentence is read if it has this much of the probability."""
    fewest_sentences: int = 2
    most_sentences: int = 12


@dataclass(frozen=True, kw_only=True)
class Retrieved:
    """Excerpts, the likeliest first."""

    passages: list[Passage]
    entries: list[Entry]
    """From which they are taken."""
    log_shares: list[float] | None = None
    """How likely each is to hold the answer, if the text has one. None where all of a short text is given."""
    odds: float | None = None
    """The log odds that the text has one, going by its words alone."""


class Retriever:
    """For a shelf that does not change meanwhile."""

    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf

    def __call__(self, question: str, effort: Effort) -> Retrieved:
        if self._whole:
            return self._whole
        matches, owners, sentences = self.candidates(question, effort.entries)
        scores = log_odds(matches, trained_weights())
        odds = float(np.logaddexp.reduce(scores))
        shares = np.exp(scores - odds, dtype=np.float64)
        count = max(min((shares >= effort.least_share).sum(), effort.most_sentences), effort.fewest_sentences)
        chosen: dict[int, list[int]] = {}
        for index in np.argsort(-scores, kind="stable")[:count]:
            chosen.setdefault(int(owners[index]), []).append(int(sentences[index]))
        entries = list(map(self.shelf.entry, chosen))
        return Retrieved(
            passages=list(map(Entry.excerpt, entries, chosen.values())),
            entries=entries,
            log_shares=[float(np.logaddexp.reduce(scores[owners == number])) - odds for number in chosen],
            odds=odds,
        )

    def candidates(self, question: str, count: int) -> tuple[Matches, NDArray[np.intp], NDArray[np.uint8]]:
        """The sentences of BM25's best entries: how they match, their entries' numbers, and their own."""
        question, search = standard_form(question), self.shelf.search
        asked = question_words(question)
        numbers, counts = search.best(asked["term"], count), search.counts(asked["term"])
        matches, entries, sentences = match(question, asked, counts, len(search), self.shelf.words(numbers))
        return matches, np.array(numbers)[entries], sentences

    @cached_property
    def _whole(self) -> Retrieved | None:
        """Copies count once."""
        by_key: dict[int, int] = {}
        total = 0
        for number, key, size in self.shelf.sizes():
            if by_key.setdefault(key, number) == number and (total := total + size) > SHORT_TEXT:
                return None
        entries = list(map(self.shelf.entry, by_key.values()))
        return Retrieved(passages=[entry.passage for entry in entries], entries=entries)


def retrieve(
    questions: Sequence[str], texts: Iterable[Iterable[Passage]], effort: Effort, title: str = ""
) -> list[Retrieved]:
    """An entry's `source` is the index of its text."""
    entries = [
        entry for source, text in enumerate(texts) for passage in text for entry in entries_of(passage, title, source)
    ]
    retriever = Retriever(ListShelf(entries))
    return [retriever(question, effort) for question in questions]
