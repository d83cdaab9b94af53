"""PDF to blocks. A PDF only says where each character is drawn, so its structure is worked out from that.

characters -> pieces -> (margins set aside) -> columns -> tables and paragraphs -> blocks
"""

from collections import Counter
from collections.abc import Iterator

from mc_reader.documents.blocks import Block, Notice
from mc_reader.documents.numbered import only_images
from mc_reader.documents.pdf.columns import columns
from mc_reader.documents.pdf.grids import grids_and_lines
from mc_reader.documents.pdf.hyphens import Joiner
from mc_reader.documents.pdf.margins import set_margins_aside
from mc_reader.documents.pdf.paragraphs import Paragraph, paragraphs
from mc_reader.documents.pdf.pieces import Page
from mc_reader.documents.pdf.structure import Part, structured
from mc_reader.extras import needing


def blocks(content: bytes) -> Iterator[Block | Notice]:
    with needing("documents"):
        from mc_reader.documents.pdf.pdfium import read_pages
    pages, notices = read_pages(content)
    sizes: Counter[float] = Counter()
    for (size, length), count in Counter((each.size, len(each.text)) for page in pages for each in page.pieces).items():
        sizes[round(size, 1)] += count * min(length, 60) ** 2  # Prose counts for more than cells.
    body_size = max(sizes, key=sizes.__getitem__, default=10.0)
    joiner = Joiner(piece.text for page in pages for piece in page.pieces)
    set_margins_aside(pages, body_size)
    yield from structured([part for page in pages for part in _parts(page)], body_size, joiner)
    if pictures := [page.number for page in pages if page.is_picture]:
        yield Notice(f"{only_images('page', pictures)}; a scanned PDF needs OCR first")
    yield from notices


def _parts(page: Page) -> Iterator[Part]:
    yield from (Paragraph(lines=[piece], is_aside=True) for piece in page.asides if piece.baseline < page.height / 2)
    for column in columns(page.pieces):
        for index, part in enumerate(grids_and_lines(column)):
            if isinstance(part, list):
                yield from paragraphs(part, column, opens_column=index == 0)
            else:
                yield part
    yield from (Paragraph(lines=[piece], is_aside=True) for piece in page.asides if piece.baseline >= page.height / 2)
