"""What the looks of set text mean: raised characters, list markers, `Key: value` lines."""

import re

from mc_reader.documents.blocks import Block, Span
from mc_reader.documents.lines import is_field

BULLET = re.compile(r"[•◦▪▫■□●○‣\u2043∙·➢➤►▶✓✔❖◆♦\ue000-\uf8ff]\s*|[-*\u2013\u2014]\s+")
"""Symbol fonts put their bullets among the private characters."""
NUMBERING = re.compile(
    r"(?:\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{1,5}|[IVX]{1,5})[.)]|\d{1,2}(?:\.\d{1,2})+\.?|\[\d+\])(?=\s|$)"
)

_LONGEST_FIELD = 120
_NOTE_MARK = re.compile(r"[\[(]?(?:\d{1,3}|[a-z]|[*\u2217†‡§]{1,3})(?:[,\u2013-] ?(?:\d{1,3}|[a-z*\u2217†‡]))*[\])]?,?")
_BASE = re.compile(r"(?:(?<![\w.,])(?:10|\d|[b-z])|(?<![^\W\d])(?:[kcdm]?m|ft|yd|mi)|/s)$")
_RAISED = str.maketrans("0123456789+-\u2212n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻ⁿ")


def raised(before: str, text: str) -> str:
    """What to write for `text`, set as a superscript after `before`: a power, nothing for a note's mark, or itself."""
    bare = text.strip()
    if re.fullmatch(r"[-+\u2212]?\d{1,3}|n", bare) and _BASE.search(before[-8:]):
        return text.translate(_RAISED)
    return text.replace(bare, "") if _NOTE_MARK.fullmatch(bare) else text


def is_filled_field(line: str) -> bool:
    return len(line) <= _LONGEST_FIELD and is_field(line) and not line.endswith(":")


def line_block(text: str, number: int) -> Block:
    """A paragraph, unless it starts with a typed bullet or is a `Key: value` line."""
    if (bullet := BULLET.match(text)) and bullet.end() < len(text):
        return Block(text=text, number=number, role="item", spans=(Span(bullet.end(), len(text)),))
    return Block(text=text, number=number, role="field" if is_filled_field(text) else "paragraph")


def unwrapped(text: str) -> list[str]:
    """Its lines, less the breaks that people type in the middle of a sentence to make it fit."""
    return re.sub(r"(?<![.!?:\n])\n(?= *[a-z]+(?:[ ,]|\.?$))", " ", text, flags=re.MULTILINE).split("\n")
