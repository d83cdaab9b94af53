"""Word to blocks. A footnote or a text box follows the paragraph that it belongs to."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from xml.etree.ElementTree import Element

from mc_reader.documents.blocks import Block, Notice, Span, tidy
from mc_reader.documents.office.drawings import graphic_blocks
from mc_reader.documents.office.package import Package, attribute, integer
from mc_reader.documents.office.word_runs import Runs, is_shown
from mc_reader.documents.office.word_styles import Numbering, Properties, Styles, is_on
from mc_reader.documents.tables import Cell, Row, table_blocks
from mc_reader.documents.typography import BULLET, NUMBERING, is_filled_field, line_block, unwrapped

_BODY_TEXT = 9  # The outline level of what is not a heading.
_LONGEST_HEADING = 200
_LONGEST_BOLD_HEADING = 80
_LONGEST_CELL = 3000
_PAGE_NUMBER = re.compile(r"(?:page|\W)*+\d*+(?:\W*+(?:of)?\W*+\d+)?\W*+", re.IGNORECASE)


def blocks(content: bytes) -> Iterator[Block | Notice]:
    package = Package(content)
    word = _Word(package)
    yield from word.margins()
    yield from word.body()
    if any(each.text for each in package.linked_elements(package.main, "comments", {"t"})):
        yield Notice("its comments are left out")
    if package.linked(package.main, "aFChunk"):
        yield Notice("it embeds another file, which is left out; open it in Word and save it")


class _Word:
    def __init__(self, package: Package) -> None:
        self._package, self._part = package, package.main
        self._styles, self._numbering = Styles(package), Numbering(package)
        self._notes = {
            (f"{kind}Reference", attribute(note, "id")): (part, note)
            for kind in ("footnote", "endnote")
            for part in package.linked(package.main, f"{kind}s")
            for note in package.elements(part, {kind})
        }
        self._number = 1

    def margins(self) -> Iterator[Block]:
        """Each line of the headers and footers once: a letter has its sender there."""
        seen = set()
        for kind in ("header", "footer"):
            for number, part in enumerate(self._package.linked(self._package.main, kind), 1):
                self._part = part
                for block in self._blocks(self._streamed()):
                    for text in block.text.split("\t"):
                        if text not in seen and not _PAGE_NUMBER.fullmatch(text):
                            seen.add(text)
                            line = line_block(text, number)
                            line.unit = kind
                            yield line

    def body(self) -> Iterator[Block]:
        self._part, self._number = self._package.main, 1
        return self._blocks(self._streamed())

    def _streamed(self) -> Iterator[Element]:
        return self._package.elements(self._part, {"p", "tr", "sdt", "Fallback"}, ends={"tbl"})

    def _blocks(self, elements: Iterable[Element]) -> Iterator[Block]:
        for is_row, run in groupby(self._flow(elements), lambda each: isinstance(each, Row)):
            if is_row:
                yield from table_blocks(row for row in run if isinstance(row, Row))
            else:
                yield from (block for block in run if isinstance(block, Block))

    def _flow(self, elements: Iterable[Element]) -> Iterator[Block | Row | None]:
        """`None` ends a table. The notes of its cells wait until then, or they would part it from its header."""
        runs = Runs()
        above: dict[int, str] = {}
        waiting: list[Block] = []
        for element in _flattened(elements):
            if element.tag == "p":
                looks = self._styles.of_paragraph(element)
                runs.add(element, self._styles, looks)
                if element.find("pPr/rPr/del") is None:  # Else its end is deleted, and it runs on.
                    yield from self._paragraph(runs, looks)
                    yield from self._attached(runs)
                    runs = Runs()
            elif element.tag == "tbl":
                yield from (None, *waiting)
                above.clear()
                waiting.clear()
            elif element.find("trPr/del") is None:
                yield from self._row(element, above, waiting)
        yield from self._paragraph(runs, {})
        yield from waiting

    def _paragraph(self, runs: Runs, looks: Properties) -> Iterator[Block | Row]:
        typed, label = "".join(runs.pieces), self._label(looks)
        text, number, role = tidy(typed), self._number, looks.get("role")
        if not text or role == "contents":
            return
        self._number += 1
        level = 0 if role == "title" else integer(looks.get("outlineLvl"), _BODY_TEXT) % (_BODY_TEXT + 1) + 1
        looks_like_heading = runs.all_bold and len(text) <= _LONGEST_BOLD_HEADING and not is_filled_field(text)
        if (level <= _BODY_TEXT and len(text) <= _LONGEST_HEADING) or (
            looks_like_heading and not role and text[-1] not in ".,;" and not re.search(r"\S\s*[\t\n]\s*\S", typed)
        ):
            yield Block(text=f"{label or ''} {text}".strip(), number=number, role="heading", level=level)
        elif label is not None:
            for index, line in enumerate(filter(None, map(tidy, unwrapped(typed)))):
                start = f"{label} " if label and not index else ""
                spans, depth = (Span(len(start), len(start + line)),), max(integer(looks.get("ilvl")), 0)
                yield Block(text=start + line, number=number, role="item", level=depth, spans=spans)
        elif role == "code":
            yield Block(text="\n".join(map(tidy, typed.split("\n"))).strip(), number=number, role="code")
        else:
            for line in unwrapped(typed):
                yield from _typed_line(line, number)

    def _label(self, looks: Properties) -> str | None:
        """`None` outside a list."""
        key = looks.get("numId", "0")
        return None if key == "0" else tidy(self._numbering.next_label(key, integer(looks.get("ilvl"))))

    def _attached(self, runs: Runs) -> Iterator[Block]:
        part, number = self._part, max(self._number - 1, 1)
        for element in runs.attached:
            if element.tag == "graphic":
                yield from graphic_blocks(self._package, part, element, number)
                continue
            following = self._number
            self._part, inner = self._notes.pop((element.tag, attribute(element, "id")), (part, element))
            if part == self._package.main or element.tag == "txbxContent":  # A note has no notes.
                for block in self._blocks(inner):
                    block.number = number
                    if block.role == "heading":  # It does not head the text that follows the box.
                        block.role, block.level = "paragraph", 0
                    yield block
            self._part, self._number = part, following

    def _row(self, row: Element, above: dict[int, str], waiting: list[Block]) -> Iterator[Block | Row | None]:
        cells = list(_flattened(row, ("tc",)))
        if len(cells) == 1 < len(cells[0].findall("p")) or any(map(_is_layout, cells)):
            for cell in cells:
                yield from (None, *self._blocks(cell))
            return
        column = max(integer(attribute(row.find("trPr/gridBefore"))), 0)
        given, all_bold = [Cell("", column)] if column else [], True
        for cell in cells:
            lines = []
            for paragraph in _flattened(cell, ("p",)):
                runs, looks = Runs(), self._styles.of_paragraph(paragraph)
                runs.add(paragraph, self._styles, looks)
                lines += unwrapped(f"{self._label(looks) or ''} {''.join(runs.pieces)}")
                waiting += self._attached(runs)
                all_bold = all_bold and runs.all_bold
            text, merge = "\n".join(lines), cell.find("tcPr/vMerge")
            if merge is not None and attribute(merge) != "restart":
                text = above.get(column, "") if len(above.get(column, "")) <= _LONGEST_HEADING else ""
            width = max(integer(attribute(cell.find("tcPr/gridSpan"))), 1)
            given.append(Cell(text, width))
            above[column] = text
            column += width
        is_header = is_on({each.tag: attribute(each) for each in row.iterfind("trPr/*")}, "tblHeader")
        yield Row(cells=given, number=self._number, header=is_header or (all_bold and len(cells) > 1))
        self._number += 1


def _flattened(elements: Iterable[Element], tags: tuple[str, ...] = ("p", "tr", "tbl")) -> Iterator[Element]:
    """Looks into content controls and the like. A table comes after its rows."""
    for element in filter(is_shown, elements):
        if element.tag == "tbl" or element.tag not in tags:
            yield from _flattened(element, tags)
        if element.tag in tags:
            yield element


def _is_layout(cell: Element) -> bool:
    """People lay out whole pages with tables."""
    return cell.find("tbl") is not None or sum(len(text.text or "") for text in cell.iter("t")) > _LONGEST_CELL


def _typed_line(line: str, number: int) -> Iterator[Block | Row]:
    """Tabs make columns, except after a typed bullet, number or key."""
    parts: list[str] = []
    for part in filter(None, map(tidy, line.split("\t"))):
        is_marker = len(parts) == 1 and (BULLET.fullmatch(f"{parts[0]} ") or NUMBERING.fullmatch(parts[0]))
        if is_marker or (parts and parts[-1].endswith(":") and not part.endswith(":")):
            parts[-1] += f" {part}"
        else:
            parts.append(part)
    if len(parts) > 1 and not any(map(is_filled_field, parts)):
        yield Row(cells=parts, number=number)
    else:
        yield from (line_block(part, number) for part in parts)
