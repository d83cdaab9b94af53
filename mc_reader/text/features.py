"""Tokens to the integer arrays that a network reads. 0 is always padding."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mc_reader.text.shapes import code_points
from mc_reader.text.tokens import Tokens

UNKNOWN_KINDS = 4
UNKNOWN_BUCKETS = 2048
"""A word without a vector gets one of these rows for its kind, so that it still matches itself."""

WORD_CHARACTERS = 16
_OWN_IDS = 0x250
CHARACTER_IDS = _OWN_IDS + 176
"""Latin characters have an id each. All others share the rest."""


def word_ids(tokens: Tokens, vocabulary: Mapping[str, int]) -> NDArray[np.int32]:
    """As written, else in lower case, else a row past the vocabulary's end."""
    find = vocabulary.get
    ids = [find(word) or find(word.lower()) or len(vocabulary) + _unknown_row(word) for word in tokens.words()]
    return np.array(ids, np.int32)


def _unknown_row(word: str) -> int:
    kind = 3 if not word[:1].isdigit() else 2 if not word.isdigit() else int(len(word) == 4)
    return kind * UNKNOWN_BUCKETS + zlib.crc32(word.lower().replace("\u2019", "'").encode()) % UNKNOWN_BUCKETS


def character_ids(tokens: Tokens, vocabulary: Mapping[str, int]) -> NDArray[np.int16]:
    """(tokens, WORD_CHARACTERS): how each word begins."""
    origin = tokens.starts.min()
    ids = character_id(code_points(tokens.text[origin : tokens.ends.max()] + " " * WORD_CHARACTERS))
    places = tokens.starts[:, None] + np.arange(WORD_CHARACTERS)
    inside = places < np.maximum(tokens.ends, tokens.starts + 1)[:, None]
    return (ids[places - origin] * inside).astype(np.int16)


def character_id(codes: NDArray[np.uint32]) -> NDArray[np.uint32]:
    return np.where(codes < _OWN_IDS, np.maximum(codes, 1), _OWN_IDS + codes % (CHARACTER_IDS - _OWN_IDS))


def piece_ids(tokens: Tokens, vocabulary: Mapping[str, int]) -> NDArray[np.int32]:
    return tokens.ids


def shape_ids(tokens: Tokens, vocabulary: Mapping[str, int]) -> NDArray[np.uint8]:
    return tokens.shapes


FEATURES: dict[str, Callable[[Tokens, Mapping[str, int]], NDArray]] = {
    "words": word_ids,
    "characters": character_ids,
    "pieces": piece_ids,
    "shapes": shape_ids,
}


def padded(arrays: Sequence[NDArray], length: int | None = None, dtype: Any = np.int64) -> NDArray:
    """One row for each array, filled up with zeros."""
    batch = np.zeros((len(arrays), length or max(map(len, arrays)), *arrays[0].shape[1:]), dtype)
    for row, array in zip(batch, arrays, strict=True):
        row[: len(array)] = array
    return batch
