"""Finds a stated answer in its passage."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from mc_reader.datasets.example import Span

# What word processors and spreadsheets put in place of typed quotes and hyphens.
_TYPED = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2013\u2014\u2212", "''\"\"----")
_INSIDE_NUMBER = re.compile(r"(?<=\d)[.,]\d|(?<=\d[.,])\d")
_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "THAI", "LAO", "KHMER", "MYANMAR")
"""Scripts in which a word may end with no space after it."""
_SLIP = 3
"""Part of a word is taken for the answer only where the label's offset is at most this far from it."""


class StatedAnswer(NamedTuple):
    text: str
    start: int | None = None
    end: int | None = None


def locate(answer: StatedAnswer, passage: str) -> Span | None:
    """The span that the labeller most likely meant, or None if the passage does not hold the answer."""
    text = answer.text.strip()
    if answer.start is None or not 0 <= answer.start <= 4 * len(passage):
        return next(matches(text, passage), None)
    start = answer.start + len(answer.text) - len(answer.text.lstrip())
    if passage.startswith(text, start):
        return Span(text, start)
    for recounted in _recounted(start, passage):
        if passage.startswith(text, recounted):
            return Span(text, recounted)
    there = passage[start : start + len(text) if answer.end is None else answer.end].rstrip()
    if there[:1].strip() and _fold(there) == _fold(text):
        return Span(there, start)
    close = passage.find(text, max(start - _SLIP, 0), start + _SLIP + len(text))
    exact = chain(_whole_matches(text, passage), [Span(text, close)] * (close >= 0))
    return _nearest(exact, start) or _nearest(_loose_matches(text, passage), start)


def matches(text: str, passage: str) -> Iterator[Span]:
    """Each place that has `text` as whole words or, if there is none, a text that differs only in form."""
    exact = _whole_matches(text, passage)
    return chain([first], exact) if (first := next(exact, None)) else _loose_matches(text, passage)


def text_between(start: int, end: int, passage: str, from_browser: bool = False) -> str | None:
    """For a label that has only offsets. A browser counts an emoji as two, so whole words decide which is meant."""
    if not 0 <= start <= end <= len(passage.encode("utf-16-le")) // 2:
        return None
    readings = [(start, end)] * (end <= len(passage))
    readings.insert(0 if from_browser else 1, (_from_utf16(start, passage), _from_utf16(end, passage)))
    texts = {reading: passage[slice(*reading)] for reading in readings}
    whole = (text for reading, text in texts.items() if is_whole(passage, *reading) and text == text.strip())
    return next(whole, texts[readings[0]])


def _from_utf16(offset: int, passage: str) -> int:
    return len(passage[:offset].encode("utf-16-le")[: 2 * offset].decode("utf-16-le", "ignore"))


def _recounted(start: int, passage: str) -> Iterator[int]:
    """`start` in code points, had it been counted in UTF-16 units, in UTF-8 bytes, or with CRLF as one."""
    yield _from_utf16(start, passage)
    yield len(passage[:start].encode()[:start].decode(errors="ignore"))
    shifted = start
    for line_end in re.finditer("\r\n", passage):
        if line_end.start() >= shifted:
            break
        shifted += 1
    yield shifted


def _nearest(spans: Iterable[Span], start: int) -> Span | None:
    return min(spans, key=lambda span: abs(span.start - start), default=None)


def _whole_matches(text: str, passage: str) -> Iterator[Span]:
    return (Span(text, at) for at in _occurrences(text, passage) if is_whole(passage, at, at + len(text)))


def _loose_matches(text: str, passage: str) -> Iterator[Span]:
    """Whole words that differ from `text` only in what `_fold` ignores."""
    wanted = _fold(text.replace("\\n", " "))  # Label Studio writes a line break in a span as backslash, n.
    folded, origins = _fold_passage(passage)
    for at in _occurrences(wanted, folded):
        start, end = origins[at], origins[at + len(wanted) - 1] + 1
        if is_whole(passage, start, end) and _fold(passage[start:end]) == wanted:
            yield Span(passage[start:end], start)


def _occurrences(text: str, passage: str) -> Iterator[int]:
    at = passage.find(text) if text else -1
    while at >= 0:
        yield at
        at = passage.find(text, at + len(text))


def is_whole(passage: str, start: int, end: int) -> bool:
    return not (_is_inside_word(passage, start) or _is_inside_word(passage, end))


def _is_inside_word(passage: str, at: int) -> bool:
    if not 0 < at < len(passage):
        return False
    return all(map(_continues_word, passage[at - 1 : at + 1])) or bool(_INSIDE_NUMBER.match(passage, at))


def _continues_word(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN" and not unicodedata.name(character, "").startswith(_UNSPACED)


def _fold(text: str) -> str:
    return "".join(text.lower().split()) if text.isascii() else "".join(map(_fold_character, text))


@lru_cache(maxsize=1)
def _fold_passage(passage: str) -> tuple[str, list[int]]:
    """The folded passage, and where each of its characters comes from."""
    if passage.isascii():
        return _fold(passage), [at for at, character in enumerate(passage) if not character.isspace()]
    return _fold(passage), [at for at, character in enumerate(passage) for _ in _fold_character(character)]


@lru_cache(maxsize=2**14)
def _fold_character(character: str) -> str:
    """Ignores case, white space, invisible characters, the style of quotes and dashes, and Unicode form."""
    if character.isspace() or unicodedata.category(character) == "Cf":
        return ""
    return unicodedata.normalize("NFKD", character).casefold().translate(_TYPED)
