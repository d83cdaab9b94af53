"""Word vectors from the text files of GloVe, word2vec and fastText."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, takewhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mc_reader import limits
from mc_reader.errors import InputError
from mc_reader.files import naming, read_lines

_HEADER = re.compile(r"([0-9]{1,12})[ \t]+([1-9][0-9]{0,5})")
_SEPARATOR = re.compile(r"[ \t]+")  # Other white space, such as a no-break space, occurs in words.
_NUMBER = re.compile(r"[-+]?((\d+([.,]\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE)
_VALUES_PER_BLOCK = 2**18


@dataclass(frozen=True)
class Vectors:
    words: list[str]
    table: NDArray[np.float32]
    """(words, dimension)"""
    capped: bool
    """The file has more words than were read."""


def read_vectors(path: str | Path, max_words: int | None = None) -> Vectors:
    """Reads the first `max_words` distinct words. Of a repeated word, the first vector counts."""
    if max_words is not None and max_words < 1:
        raise InputError(f"max_words must be at least 1, not {max_words}")
    with naming(path):
        rows = _distinct_rows(path)
        wanted = islice(rows, max_words)
        words: list[str] = []
        table = bytearray()  # Grows in place, where joining arrays would need the table twice.
        block_size = 1
        while block := list(islice(wanted, block_size)):
            values = _parse_block(block)
            words += [word for _, word, _ in block]
            table += values.tobytes()
            limits.check_limit(len(words) * values.shape[1], limits.MAX_VECTOR_VALUES, "the table", "values")
            block_size = _VALUES_PER_BLOCK // values.shape[1] + 1
        if not words:
            raise InputError("the file holds no vectors")
        capped = next(rows, None) is not None
    return Vectors(words, np.frombuffer(table, np.float32).reshape(len(words), -1), capped)


def _lines(path: str | Path) -> Iterator[tuple[int, str]]:
    for number, line in read_lines(path):
        if isinstance(line, InputError):
            raise InputError(f"line {number}: {line}. Vectors must be a text file, not a binary model")
        yield number, line


def _distinct_rows(path: str | Path) -> Iterator[tuple[int, str, str]]:
    """(line number, word, its values as text)"""
    lines = _lines(path)
    number, line = next(lines, (0, ""))
    if not line:
        return
    if header := _HEADER.fullmatch(line):
        announced, dimension = int(header[1]), int(header[2])
    else:
        announced, dimension = None, len(list(takewhile(_NUMBER.fullmatch, _SEPARATOR.split(line)[:0:-1])))
        if not dimension:
            raise InputError(f"line {number}: expected a word and its values, separated by spaces, not {line[:40]!r}")
        lines = chain([(number, line)], lines)
    seen = set()
    count = 0
    for number, line in lines:
        count += 1
        word, values = _split(line, dimension, number)
        if word not in seen:
            seen.add(word)
            yield number, word, values
    if announced not in (None, count):
        raise InputError(
            f"the header announces {announced:,} words but {count:,} follow; "
            "if the file was shortened or extended on purpose, correct or remove its first line"
        )


def _split(line: str, dimension: int, number: int) -> tuple[str, str]:
    word, _, values = line.partition(" ")
    if line.count(" ") == dimension and "\t" not in line:
        return word, values
    pieces = _SEPARATOR.split(line)
    word_pieces = pieces[:-dimension]
    # A word may hold spaces ("route 66"), but a fraction in it is a value too many.
    if not word_pieces or any(_NUMBER.fullmatch(piece) and not piece.isalnum() for piece in word_pieces[1:]):
        raise InputError(f"line {number}: {len(pieces) - 1} values where {dimension} are expected")
    return " ".join(word_pieces), " ".join(pieces[-dimension:])


def _parse_block(block: list[tuple[int, str, str]]) -> NDArray[np.float32]:
    table = _parse([values for _, _, values in block])
    if table is not None:
        return table
    number, _, values = next(row for row in block if _parse([row[2]]) is None)
    fault = next((value for value in values.split(" ") if not value or _parse([value]) is None), values)
    cause = f"{fault[:40]!r} is not a finite number with a decimal point" if fault else "a value is missing"
    raise InputError(f"line {number}: {cause}")


def _parse(rows: list[str]) -> NDArray[np.float32] | None:
    try:
        table = np.loadtxt(rows, dtype=np.float32, delimiter=" ", comments=None, ndmin=2)
    except ValueError:
        return None
    return table if np.isfinite(table).all() else None
