"""Joins a paragraph's lines, and tells a hyphen that belongs to the word from one that only ends the line."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise

from mc_reader.documents.blocks import tidy
from mc_reader.documents.pdf.pieces import Piece
from mc_reader.locations import SHIPPED_READER

_WORD = re.compile(r"[^\W\d_]+")
_BROKEN = re.compile(r"(-?)([^\W\d_]+)-$")
_ADDRESS = re.compile(r"(?:^|[ (<])(?:/|https?:|ftp:|www\.)\S*$")


class Joiner:
    def __init__(self, texts: Iterable[str]) -> None:
        self._words: set[str] = set()
        self._compounds: set[tuple[str, str]] = set()
        written: set[str] = set()
        is_rest = False
        for text in texts:  # The halves of a broken word are not words.
            is_broken = text.endswith("-")
            written.update(text.lower().split()[is_rest : -1 if is_broken else None])
            is_rest = is_broken
        for each in written:
            words = _WORD.findall(each)
            self._words.update(words)
            if "-" in each:
                self._compounds.update(pairwise(words))

    def joined(self, lines: Sequence[Piece]) -> tuple[str, tuple[tuple[int, int], ...]]:
        """The text, and the offset at which each further page starts, with its number."""
        if len(lines) == 1:
            return tidy(lines[0].without_leader), ()
        texts, breaks, size, page = [], [], 0, lines[0].page
        for line, following in zip(lines, [*lines[1:], None], strict=True):
            text = tidy(line.without_leader)
            if following and not line.text.endswith("\xad"):
                text = self._ended(text, following.text)
            if line.page != page:
                breaks.append((size, page := line.page))
            texts.append(text)
            size += len(text)
        return "".join(texts).rstrip(), tuple(breaks)

    def _ended(self, text: str, following: str) -> str:
        tail, word = text[-200:], following.partition(" ")[0]
        if tail[-1:] in "/.-" and _ADDRESS.search(tail) and (tail[-1] == "-" or re.search(r"\w[/.]\w|\w/\W?$", word)):
            return text
        if re.search(r"\S[\u2013\u2014@]$", tail[-2:]):
            return text
        if not re.search(r"\S-$", tail[-2:]) or word in ("and", "or"):  # As in "pre- and post-war".
            return f"{text} " if text else ""
        first, second = _BROKEN.search(tail[-40:]), _WORD.match(word)
        if first is None or second is None or (second[0][0].isupper() and not (first[2] + second[0]).isupper()):
            return text
        return text if self._is_compound(first[2].lower(), second[0].lower()) else text[:-1]

    def _is_compound(self, first: str, second: str) -> bool:
        """As the document writes it elsewhere. Failing that, two words that make no word together are a compound."""
        if first + second in self._words or (first, second) in self._compounds:
            return first + second not in self._words
        if len(first) == 1:  # No typesetter breaks a word after one letter.
            return True
        common = _common_words()
        are_words = all(len(half) > 2 and (half in self._words or half in common) for half in (first, second))
        return are_words and first + second not in common


@cache
def _common_words() -> frozenset[str]:
    from tokenizers import Tokenizer

    return frozenset(Tokenizer.from_file(str(SHIPPED_READER / "tokenizer.json")).get_vocab())
