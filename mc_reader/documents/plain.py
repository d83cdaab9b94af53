"""Plain text to blocks, by its blank lines, headings, bullets, aligned columns and `Key: value` lines."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from mc_reader.documents.blocks import Block, Role, Span
from mc_reader.documents.columns import Columns, has_gaps
from mc_reader.documents.document import Document
from mc_reader.documents.lines import ends_sentence, is_field, is_full, runs_on
from mc_reader.documents.tables import Row, table_blocks
from mc_reader.files import decode
from mc_reader.text.passage import Passage

_LINE = re.compile(r"([^\r\n]*+)(?:\r\n?|\n|\Z)")
_RULE = re.compile(r"[-=_~*#^+|:\u2500-\u257f][-=_~*#^+|:\u2500-\u257f \t]{2,}")
_BULLET = re.compile(
    r"(?:[-*+\u2013\u2022\u2023\u2043\u25aa\u25cf\u25e6\xb7\uf0b7]|o(?=\t)|"
    r"(?P<number>\(?(?:\d{1,3}|[a-z]|[ivx]{1,5})[.)]|\([A-Z]\)|\d{1,3}(?:\.\d{1,3}){1,5}\.?(?=\s++[A-Z])))\s++"
)
_NUMBERED = re.compile(r"(\d{1,3}(?:\.\d{1,3})*)\.?\s+[^\W\d]")
_HASHES = re.compile(r"(#{1,6}) +(?=\S)")
_BETWEEN_WIDE_GAPS = re.compile(r"\S++(?: {1,2}\S++|(?<=[:.]) ++\S++|(?<=:)\s++\S++)*+")
_LINES_AHEAD = 40
_LONGEST_HEADING = 70
_UNMARKED_RANK = 9


def blocks(content: bytes) -> Iterator[Block]:
    return text_blocks(decode(content))


def text_passages(text: str) -> list[Passage]:
    """Their origins count in `text` itself. A single paragraph is read as it is."""
    if "\n" in text or "\r" in text:
        document = Document("", text_blocks(text))
        if len(document) > 1:
            return list(document.passages())
    return [Passage.whole(text)]


def text_blocks(text: str, first_line: int = 1) -> Iterator[Block]:
    """The blocks' `before` and `text` add up to `text`."""
    done = 0
    for start, block in _Layout(text, first_line).blocks():
        block.before, done = text[done:start], start + len(block.text)
        yield block
    yield Block(text="", number=first_line, before=text[done:])


@dataclass(slots=True)
class _Line:
    """One that is not blank, trimmed."""

    text: str
    start: int
    indent: int
    number: int
    after_blank: bool
    is_rule: bool


def _lines(text: str, first_line: int) -> Iterator[_Line]:
    after_blank = True
    for number, match in enumerate(_LINE.finditer(text), first_line):
        if trimmed := match[1].strip():
            indent = match[1].index(trimmed[0])
            yield _Line(trimmed, match.start() + indent, indent, number, after_blank, bool(_RULE.fullmatch(trimmed)))
        after_blank = not trimmed


class _Layout:
    """Takes a block at a time from the front of the lines, and looks only a few lines ahead."""

    def __init__(self, text: str, first_line: int) -> None:
        self._text = text
        self._lines = _lines(text, first_line)
        self._ahead: deque[_Line] = deque()
        self._underlines: list[str] = []
        self._indents: list[int] = []
        """Of the list items that are open."""
        self._width = self._width_until = self._no_table_until = 0
        self._is_first = True

    def blocks(self) -> Iterator[tuple[int, Block]]:
        """Each with its start in the text."""
        while line := self._peek():
            if line.is_rule:
                self._ahead.popleft()
                continue
            if columns := self._columns():
                yield from self._table(columns)
            else:
                yield self._heading(line) or self._paragraph(line)
            self._is_first = False

    def _peek(self, index: int = 0) -> _Line | None:
        while len(self._ahead) <= index:
            if (line := next(self._lines, None)) is None:
                return None
            self._ahead.append(line)
        return self._ahead[index]

    def _run(self) -> Iterator[_Line]:
        """The next lines, up to a blank one."""
        for index in range(_LINES_AHEAD):
            if (line := self._peek(index)) is None or (index and line.after_blank):
                return
            yield line

    def _columns(self) -> Columns | None:
        first = self._ahead[0]
        if not has_gaps(first.text) or first.number <= self._no_table_until:
            return None
        lines = list(takewhile(_may_be_row, (line for line in self._run() if not line.is_rule)))
        columns = Columns.of([(line.indent, line.text) for line in lines])
        if lines and not columns:
            self._no_table_until = lines[len(lines) // 4].number
        return columns

    def _table(self, columns: Columns) -> Iterator[tuple[int, Block]]:
        starts = {}

        def rows() -> Iterator[Row]:
            index = 0
            while (line := self._peek()) and (not index or not line.after_blank):
                if index and not (line.is_rule or columns.fit(line.text)):
                    return
                self._ahead.popleft()
                if not line.is_rule:
                    starts[line.number] = line.start
                    below, next_row = self._peek(), self._peek(1)
                    underlined = bool(not index and below and below.is_rule and next_row and not next_row.after_blank)
                    boxed = underlined and (third := self._peek(2)) is not None and third.is_rule
                    header = underlined and not (boxed and third and below and third.text == below.text)
                    yield Row(
                        cells=columns.cells(line.indent, line.text), number=line.number, header=header, text=line.text
                    )
                index += 1

        self._indents.clear()
        for block in table_blocks(rows()):
            yield starts.pop(block.number), block

    def _heading(self, line: _Line) -> tuple[int, Block] | None:
        text, below, skipped = line.text, self._peek(1), 0
        if below is None or len(text) > _LONGEST_HEADING or not re.search(r"[^\W\d]", text):
            return None
        if hashes := _HASHES.match(text):
            skipped, rank = hashes.end(), len(hashes[1])
        elif below.is_rule and not below.after_blank and _underlines(below, line):
            if below.text[0] not in self._underlines:
                self._underlines.append(below.text[0])
            rank = self._underlines.index(below.text[0]) + 1
        elif line.after_blank and _looks_like_heading(line, below):
            numbered = _NUMBERED.match(text)
            rank = _UNMARKED_RANK + (numbered[1].count(".") + 1 if numbered else 0 if text.isupper() else 7)
            rank = 0 if self._is_first and not numbered else rank
        else:
            return None
        self._ahead.popleft()
        self._indents.clear()
        return line.start + skipped, Block(text=text[skipped:], number=line.number, role="heading", level=rank)

    def _paragraph(self, first: _Line) -> tuple[int, Block]:
        if first.after_blank or first.number > self._width_until:
            run = list(self._run())
            self._width, self._width_until = max(len(line.text) for line in run if not line.is_rule), run[-1].number
        bullet = _BULLET.match(first.text)
        role: Role = "item" if bullet else "field" if is_field(first.text) else "paragraph"
        start = first.start + (bullet.end() if bullet and not bullet["number"] else 0)
        last, breaks = self._ahead.popleft(), []
        while (line := self._peek()) and self._continues(first, last, line, role):
            last = self._ahead.popleft()
            breaks.append((line.start - start, line.number))
        text = self._text[start : last.start + len(last.text)]
        block = Block(text=text, number=first.number, role=role, breaks=tuple(breaks))
        if bullet:
            self._indents = [*(indent for indent in self._indents if indent < first.indent), first.indent]
            block.level = len(self._indents) - 1
        else:
            self._indents.clear()
            if last is first and ("   " in text or "\t" in text):
                block.spans = tuple(Span(*piece.span()) for piece in _BETWEEN_WIDE_GAPS.finditer(text))
        return start, block

    def _continues(self, first: _Line, last: _Line, line: _Line, role: Role) -> bool:
        if line.after_blank or line.is_rule or _HASHES.match(line.text) or self._columns():
            return False
        unfinished = not ends_sentence(last.text)
        if _BULLET.match(line.text):
            # A dash or a number may also come first on a wrapped line of prose.
            below = self._peek(1)
            in_list = role == "item" or (below and not below.after_blank and _BULLET.match(below.text))
            return not in_list and unfinished and role != "field" and is_full(last.text, line.text, self._width)
        if role == "field" and is_field(line.text) and line.indent <= first.indent and line.text[0].isupper():
            return False
        if role != "paragraph" and line.indent > first.indent and not is_field(line.text):
            return True
        is_prose = role == "paragraph" and last is not first and (len(first.text) >= 60 or last.text[0].islower())
        if is_prose and unfinished and not is_field(line.text):
            return True
        return runs_on(last.text, line.text, self._width)


def _may_be_row(line: _Line) -> bool:
    """The gap after a bullet, a key or a sentence parts no cells."""
    text = line.text[bullet.end() :] if (bullet := _BULLET.match(line.text)) else line.text
    return has_gaps(re.sub(r":\s++|(?<=[a-z]{3}[.?!])  (?! )", " ", text))


def _underlines(rule: _Line, line: _Line) -> bool:
    return not ends_sentence(line.text.rstrip("?:")) and len(rule.text) <= len(line.text) + 10


def _looks_like_heading(line: _Line, below: _Line) -> bool:
    text = line.text
    if _NUMBERED.match(text) and text.count(" ") < 6 and below.after_blank and not _BULLET.match(below.text):
        text = text.removesuffix(".") if len(below.text) > len(text) + 20 else text  # "1. Definitions."
    if text.endswith((".", ",", ";", ":", "!")) or is_field(text) or "   " in text or text.count(" ") > 9:
        return False
    if _NUMBERED.match(text):
        # A numbered line is a list item if the next one has a number of the same rank.
        is_list = _BULLET.match(below.text) and not below.text.startswith(text.split()[0].rstrip(".") + ".")
        return text.isupper() or (not is_list and (below.after_blank or _is_set_off(text, below.text)))
    if not text[0].isupper():
        return False
    if below.after_blank:
        return True
    if text.isupper():
        return not below.text.isupper() and not runs_on(text, below.text, len(below.text))
    return _is_set_off(text, below.text)


def _is_set_off(text: str, below: str) -> bool:
    return text.count(" ") < 5 and len(below) > 2 * len(text) + 20 and not runs_on(text, below, len(below))
