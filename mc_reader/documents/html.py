"""HTML to blocks."""

import warnings
from collections.abc import Iterator

from mc_reader.documents.blocks import Block, tidy
from mc_reader.errors import InputError
from mc_reader.extras import needing

_HIDDEN = {"head", "script", "style", "template", "noscript", "svg"}
_INLINE = {"a", "abbr", "b", "bdi", "cite", "code", "em", "font", "i", "kbd", "mark", "q", "s", "small", "span"}
_INLINE |= {"strong", "sub", "sup", "time", "tt", "u", "var", "wbr", "ins", "del"}


def blocks(content: bytes) -> Iterator[Block]:
    text, first = "", 1
    for number, piece in _html(content):
        if piece.startswith("\n\n"):
            yield Block(text=tidy(text), number=first)
            text = ""
        first = first if text.strip() else number
        text += piece
    yield Block(text=tidy(text), number=first)


def _html(content: bytes | str) -> Iterator[tuple[int, str]]:
    with needing("documents"):
        import bs4
    # Left to itself, Beautiful Soup guesses an encoding even for valid UTF-8.
    encoding = bs4.dammit.EncodingDetector.find_declared_encoding(content, is_html=True) or "utf-8"
    try:
        with warnings.catch_warnings(action="ignore"):
            page = bs4.BeautifulSoup(content, "html.parser", from_encoding=encoding)
    except bs4.ParserRejectedMarkup as error:
        raise InputError(f"the HTML cannot be parsed ({str(error).splitlines()[-1].strip()})") from None
    line, gap = 1, ""
    stack: list[bs4.PageElement | None] = [page]  # None marks the end of a block.
    while stack:
        node = stack.pop()
        if node is None:
            gap = "\n\n"
        elif isinstance(node, bs4.Tag) and node.name not in _HIDDEN:
            line = node.sourceline or line
            if node.name == "br":
                gap = gap or " "
            elif node.name not in _INLINE:
                gap = "\n\n"
                stack.append(None)
            stack += reversed(node.contents)
        elif type(node) is bs4.NavigableString:
            for index, text in enumerate(node.split("\n")):
                line += index > 0
                gap = gap or " " * (index > 0 or text[:1].isspace())
                if words := text.split():
                    yield line, gap + " ".join(words)
                    gap = " " * text[-1].isspace()
