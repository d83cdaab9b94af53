"""Parses a long page a piece at a time, as the tree of a table takes twenty times its bytes."""

import html
import re
from collections.abc import Iterator

from mc_reader.documents.flow import CONTINUED
from mc_reader.extras import needing

with needing("documents"):
    import turbohtml

_PIECE_BYTES = 2**18
_ROW_OR_BLOCK = re.compile(rb"<(tr|p|li|div)[\s>]", re.IGNORECASE)
_ROW = re.compile(rb"<(tr)[\s>]", re.IGNORECASE)
_CUT = "data-mc-reader-cut"


def parsed_pieces(content: bytes) -> Iterator[tuple[turbohtml.Document, int]]:
    """Each tree, with what to add to its line numbers. A piece reopens the elements that the last one left open."""
    encoding, styles, reopened = None, "", ""
    start, size, lines = 0, _PIECE_BYTES, 0
    while True:
        end = start + size + len(styles)
        cut = _ROW.search(content, end, end + _PIECE_BYTES) or _ROW_OR_BLOCK.search(content, end)
        if cut and encoding is None:
            # All of the bytes have a say in it. As one run of text they take little memory.
            encoding = _parse(content[: cut.start()] + b"<plaintext>" + content[cut.start() :], None).encoding
        opening = (styles + reopened).encode("ascii", "xmlcharrefreplace")
        shift = lines - opening.count(b"\n")
        if not cut:
            yield _parse(opening + content[start:], encoding), shift
            return
        page = _parse(opening + content[start : cut.start()] + b"<%b %b>" % (cut[1], _CUT.encode()), encoding)
        marker = page.select_one(f"[{_CUT}]")
        around = (
            [node for node in marker.ancestors if isinstance(node, turbohtml.Element)] if marker is not None else []
        )
        if not around or (cut[1].lower() != b"tr" and any(element.tag in ("td", "th") for element in around)):
            size = 2 * (cut.end() - start)  # It was inside a comment, a script or a cell.
            continue
        styles = "".join(f"<style>{sheet.text}</style>" for sheet in page.select("style"))
        reopened = "".join(map(_start_tag, reversed(around)))
        yield page, shift
        start, size, lines = cut.start(), _PIECE_BYTES + len(reopened), lines + content.count(b"\n", start, cut.start())


def _parse(content: bytes, encoding: str | None) -> turbohtml.Document:
    return turbohtml.parse(content, encoding=encoding, allow_declarative_shadow_roots=False)


def _start_tag(element: turbohtml.Element) -> str:
    kept = (name for name in ("id", "class", "style", "role", "hidden", "open") if name in element.attrs)
    attributes = "".join(f' {name}="{html.escape(element.attr(name) or "")}"' for name in kept)
    return f"<{element.tag}{attributes} {CONTINUED}>"
