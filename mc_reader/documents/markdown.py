"""Markdown to blocks."""

from collections.abc import Iterator

from mc_reader.documents.blocks import Block, tidy
from mc_reader.documents.html import _html
from mc_reader.extras import needing
from mc_reader.files import decode


def blocks(content: bytes) -> Iterator[Block]:
    text, first = "", 1
    for number, piece in _markdown(content):
        if piece.startswith("\n\n") or text.endswith("\n"):
            yield Block(text=tidy(text), number=first)
            text = ""
        first = first if text.strip() else number
        text += piece
    yield Block(text=tidy(text), number=first)


def _markdown(content: bytes) -> Iterator[tuple[int, str]]:
    with needing("documents"):
        from markdown_it import MarkdownIt
    for block in MarkdownIt().enable("table").parse(decode(content)):
        if not (block.map and block.content):
            continue
        line = block.map[0] + 1
        if block.type == "html_block":
            yield from ((line + inner - 1, text) for inner, text in _html(block.content))
        elif block.children is None:
            yield from enumerate(block.content.splitlines(keepends=True), line + (block.type == "fence"))
        for part in block.children or ():
            if part.type in ("softbreak", "hardbreak"):
                line += 1
                yield line, " "
            elif part.type != "html_inline":
                yield line, part.content
        yield line, "\n\n"
