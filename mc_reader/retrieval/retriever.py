"""A question to the excerpts that are worth reading: BM25 finds entries, and `relevance` chooses their sentences."""

import math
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
from mc_reader.text.steps import Steps

SHORT_TEXT = 2000
"""Text of up to this many characters is read whole."""
_HEADING_HANDICAP = 2.0
"""A heading names the question's subject far more often than its answer."""


@dataclass(frozen=True, kw_only=True)
class Effort:
    entries: int = 32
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
    log_shares: list[Steps] | None = None
    """How likely each sentence is to hold the answer, if the text has one. None where a short text is given whole."""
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
        count = min((scores - odds >= math.log(effort.least_share)).sum(), effort.most_sentences)
        chosen: dict[int, dict[int, float]] = {}
        for index in np.argsort(-scores, kind="stable")[: max(count, effort.fewest_sentences)]:
            chosen.setdefault(int(owners[index]), {})[int(sentences[index])] = float(scores[index]) - odds
        entries = list(map(self.shelf.entry, chosen))
        passages, log_shares = zip(*map(_excerpt, entries, chosen.values()), strict=True)
        return Retrieved(passages=list(passages), entries=entries, log_shares=list(log_shares), odds=odds)

    def candidates(self, question: str, count: int) -> tuple[Matches, NDArray[np.intp], NDArray[np.uint8]]:
        """The sentences of BM25's best entries: how they match, their entries' numbers, and their own."""
        question, search = standard_form(question), self.shelf.search
        asked = question_words(question)
        numbers, counts = search.best(asked, count), search.counts(asked)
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


def _excerpt(entry: Entry, log_shares: dict[int, float]) -> tuple[Passage, Steps]:
    if 0 in log_shares:  # The headings stand for an entry that has no other words.
        return entry.passage, Steps.of(entry.passage, {0: log_shares[0]})
    by_place = {0: max(log_shares.values()) - _HEADING_HANDICAP}
    by_place |= {entry.ends[sentence - 1]: share for sentence, share in log_shares.items()}
    return entry.excerpt(log_shares), Steps.of(entry.passage, by_place)


def retrieve(
    questions: Sequence[str], texts: Iterable[Iterable[Passage]], effort: Effort, title: str = ""
) -> list[Retrieved]:
    """An entry's `source` is the index of its text."""
    entries = [
        entry for source, text in enumerate(texts) for passage in text for entry in entries_of(passage, title, source)
    ]
    retriever = Retriever(ListShelf(entries))
    return [retriever(question, effort) for question in questions]
