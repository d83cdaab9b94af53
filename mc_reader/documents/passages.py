"""Blocks to the passages that a network reads: about a paragraph each, with the context that it needs."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mc_reader.documents.blocks import Role, Span
from mc_reader.text.passage import Part, Passage

LONGEST_CONTEXT = 200
_SHARED_CHARACTERS = 700


class Placed(NamedTuple):
    """A block whose spans count in its document's text."""

    role: Role
    level: int
    spans: list[Span]


def passages(text: str, blocks: Iterable[Placed]) -> Iterator[Passage]:
    headings: list[tuple[int, str]] = []
    written, parts, has_body = "", [], False
    for role, level, spans in blocks:
        size = spans[-1].end - spans[0].start
        if has_body and (role == "heading" or len(written) + size > _SHARED_CHARACTERS):
            yield Passage(written, tuple(parts))
            written, parts, has_body = "", [], False
        if role == "heading":
            headings = [heading for heading in headings if heading[0] < level]
        if not parts:
            written = "".join(f"{name}. " for _, name in headings)
        for start, end, label in spans:
            written += f"{label}: " if label else ""
            parts.append(Part(len(written), len(written) + end - start, start))
            written += text[start:end] + ("; " if end < spans[-1].end else " " if text[end - 1] in ".!?:;," else ". ")
        if role == "heading":
            headings.append((level, text[spans[0].start : spans[-1].end][:LONGEST_CONTEXT]))
        has_body = role != "heading" or len(written) > _SHARED_CHARACTERS
    if parts:
        yield Passage(written, tuple(parts))


def worded_row(text: str, spans: Sequence[Span]) -> str:
    return "; ".join(f"{label}: {text[start:end]}" if label else text[start:end] for start, end, label in spans)
