"""Paragraphs and tables to blocks: what runs on from the last column or page, and what is a heading."""

import re
from collections.abc import Iterator
from itertools import pairwise

from mc_reader.documents.blocks import Block, Span, tidy
from mc_reader.documents.lines import ends_sentence
from mc_reader.documents.pdf.grids import Grid
from mc_reader.documents.pdf.hyphens import Joiner
from mc_reader.documents.pdf.paragraphs import Paragraph, carries_on
from mc_reader.documents.pdf.pieces import Piece
from mc_reader.documents.tables import Cell, Row, table_blocks
from mc_reader.documents.typography import NUMBERING, is_filled_field, line_block

type Part = Paragraph | Grid
_LARGER = 1.12
_LONGEST_HEADING = 150
_LONGEST_BOLD_HEADING = 80
_MOST_FOOTNOTES = 40
_FIGURE = re.compile(r"(?!(?:19|20)\d\d$)[\W\d]+")
_SECTION = re.compile(r"(?:[A-Z]|\d+)(?:\.\d+)+")


def structured(parts: list[Part], body_size: float, joiner: Joiner) -> Iterator[Block]:
    parts = _stitched(parts)
    ranks = {id(part): _rank(part, body_size) for part in parts if isinstance(part, Paragraph)}
    levels = {rank: level for level, rank in enumerate(sorted(filter(None, set(ranks.values()))), 1)}
    headings, indents = set(), [0.0]
    for part in parts:
        if isinstance(part, Grid):
            yield from _grid_blocks(part, joiner)
            continue
        first = part.lines[0]
        if len(part.lines) > 1 and all(line.fixed_width for line in part.lines) and part.size != body_size:
            yield Block(text="\n".join(tidy(line.text) for line in part.lines), number=first.page, role="code")
            continue
        text, breaks = joiner.joined(part.lines)
        if part.is_aside and re.sub(r"^(?:chapter )?[\W\d]+", "", text.lower()) in headings:
            continue
        block = line_block(text, first.page)
        if rank := ranks[id(part)]:
            headings.add(re.sub(r"^[\W\d]+", "", text.lower()))
            block = Block(text=text, number=first.page, role="heading", level=levels[rank])
        elif (marker := NUMBERING.match(text)) and marker.end() < len(text) and not marker[0][0].isupper():
            block = Block(text=text, number=first.page, role="item", spans=(Span(marker.end() + 1, len(text)),))
        if block.role == "item":
            indents = [*[indent for indent in indents if indent < first.left - first.size / 2][-8:], first.left]
            block.level = len(indents) - 1
        else:
            indents = []
        block.breaks = breaks
        yield block


def _stitched(parts: list[Part]) -> list[Part]:
    """Footnotes and running headers follow the paragraph or table that they interrupt."""
    stitched: list[Part] = []
    for part in parts:
        if isinstance(part, Paragraph) and not part.opens_column:
            stitched.append(part)
            continue
        size = _first_piece(part).size
        earlier = (each for each in stitched[:-_MOST_FOOTNOTES:-1] if not _is_beside(each, size))
        last = next(earlier, None)
        if isinstance(last, Grid) and isinstance(part, Grid) and _is_same_table(last, part):
            last.rows += part.rows
        elif isinstance(last, Paragraph) and isinstance(part, Paragraph) and _is_same_paragraph(last, part):
            last.lines += part.lines
            last.fills_last_line = part.fills_last_line
        else:
            stitched.append(part)
    return stitched


def _first_piece(part: Part) -> Piece:
    return part.lines[0] if isinstance(part, Paragraph) else next(iter(part.rows[0].values()))[0]


def _is_beside(part: Part, size: float) -> bool:
    return (isinstance(part, Paragraph) and part.is_aside) or _first_piece(part).size < 0.93 * size


def _is_same_paragraph(last: Paragraph, part: Paragraph) -> bool:
    end, start = last.lines[-1], part.lines[0]
    if ends_sentence(end.text) or end.bold != start.bold:
        return False
    return carries_on(last, start, last.fills_last_line and end.text.count(" ") > 3)


def _is_same_table(last: Grid, grid: Grid) -> bool:
    if len(last.columns) != len(grid.columns):
        return False
    end, start = next(iter(last.rows[-1].values()))[0], _first_piece(grid)
    is_new_header = _is_bold(grid.rows[0]) and start.text != _first_piece(last).text
    pairs = zip(last.columns, grid.columns, strict=True)
    return start.page == end.page + 1 and not is_new_header and all(a[0] < b[1] and b[0] < a[1] for a, b in pairs)


def _rank(paragraph: Paragraph, body_size: float) -> tuple[float, int] | None:
    """For a heading, a key that sorts it after those that it comes under."""
    lines = paragraph.lines
    if paragraph.is_aside or len(lines) > 3 or any(line.has_leader for line in lines):
        return None
    text = " ".join(line.text for line in lines)
    if len(text) > _LONGEST_HEADING or not re.search(r"[^\W\d]{2}", text) or text[-1] in ",;":
        return None
    is_sentence = text.endswith(".") and text.count(" ") > 5
    stands_out = all(line.bold for line in lines) or (text.isupper() and NUMBERING.match(text) is not None)
    if paragraph.size >= _LARGER * body_size:
        is_heading = not is_sentence and (stands_out or not is_filled_field(text) or paragraph.size >= 1.4 * body_size)
    else:
        is_heading = (
            stands_out
            and paragraph.size > (0.75 if text.isupper() else 0.95) * body_size
            and len(text) <= _LONGEST_BOLD_HEADING
        )
        is_heading = is_heading and not is_sentence and not is_filled_field(text)
    section = _SECTION.match(text)
    return (-round(paragraph.size), section[0].count(".") if section else 0) if is_heading else None


def _is_bold(row: dict[int, list[Piece]]) -> bool:
    return len(row) > 1 and all(cell[0].bold for cell in row.values())


def _grid_blocks(grid: Grid, joiner: Joiner) -> Iterator[Block]:
    rows = [Row(cells=list(_cells(row, grid, joiner)), number=next(iter(row.values()))[0].page) for row in grid.rows]
    texts = [[cell.text for cell in row.cells if isinstance(cell, Cell)] for row in rows]
    if all(_are_fields(row) for row in texts if len(row) > 1):
        for row, cells in zip(rows, texts, strict=True):
            yield from (line_block(text, row.number) for text in "\t".join(cells).replace(":\t", ": ").split("\t"))
        return
    rows[0].header = _is_bold(grid.rows[0])
    # Headers of groups of columns have the columns' own headers below them.
    if (
        len(rows) > 2
        and len(texts[0]) < len(texts[1])
        and 0 not in grid.rows[0]
        and not any(map(_FIGURE.fullmatch, texts[1]))
    ):
        rows[0].header = rows[1].header = True
    yield from table_blocks(rows)


def _cells(row: dict[int, list[Piece]], grid: Grid, joiner: Joiner) -> Iterator[Cell | str]:
    column = 0
    for own, following in pairwise([*sorted(row), len(grid.columns)]):
        width = 1
        while own + width < following and any(grid.columns[own + width][0] < piece.right for piece in row[own]):
            width += 1
        yield from [""] * (own - column)
        yield Cell(joiner.joined(row[own])[0], width)
        column = own + width


def _are_fields(texts: list[str]) -> bool:
    return all(map(is_filled_field, texts)) or (len(texts) % 2 == 0 and all(key.endswith(":") for key in texts[::2]))
