"""Plain text to blocks, by its blank lines, bullets, aligned columns and `Key: value` lines."""

import re
from collections.abc import Iterator

from mc_reader.documents.blocks import Block
from mc_reader.documents.document import Document
from mc_reader.files import decode
from mc_reader.text.passage import Passage


def blocks(content: bytes) -> Iterator[Block]:
    return text_blocks(decode(content))


def text_passages(text: str) -> list[Passage]:
    """Their origins count in `text` itself. A single paragraph is read as it is."""
    if "\n" in text or "\r" in text:
        document = Document("", text_blocks(text))
        if len(document) > 1:
            return list(document.passages())
    return [Passage.whole(text)]


def text_blocks(text: str) -> Iterator[Block]:
    """The blocks' `before` and `text` add up to `text`."""
    done, number = 0, 1
    for match in re.finditer(r"\S.*+(?:\n[^\S\n]*+\S.*+)*+", text):
        before = text[done : match.start()]
        number += before.count("\n")
        yield Block(text=match[0], number=number, before=before)
        done, number = match.end(), number + match[0].count("\n")
    yield Block(text="", number=number, before=text[done:])
