"""Tags and text, from HTML or Markdown, to the blocks that a browser would lay them out as."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple, cast

from mc_reader.documents.blocks import Block, Role, tidy
from mc_reader.documents.inline import InlineText
from mc_reader.documents.plain import text_blocks
from mc_reader.documents.tables import Cell, Row, table_blocks


class Start(NamedTuple):
    tag: str
    attributes: Mapping[str, Any]
    line: int
    text: str | None = None
    """All that the element holds, if it is given at once. No end follows it then."""


class Text(NamedTuple):
    text: str
    line: int


type Event = Start | Text | None
"""None ends the innermost open element."""

HEADINGS = {f"h{rank}": rank for rank in range(1, 7)} | {"title": 0}
BLOCK_TAGS = {
    *HEADINGS,
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "dir", "div",
    "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "legend", "li",
    "listing", "main", "menu", "nav", "ol", "p", "plaintext", "pre", "search", "section", "summary", "table", "tbody",
    "td", "textarea", "tfoot", "th", "thead", "tr", "ul", "xmp",
}  # fmt: skip
CONTINUED = "data-mc-reader-continued"
"""The attribute of an element that goes on from the last piece of a long page."""
_PREFORMATTED = {"pre", "listing", "plaintext", "textarea", "xmp"}
_BOLD_RANK = 7
_LONGEST_CELL = 2000


def flow_blocks(events: Iterable[Event]) -> Iterator[Block]:
    for table, pieces in groupby(_Flow().run(events), key=lambda piece: None if isinstance(piece, Block) else piece[0]):
        if table is None:
            yield from cast(Iterator[Block], pieces)
        else:
            yield from table_blocks(row for _, row in cast(Iterator[tuple[_Table, Row]], pieces))


@dataclass(slots=True, eq=False)
class _Table:
    """One with no header cells may only lay the page out. A row that shows this gives its blocks as they are."""

    has_headers: bool = False
    in_head: bool = False
    line: int = 0
    lays_out: bool = False
    cells: list[tuple[Cell, list[Block]]] = field(default_factory=list)
    size: int = 0


class _Flow:
    def __init__(self) -> None:
        self._out: list[Block | tuple[_Table, Row]] = []
        self._open: list[str] = []
        self._inline = InlineText()
        self._tables: list[_Table] = []
        self._ended: dict[int, _Table] = {}
        """The last table at each depth."""
        self._cell: list[Block] | None = None
        """The blocks of the open cell."""
        self._roles: list[tuple[Role, int]] = []
        self._depth = 0
        """Of lists."""
        self._preformatted: list[Text] | None = None
        self._is_code = False

    def run(self, events: Iterable[Event]) -> Iterator[Block | tuple[_Table, Row]]:
        for event in events:
            if event is None:
                self._end(self._open.pop())
            elif type(event) is Start:
                self._open.append(self._start(event))
                if event.text is not None:
                    self._whole(event.text, event.line)
            else:
                self._text(cast(Text, event))
            if self._out:
                yield from self._out
                self._out.clear()
        while self._open:
            self._end(self._open.pop())
        self._flush()
        yield from self._out

    def _text(self, text: Text) -> None:
        if self._preformatted is None:
            self._inline.add(*text)
        else:
            self._preformatted.append(text)

    def _whole(self, text: str, line: int) -> None:
        tag = self._open.pop()
        if tag == "td":  # Most of a large table, so it takes the short way.
            self._tables[-1].cells[-1][0].text, self._cell = text.replace("\n", " "), None
        else:
            self._text(Text(text, line))
            self._end(tag)

    def _start(self, start: Start) -> str:
        """Gives the tag that the element is treated as."""
        tag = start.tag
        if self._preformatted is not None:
            self._is_code |= tag == "code"
            if tag == "br" or (tag in BLOCK_TAGS and self._preformatted):
                self._preformatted.append(Text("\n", start.line))
            return ""
        if tag not in BLOCK_TAGS:
            if tag == "img" and self._cell is not None:  # Tables show "yes" and "no" as pictures.
                self._inline.add(f" {start.attributes.get('alt') or ''} ", start.line)
            self._inline.start(tag, start.attributes)
            return tag
        self._flush()
        if tag in _PREFORMATTED:
            self._preformatted = []
            self._is_code = bool(start.attributes.get("class")) and "moz-quote-pre" not in start.attributes["class"]
        elif tag in HEADINGS or tag == "table":
            self._lay_out()
        if tag in HEADINGS:
            self._roles.append(("heading", HEADINGS[tag]))
        elif tag in ("li", "dt", "dd"):
            self._roles.append(("item", 2 * max(self._depth - 1, 0) + (tag == "dd")))
        elif tag == "caption":
            self._roles.append(("caption", 0))
        elif tag in ("ul", "ol", "dl"):
            self._depth += 1
        elif tag in ("table", "thead", "tr", "td", "th"):
            return self._start_in_table(start)
        return tag

    def _start_in_table(self, start: Start) -> str:
        tag, attributes, line, _ = start
        if self._cell is not None:
            return "div"
        if tag == "table":
            last = self._ended.get(len(self._tables))
            self._tables.append(last if last and CONTINUED in attributes else _Table())
        elif not self._tables:
            return "div"
        elif tag == "thead":
            self._tables[-1].in_head = True
        elif tag == "tr":
            self._end_row(self._tables[-1])
            self._tables[-1].line = line
        elif (table := self._tables[-1]).lays_out:
            return "div"
        else:
            cell = Cell("", header=tag == "th")
            if attributes:
                cell.columns, cell.rows = _count(attributes, "colspan", 1), _count(attributes, "rowspan", 65534)
            table.has_headers |= cell.header or table.in_head
            self._cell = []
            table.cells.append((cell, self._cell))
        return tag

    def _end(self, tag: str) -> None:
        if tag not in BLOCK_TAGS:
            if tag:
                self._inline.end(tag)
            return
        self._flush()
        if tag in ("td", "th"):
            self._cell = None
        elif tag == "tr":
            self._end_row(self._tables[-1])
        elif tag == "thead":
            self._tables[-1].in_head = False
        elif tag == "table":
            self._end_row(table := self._tables.pop())
            self._ended[len(self._tables)] = table
        elif tag in HEADINGS or tag in ("li", "dt", "dd", "caption"):
            self._roles.pop()
        self._depth -= tag in ("ul", "ol", "dl")

    def _end_row(self, table: _Table) -> None:
        if len(table.cells) == 1 and len(table.cells[0][1]) > 1 and not table.has_headers:
            self._out += table.cells[0][1]
        elif table.cells:
            for cell, blocks in table.cells:
                if blocks:
                    cell.text = "\n".join([block.text for block in blocks])
            row = Row(cells=[cell for cell, _ in table.cells], number=table.line, header=table.in_head)
            self._out.append((table, row))
        table.cells, table.size, table.lays_out = [], 0, False

    def _lay_out(self) -> None:
        if self._cell is not None and not (table := self._tables[-1]).has_headers:
            for cell, blocks in table.cells:
                self._out += [Block(text=tidy(cell.text), number=table.line)] if cell.text else blocks
            table.cells, table.lays_out, self._cell = [], True, None

    def _flush(self) -> None:
        if self._preformatted is not None:
            pieces, self._preformatted = self._preformatted, None
            if pieces:
                text = "".join(piece.text for piece in pieces)
                self._add((_code_blocks if self._is_code else _typed_blocks)(text, pieces[0].line))
        elif self._inline.has_text:
            is_bold, is_navigation = self._inline.is_bold, self._inline.is_navigation(self._depth > 0)
            blocks = self._inline.take()
            role, level = self._roles[-1] if self._roles else ("paragraph", 0)
            if is_navigation and role != "heading" and not (self._cell is not None and self._tables[-1].has_headers):
                return
            if role == "item":
                self._roles[-1] = (role, level | 1)  # An item's later paragraphs stand under its first.
            if is_bold and role == "paragraph" and self._cell is None and _may_be_heading(blocks):
                role, level = "heading", _BOLD_RANK
            if role == "heading" and len(blocks) > 1:
                blocks = [Block(text=" ".join(block.text for block in blocks), number=blocks[0].number)]
            for block in blocks if role != "paragraph" else ():
                block.role, block.level = role, level
            self._add(blocks)

    def _add(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            if self._cell is None:
                self._out.append(block)
                continue
            self._cell.append(block)
            self._tables[-1].size += len(block.text)
            if self._tables[-1].size > _LONGEST_CELL and len(self._cell) > 2:
                self._lay_out()


def _count(attributes: Mapping[str, Any], name: str, for_zero: int) -> int:
    digits = re.match(r"\s*(\d{1,6})", attributes.get(name) or "")
    return (int(digits[1]) or for_zero) if digits else 1


def _may_be_heading(blocks: list[Block]) -> bool:
    return (
        len(blocks) == 1 and len(blocks[0].text) < 80 and blocks[0].role != "field" and blocks[0].text[-1] not in ".!"
    )


def _code_blocks(text: str, line: int) -> Iterator[Block]:
    done = 0
    for stretch in re.finditer(r"\S.*+(?:\n[^\S\n]*+\S.*+){0,50}+", text):
        line += text.count("\n", done, stretch.start())
        breaks = tuple((end.end(), line + index) for index, end in enumerate(re.finditer("\n", stretch[0]), 1))
        yield Block(text=stretch[0].rstrip(), number=line, role="code", breaks=breaks)
        done = stretch.start()


def _typed_blocks(text: str, line: int) -> Iterator[Block]:
    """Mail archives and licences put whole texts into `<pre>`. Their headings must not displace the page's."""
    for block in text_blocks(text, line):
        block.before = None
        if block.role == "heading":
            block.role, block.level = "paragraph", 0
        if block.text:
            yield block
