"""Text to the words that are searched for, as numbers. They are the same for every reader."""

import json
import re
import unicodedata
import zlib
from collections.abc import Sequence
from functools import cache, lru_cache
from struct import pack

import numpy as np
import tantivy
from numpy.typing import NDArray

from mc_reader.locations import SHIPPED_READER

WORD = np.dtype([("term", "<u4"), ("row", "<u2"), ("kind", "u1"), ("sentence", "u1")])
"""`term` is a checksum of the word's stem, and `row` is its row for `vectors`, or 0."""
CAPITAL, NUMBER, DATE = KINDS = 1, 2, 4
REFERS_BACK = 8
"""The kind of all words in a sentence that opens with a word such as "it"."""
type Words = NDArray[np.void]

_WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\W_]+")
_ACCENTS = re.compile("[\u0300-\u036f\xad]")
_NUMBER = re.compile(
    r".*\d.*|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(twen|thir|for|fif|six)ty"
    r"|half|(dozen|hundred|thousand|[bm]illion)s?"
)
_DATE = re.compile(
    r"(1\d|20)\d\ds?|(jan|febr)uary|march|april|may|june|july|august|(septem|octo|novem|decem)ber|\w*day|century"
)
_TOO_COMMON = re.compile(
    "a|an|the|this|that|these|those|of|in|on|at|to|for|from|by|with|as|into|and|or|but|if|than|then|there|such|also"
    "|am|is|are|was|were|be|been|being|do|does|did|has|have|had|will|would|can|could|should|s|t"
    "|i|me|my|we|our|you|your|he|him|his|she|her|it|its|they|them|their|what|which|who|whom|whose|when|where|why|how"
)
_REFERRING = re.compile(r"\W*(?:[^,]{0,40}, )?(?:he|she|it|they|his|her|its|their|this|these|such)\b", re.IGNORECASE)
_REMEMBERED = 200_000


def words_of(sentences: Sequence[str]) -> Words:
    """For at most 256 sentences. Text without any gets one that is all zeros."""
    packed = [b"".join(map(_between_spaces, sentence.split())) for sentence in sentences]
    if not any(packed):
        return np.zeros(1, WORD)
    words = np.frombuffer(bytearray().join(packed), WORD)
    counts = [len(each) // WORD.itemsize for each in packed]
    words["sentence"] = np.arange(len(packed)).repeat(counts)
    words["kind"] |= np.array([REFERS_BACK * bool(_REFERRING.match(each)) for each in sentences], "u1").repeat(counts)
    return words


def vectors(rows: NDArray[np.integer]) -> NDArray[np.float32]:
    """The shipped reader's word vectors, at length 1. Each is widened from half precision when first needed."""
    stored, table, is_ready = _tables()
    if len(new := rows[~is_ready[rows]]):
        wide = stored[new].astype(np.float32)
        table[new] = wide / (np.linalg.norm(wide, axis=1, keepdims=True) + 1e-9)
        is_ready[new] = True
    return table.take(rows, axis=0)


@cache
def _tables() -> tuple[NDArray[np.float16], NDArray[np.float32], NDArray[np.bool_]]:
    stored = np.load(SHIPPED_READER / "table_0.npy", mmap_mode="r")
    return stored, np.zeros(stored.shape, np.float32), np.arange(len(stored)) == 0


@lru_cache(_REMEMBERED)
def _between_spaces(text: str) -> bytes:
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return b"".join(map(_packed, _WORD.findall(text)))


@lru_cache(_REMEMBERED)
def _packed(written: str) -> bytes:
    word = written.casefold().replace(",", "")
    if _TOO_COMMON.fullmatch(word) and not (len(word) > 1 and written.isupper()):  # "IT" and "WHO" are names.
        return b""
    stem, rows = "".join(_stemmer().analyze(word)), vocabulary()
    kind = CAPITAL * written[0].isupper() + NUMBER * bool(_NUMBER.fullmatch(word)) + DATE * bool(_DATE.fullmatch(word))
    # 1820 and 1821 have like vectors, and are different answers.
    row = 0 if word[0].isdigit() else rows.get(word) or rows.get(stem, 0)
    return pack("<IHBx", zlib.crc32(stem.encode()), row, kind)


@cache
def _stemmer() -> tantivy.TextAnalyzer:
    return tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw()).filter(tantivy.Filter.stemmer("english")).build()


@cache
def vocabulary() -> dict[str, int]:
    """Each word's row for `vectors`, in their order."""
    return json.loads((SHIPPED_READER / "tokenizer.json").read_bytes())["model"]["vocab"]
