"""What the module of each kind of file yields: blocks, and notices of what it left out."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

Role = Literal["paragraph", "heading", "item", "field", "code", "caption", "row", "header row"]
"""A field is a `Key: value` line. A caption names the rows that follow it."""

_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]{0,20}m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u2060\ud800-\udfff\ufeff\ufffe\uffff]"
)


class Span(NamedTuple):
    """A stretch of a block's text in which an answer may lie. A cell's `label` is its column's header."""

    start: int
    end: int
    label: str = ""


@dataclass(slots=True, kw_only=True)
class Block:
    text: str
    number: int
    """The line, page, slide or row on which the block starts."""
    role: Role = "paragraph"
    level: int = 0
    """A heading's rank (0 for the document's title, then 1, 2, ...), or a list item's depth from 0."""
    unit: str = ""
    """What `number` counts, if not the kind's own unit, such as "sheet Costs, row"."""
    breaks: tuple[tuple[int, int], ...] = ()
    """(offset in `text`, number) for each further line or page that the block runs on to."""
    spans: tuple[Span, ...] = ()
    """Without any, an answer may lie anywhere in `text`."""
    before: str | None = None
    """What stands between the last block and this one in the file, for kinds whose text is kept as it is."""


class Notice(NamedTuple):
    """Says what was left out, such as "pages 3 to 5 are only images"."""

    text: str


def tidy(text: str) -> str:
    """On one line, with single spaces, and without soft hyphens and other characters that show nothing."""
    return " ".join((text if text.isprintable() else _INVISIBLE.sub("", text)).split())
