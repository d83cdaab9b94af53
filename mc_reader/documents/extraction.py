"""Text, Markdown, HTML and PDF files to plain text that knows its place in the file."""

import re
import warnings
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from mc_reader import limits
from mc_reader.errors import InputError
from mc_reader.extras import needing
from mc_reader.files import decode, naming, read_bytes, split_lines

Pieces = Iterable[tuple[int, str]]
"""(line or page, text)"""
_HIDDEN = {"head", "script", "style", "template", "noscript", "svg"}
_INLINE = {"a", "abbr", "b", "bdi", "cite", "code", "em", "font", "i", "kbd", "mark", "q", "s", "small", "span"}
_INLINE |= {"strong", "sub", "sup", "time", "tt", "u", "var", "wbr", "ins", "del"}


@dataclass(frozen=True)
class ExtractedText:
    name: str
    text: str
    unit: str
    offsets: list[int]
    numbers: list[int]

    def place(self, offset: int) -> str:
        return f"{self.unit} {self.numbers[bisect_right(self.offsets, offset) - 1]}"


def read_document(path: str | Path) -> ExtractedText:
    with naming(path):
        return extract(str(path), read_bytes(path))


def extract(name: str, content: bytes) -> ExtractedText:
    """The name's suffix gives the kind. Any other is read as text, which is kept as it is."""
    read = _pdf if content.startswith(b"%PDF-") else READERS.get(Path(name).suffix.lower(), _text)
    texts, offsets, numbers, size = [], [], [], 0
    for number, text in read(content):
        texts.append(text)
        offsets.append(size)
        numbers.append(number)
        size += len(text)
        limits.check_limit(size, limits.MAX_PASSAGE_CHARACTERS, "the text", "characters")
    if not any(text.strip() for text in texts):
        raise InputError("it holds no text" + (". A scanned PDF needs OCR first" if read is _pdf else ""))
    return ExtractedText(name, "".join(texts), "page" if read is _pdf else "line", offsets, numbers)


def _text(content: bytes) -> Pieces:
    return enumerate(split_lines(decode(content)), 1)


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


def _pdf(content: bytes) -> Iterator[tuple[int, str]]:
    with needing("documents"):
        import pypdfium2
    try:
        with pypdfium2.PdfDocument(content) as document:
            for number, page in enumerate(document, 1):
                # PDFium marks the hyphen of a word that was split over two lines, and joins the lines.
                yield (
                    number,
                    re.sub("[\x02\ufffe]", "", page.get_textpage().get_text_bounded()).replace("\r", "") + "\n",
                )
    except pypdfium2.PdfiumError as error:
        raise InputError(f"the PDF cannot be read ({error})") from None


READERS: dict[str, Callable[[bytes], Pieces]] = {
    **dict.fromkeys((".txt", ".text", ".rst"), _text),
    **dict.fromkeys((".md", ".markdown"), _markdown),
    **dict.fromkeys((".html", ".htm", ".xhtml"), _html),
    ".pdf": _pdf,
}
