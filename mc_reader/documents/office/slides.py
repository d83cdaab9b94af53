"""PowerPoint to blocks: each slide's title as a heading, its shapes from top to bottom, then the speaker's notes."""

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from mc_reader.documents.blocks import Block, Notice, tidy
from mc_reader.documents.numbered import numbered, only_images
from mc_reader.documents.office.drawings import graphic_blocks, shape_blocks, shape_text
from mc_reader.documents.office.package import Package, integer, is_true

_LONGEST_TITLE = 100
_ROW_HEIGHT = 180_000  # Half a centimetre. Shapes that are nearly level are read from left to right.


def blocks(content: bytes) -> Iterator[Block | Notice]:
    package = Package(content)
    hidden, pictures = [], []
    footers: set[str] = set()
    slides = (each for slides in package.elements(package.main, {"sldIdLst", "extLst"}) for each in slides)
    for number, entry in enumerate((each for each in slides if each.tag == "sldId"), 1):
        part = package.follow(package.main, entry)
        for slide in package.elements(part, {"sld"}):
            if not is_true(slide.get("show", "1")):
                hidden.append(number)
                continue
            found = list(_slide_blocks(package, part, slide, number, footers))
            if not found and slide.find(".//pic") is not None:
                pictures.append(number)
            if found and found[0].role != "heading":  # Or it would be read under the last slide's title.
                yield Block(text=f"Slide {number}", number=number, role="heading", level=1)
            yield from found
    if hidden:
        yield Notice(f"{numbered('slide', hidden)} hidden, and left out")
    if pictures:
        yield Notice(only_images("slide", pictures))


def _slide_blocks(package: Package, part: str, slide: Element, number: int, footers: set[str]) -> Iterator[Block]:
    shapes = list(_shapes(slide.iterfind("cSld/spTree/*")))
    title = _title(shapes)
    if title is not None:
        yield Block(text=tidy(shape_text(title)), number=number, role="heading", level=1)
    for shape in shapes:
        role = _placeholder(shape)
        if shape.tag == "graphicFrame":
            for graphic in shape.iterfind("graphic"):
                yield from graphic_blocks(package, part, graphic, number)
        elif shape is not title and role != "sldNum" and shape_text(shape) not in footers:
            yield from shape_blocks(shape, number, bulleted=role in ("body", "obj"))
            if role in ("ftr", "dt"):
                footers.add(shape_text(shape))
    for shape in package.linked_elements(part, "notesSlide", {"sp"}):
        if _placeholder(shape) in ("body", ""):
            for block in shape_blocks(shape, number):
                block.unit = "notes of slide"
                yield block


def _shapes(elements: Iterable[Element]) -> Iterator[Element]:
    """A file has them from back to front, which is the order in which they were made."""
    for element in sorted(elements, key=_position):
        if any(is_true(each.get("hidden")) for each in element.iterfind("*/cNvPr")):
            continue
        if element.tag in ("sp", "graphicFrame"):
            yield element
        elif element.tag in ("grpSp", "AlternateContent", "Choice"):
            yield from _shapes(element)


def _position(shape: Element) -> tuple[int, int]:
    """A placeholder that was never moved has none of its own, and comes first."""
    corner = shape.find(".//xfrm/off")
    return (-(2**63), 0) if corner is None else (integer(corner.get("y")) // _ROW_HEIGHT, integer(corner.get("x")))


def _placeholder(shape: Element) -> str:
    mark = shape.find("*/nvPr/ph")
    return "" if mark is None else mark.get("type", "obj")


def _title(shapes: list[Element]) -> Element | None:
    """Many decks have plain text boxes for titles."""
    written = [shape for shape in shapes if shape.tag == "sp" and tidy(shape_text(shape))]
    for shape in written:
        if _placeholder(shape) in ("title", "ctrTitle"):
            return shape
    top = shape_text(written[0]).strip() if len(written) > 1 and not _placeholder(written[0]) else ""
    return written[0] if 0 < len(top) <= _LONGEST_TITLE and "\n" not in top and not top.endswith(".") else None
