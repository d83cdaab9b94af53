"""The text of shapes, tables, charts and SmartArt, which all three programs save alike (DrawingML)."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from mc_reader.documents.blocks import Block, tidy
from mc_reader.documents.office.number_formats import shown
from mc_reader.documents.office.package import Package, integer, is_true
from mc_reader.documents.tables import Cell, Row, table_blocks
from mc_reader.documents.typography import line_block, raised, unwrapped


def shape_blocks(shape: Element, number: int, bulleted: bool = False) -> Iterator[Block]:
    """`bulleted` says whether its paragraphs have bullets unless they turn them off."""
    for paragraph in shape.iter("p"):
        style = paragraph.find("pPr")
        marks = {mark.tag for mark in (() if style is None else style)}
        for line in filter(None, map(tidy, unwrapped(_paragraph_text(paragraph)))):
            if "buNone" not in marks and (bulleted or marks & {"buChar", "buAutoNum", "buBlip"}):
                depth = 0 if style is None else max(integer(style.get("lvl")), 0)
                yield Block(text=line, number=number, role="item", level=depth)
            else:
                yield line_block(line, number)


def shape_text(shape: Element) -> str:
    """A line for each paragraph."""
    return "\n".join(line for paragraph in shape.iter("p") for line in unwrapped(_paragraph_text(paragraph)))


def graphic_blocks(package: Package, part: str, graphic: Element, number: int) -> Iterator[Block]:
    for table in graphic.iterfind("graphicData/tbl"):
        yield from table_blocks(_table_rows(table, number))
    for chart in graphic.iterfind("graphicData/chart"):
        yield from table_blocks(_chart_rows(package, package.follow(part, chart), number))
    for diagram in graphic.iterfind("graphicData/relIds"):
        for point in package.elements(package.follow(part, diagram, "dm"), {"pt"}):
            yield from shape_blocks(point, number, bulleted=True)


def _paragraph_text(paragraph: Element) -> str:
    pieces = [""]
    for run in paragraph:
        looks = {} if (style := run.find("rPr")) is None else style.attrib
        text = "\n" if run.tag == "br" else "".join(each.text or "" for each in run.iter("t"))
        if text and run.get("type") != "slidenum" and looks.get("strike", "noStrike") == "noStrike":
            pieces.append(raised("".join(pieces[-3:]), text) if integer(looks.get("baseline")) > 0 else text)
    return "".join(pieces)


def _table_rows(table: Element, number: int) -> Iterator[Row]:
    has_header = any(is_true(style.get("firstRow")) for style in table.iterfind("tblPr"))
    for index, row in enumerate(table.iterfind("tr")):
        cells = [
            Cell(shape_text(cell), integer(cell.get("gridSpan"), 1), integer(cell.get("rowSpan"), 1))
            for cell in row.iterfind("tc")
            if not (is_true(cell.get("hMerge")) or is_true(cell.get("vMerge")))
        ]
        # Every new table has a header row, also one that is then filled with keys and values.
        yield Row(cells=cells, number=number, header=has_header and index == 0 and len(cells) > 2)


def _chart_rows(package: Package, part: str, number: int) -> Iterator[Row]:
    """Its title, then a row for each value, from the copy of the data that a chart keeps."""
    for element in package.elements(part, {"title", "ser", "catAx", "valAx", "dateAx"}):
        if element.tag == "title":
            yield Row(cells=[tidy(shape_text(element))], number=number)
        elif element.tag == "ser" and (values := _points(element.find("val"))):
            names = _points(element.find("cat"))
            series = " ".join(name.text or "" for name in element.iterfind("tx//v"))
            yield from (
                Row(cells=[f"{names.get(index, '')} {series}".strip() + ":", value], number=number)
                for index, value in values.items()
            )


def _points(data: Element | None) -> dict[str, str]:
    if data is None:
        return {}
    code = data.findtext(".//formatCode")
    points: dict[str, str] = {}
    for point in data.iter("pt"):
        text = point.findtext("v", "")
        is_figure = code is not None and len(text) < 40 and text.removeprefix("-").replace(".", "", 1).isdecimal()
        points.setdefault(point.get("idx", ""), shown(float(text), code or "") if is_figure else text)
    return points
