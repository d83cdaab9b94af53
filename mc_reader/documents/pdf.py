"""PDF to blocks."""

import re
from collections.abc import Iterator

from mc_reader.documents.blocks import Block
from mc_reader.errors import InputError
from mc_reader.extras import needing


def blocks(content: bytes) -> Iterator[Block]:
    return (Block(text=text, number=number) for number, text in _pdf(content))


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
