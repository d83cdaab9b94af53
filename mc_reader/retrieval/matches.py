"""How a question's words match each sentence of some entries, as arrays for `relevance`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mc_reader.retrieval.words import KINDS, REFERS_BACK, Words, vectors, words_of

_MOST_TERMS = 40
_ROWS_AT_ONCE = 64
_QUESTION_TYPES = [
    re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)
    for pattern in (
        "when|(?:what|which) (?:year|date|day|month|century|decade|time)",
        "how (?:many|much|long|old|far|often|large|big|high)|percent(?:age)?|number|amount",
        "who|whom|whose|name",
        "where",
        "why|how (?:do|does|did|is|are|was|were|can)",
    )
]


class Matches(NamedTuple):
    pairs: NDArray[np.float32]
    """(sentences, terms, features): where in and around the sentence the term, or a word like it, stands."""
    terms: NDArray[np.float32]
    """(terms, features): how rare each of the question's terms is, and its kind."""
    meanings: NDArray[np.float32]
    """(terms, dimensions): their vectors."""
    sentences: NDArray[np.float32]
    """(sentences, features): their length and place, what else they hold, and what the question asks for."""


def question_words(question: str) -> Words:
    """Each term once."""
    words = words_of([question])
    return words[np.sort(np.unique(words["term"], return_index=True)[1])][:_MOST_TERMS]


def match(
    question: str, asked: Words, counts: Sequence[int], size: int, entries: Sequence[Words]
) -> tuple[Matches, NDArray[np.intp], NDArray[np.uint8]]:
    """Also gives each sentence's entry and its number in it. `counts` of all `size` entries hold each term."""
    words = np.frombuffer(b"".join([each.tobytes() for each in entries]), asked.dtype)
    lengths = np.array([len(each) for each in entries])
    owners = np.arange(len(entries)).repeat(lengths)
    starts = np.flatnonzero(np.diff(owners * 256 + words["sentence"], prepend=-1))
    entry, number = owners[starts], words["sentence"][starts]
    firsts = np.flatnonzero(np.diff(entry, prepend=-1))

    same = asked["term"][:, None] == words["term"]  # Until the end, terms are the first axis.
    meanings = vectors(asked["row"])
    times = np.add.reduceat(same, starts, axis=1, dtype=np.float32)
    held = np.minimum(times, 1)
    cosines = _cosines(meanings, words["row"])
    alike = np.maximum(np.maximum.reduceat(cosines, starts, axis=1), held)
    topic, sizes = 5 * np.add.reduceat(cosines, starts, axis=1), np.diff(starts, append=len(words))
    in_order = np.zeros_like(same)
    in_order[1:, 1:] = same[1:, 1:] & same[:-1, :-1]
    phrase = np.logical_or.reduceat(in_order, starts, axis=1)
    matched = same.any(axis=0)
    beside = np.convolve(matched, [1, 1, 0, 1, 1])[2:-2] > 0
    in_entry = np.add.reduceat(times, firsts, axis=1)
    neighbours = np.zeros((2, *held.shape), np.float32)
    follows = entry[1:] == entry[:-1]
    neighbours[0, :, 1:], neighbours[1, :, :-1] = alike[:, :-1] * follows, alike[:, 1:] * follows
    pairs = [
        held,
        alike,
        phrase,
        np.logical_or.reduceat(same & beside, starts, axis=1),
        *neighbours,
        (alike[:, firsts] * (number[firsts] == 0))[:, entry],
        (in_entry > 0)[:, entry],
        (in_entry / (in_entry + 0.3 + lengths / 80))[:, entry],
        np.maximum.reduceat(alike, firsts, axis=1)[:, entry],
        np.logical_or.reduceat(phrase, firsts, axis=1)[:, entry],
        topic / (sizes + 3),
        (np.add.reduceat(topic, firsts, axis=1) / (lengths + 10))[:, entry],
        neighbours[0] * (words["kind"][starts] & REFERS_BACK > 0),
    ]

    found = np.array(counts)
    terms = [
        np.log((size + 1) / (found + 0.5)) / np.log(2 * size + 2),
        np.log((len(starts) + 1) / (held.sum(axis=1) + 0.5)) / 5,
        found == 0,
        # The vocabulary is in the order of frequency, after some 2,000 symbols.
        np.log(np.where(asked["row"] > 0, np.maximum(asked["row"], 2000) - 1950.0, 60_000)) / 10,
        *(asked["kind"] & kind > 0 for kind in KINDS),
        np.full(len(asked), np.log(size) / 10),
    ]

    others = np.bitwise_or.reduceat(words["kind"] * ~matched, starts)
    whole = [np.log(len(asked)) / 2, *(bool(pattern.search(question)) for pattern in _QUESTION_TYPES)]
    sentences = [
        np.log(sizes) / 3,
        np.log1p(np.add.reduceat(~matched, starts, dtype=np.float32)) / 3,
        np.log(lengths)[entry] / 5,
        number == 1,
        1 / (1 + entry),
        *(others & kind > 0 for kind in KINDS),
        *np.repeat(np.array(whole)[:, None], len(starts), axis=1),
    ]

    # Headings stand for an entry only where it has no other words.
    kept = (number > 0) | ~np.append(follows, False)
    by_sentence = np.array(pairs, np.float32).T[kept], np.array(sentences, np.float32).T[kept]
    matches = Matches(by_sentence[0], np.array(terms, np.float32).T, meanings, by_sentence[1])
    return matches, entry[kept], number[kept]


def _cosines(meanings: NDArray[np.float32], rows: NDArray[np.uint16]) -> NDArray[np.float32]:
    """(terms, rows). In small products, for which OpenBLAS wakes no threads that would spin beside the reader's."""
    filled = np.append(rows, np.zeros(-len(rows) % _ROWS_AT_ONCE, rows.dtype)).reshape(-1, _ROWS_AT_ONCE)
    return (vectors(filled) @ meanings.T.copy()).reshape(-1, len(meanings))[: len(rows)].T.copy()
