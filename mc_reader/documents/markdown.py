"""Markdown to blocks, as GitHub shows it: with tables, footnotes, front matter and HTML."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from mc_reader.documents.blocks import Block, tidy
from mc_reader.documents.flow import Event, Start, Text, flow_blocks
from mc_reader.documents.html import is_unseen
from mc_reader.extras import needing
from mc_reader.files import decode

with needing("documents"):
    import turbohtml
    from pyromark import Options, events_with_range

_OPTIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_GFM
)
_TAGS = {
    "Paragraph": "p",
    "BlockQuote": "blockquote",
    "FootnoteDefinition": "div",
    "List": "ul",
    "Item": "li",
    "Table": "table",
    "TableHead": "tr",
    "TableRow": "tr",
    "TableCell": "td",
    "CodeBlock": "pre",
    "Strong": "b",
    "Strikethrough": "del",
    "Link": "a",
}
_EMPTY_TAGS = {*["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"]}
_SHOWN_TAG = re.compile(r"</?(?:title|textarea|style|xmp|iframe|noembed|noframes|script|plaintext)\b", re.IGNORECASE)
"""Within a paragraph, GitHub shows these as they are typed."""
_CLOSED_BY = {"td": ("td", "th"), "th": ("td", "th"), "tr": ("td", "th", "tr"), "li": ("li",), "p": ("p",)}
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?=[\w\"'#-][^\n]*[:=])(.*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_SETTING = re.compile(r"""([\w -]++)[:=]\s*+(["']?)(.+)\2""")
_TABLE_HEADER = re.compile(r"(?:\A|(?<=\n\n))[^\n|]*+\|.*+\n(?=.*-)[-:| ]++\n")
_MANY_ROWS = re.compile(r"(?:[^\n|]*+\|.*+\n){5000}")
_HEADING_ID = re.compile(r" ?\{[#:][^{}]{1,100}\}$")


def blocks(content: bytes) -> Iterator[Block]:
    text = re.sub(r"\r\n?", "\n", decode(content)).replace("\xa0", " ")
    if front := _FRONT_MATTER.match(text):
        yield from _front_matter(front[2])
        text = "\n" * front[0].count("\n") + text[front.end() :]
    for piece, first_line in _pieces(text):
        for block in flow_blocks(_Elements(piece).events(first_line)):
            if block.role == "heading":
                block.text = _HEADING_ID.sub("", block.text)
            yield block


def _pieces(text: str) -> Iterator[tuple[str, int]]:
    """Each with its first line. A very long table is cut and gets its header again, as its tree is large."""
    start, line, header = 0, 1, ""
    for table in _TABLE_HEADER.finditer(text):
        end = table.end()
        while rows := _MANY_ROWS.match(text, end):
            end = rows.end()
            yield header + text[start:end], line - header.count("\n")
            start, line, header = end, line + text.count("\n", start, end), table[0]
    yield header + text[start:], line - header.count("\n")


def _front_matter(text: str) -> Iterator[Block]:
    for number, line in enumerate(map(tidy, text.split("\n")), 2):
        if not (setting := _SETTING.fullmatch(line)):
            yield Block(text=line.removeprefix("- "), number=number, role="item" if line[:1] == "-" else "paragraph")
        elif setting[1].strip().lower() == "title":
            yield Block(text=setting[3], number=number, role="heading")
        else:
            yield Block(text=f"{setting[1].strip()}: {setting[3]}", number=number, role="field")


def _variant(value: Any) -> tuple[str, Any]:
    """The parser gives a name, or a dict of a name and its details."""
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


class _Elements:
    """Markdown's elements and the HTML tags among them, as one tree. A tag may close several blocks later, or never."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._source = text.encode()
        self._open: list[tuple[str, bool]] = []
        """Each tag, and whether Markdown opened it."""
        self._counts: Counter[str] = Counter()
        self._unseen_from: int | None = None
        self._in_table_head = False

    def events(self, line: int) -> Iterator[Event]:
        counted = 0
        markup, first_line = io.StringIO(), 1
        for event, place in events_with_range(self._text, options=_OPTIONS):
            if place["start"] > counted:
                line += self._source.count(b"\n", counted, place["start"])
                counted = place["start"]
            kind, value = _variant(event)
            if kind in ("Text", "Code", "SoftBreak") or (kind == "InlineHtml" and _SHOWN_TAG.match(value)):
                if self._unseen_from is None:
                    yield Text(value or "\n", line)
            elif kind == "InlineHtml":
                yield from self._html(value, line)
            elif kind == "Html":
                markup.write(value)
            elif kind in ("HardBreak", "Rule"):
                yield from self._start(Start("br" if kind == "HardBreak" else "hr", {}, line), False)
            elif value == "HtmlBlock" and kind == "Start":
                markup, first_line = io.StringIO(), line
            elif value == "HtmlBlock":
                yield from self._html(markup.getvalue(), first_line)
                yield from self._start(Start("hr", {}, line), False)
            elif kind == "Start":
                yield from self._start(self._element(value, line), True)
            elif kind == "End":
                yield from self._end(None)

    def _element(self, value: Any, line: int) -> Start:
        name, details = _variant(value)
        if name in ("TableHead", "TableRow"):
            self._in_table_head = name == "TableHead"
        if name == "Heading":
            return Start(details["level"].lower(), {}, line)
        if name == "CodeBlock":
            # Indented or unlabelled text is as often a table or a letter as it is code.
            language = details["Fenced"] if isinstance(details, dict) else ""
            return Start("pre", {"class": [language]} if language not in ("", "text", "txt") else {}, line)
        if name == "Image":
            return Start("span", {} if self._counts["td"] else {"hidden": ""}, line)
        tag = "th" if name == "TableCell" and self._in_table_head else _TAGS.get(name, "span")
        return Start(tag, {"href": details["dest_url"]} if name == "Link" else {}, line)

    def _html(self, markup: str, first_line: int) -> Iterator[Event]:
        for token in turbohtml.tokenize(markup):
            line = first_line + token.line - 1
            if token.type == turbohtml.TokenType.START_TAG:
                tag = token.tag or ""
                while self._open and self._open[-1][0] in _CLOSED_BY.get(tag, ()) and not self._open[-1][1]:
                    yield from self._end(self._open[-1][0])
                attributes: dict[str, Any] = dict(token.attrs or ())
                attributes["class"] = (attributes.get("class") or "").split()
                yield from self._start(Start(tag, attributes, line), False)
                if token.self_closing:
                    yield from self._end(tag)
            elif token.type == turbohtml.TokenType.END_TAG:
                yield from self._end(token.tag)
            elif token.type == turbohtml.TokenType.TEXT and self._unseen_from is None:
                yield Text(token.data or "", line)

    def _start(self, start: Start, by_markdown: bool) -> Iterator[Event]:
        if start.tag in _EMPTY_TAGS:
            yield from (start, None) if self._unseen_from is None else ()
            return
        if self._unseen_from is None and is_unseen(start.tag, start.attributes):
            self._unseen_from = len(self._open)
        self._open.append((start.tag, by_markdown))
        self._counts[start.tag] += 1
        if self._unseen_from is None:
            yield start

    def _end(self, tag: str | None) -> Iterator[Event]:
        """Ends the last element that Markdown opened, or else the last `tag` opened since, and all inside it."""
        if tag is not None:
            for open_tag, by_markdown in self._open[:-50:-1]:
                if by_markdown or open_tag == tag:
                    break
            if not self._open or by_markdown or open_tag != tag:
                return
        while True:
            open_tag, by_markdown = self._open.pop()
            self._counts[open_tag] -= 1
            if self._unseen_from is None:
                yield None
            elif self._unseen_from == len(self._open):
                self._unseen_from = None
            if by_markdown or open_tag == tag:
                return
