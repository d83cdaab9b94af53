"""Takes running headers, footers and page numbers out of the flow of the text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from mc_reader.documents.pdf.pieces import Line, Page, Piece, lines_of

_MARGIN = 0.16  # Of the page's height.
_MOST_LINES = 4
_NUMBER = r"\d{1,5}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3})"
_PAGE_NUMBER = re.compile(
    rf"^[-\u2013\u2014 ]*(?:{_NUMBER})(?: ?(?:/|of) ?\d+)?[-\u2013\u2014 ]*$|\bpage \d+(?: ?(?:/|of) ?\d+)?\b",
    re.IGNORECASE,
)
_AT_AN_END = re.compile(r"^\d{1,4}(?= )|(?<= )\d{1,4}$")
_LAST_WRITTEN = 4  # Printed page numbers run at most so far ahead of the file's, unless they stand alone.


def set_margins_aside(pages: list[Page], body_size: float) -> None:
    """Each text is kept where it first appears, as the head of a letter may be all that names its sender."""
    candidates = {page.number: list(_margins(page)) for page in pages}
    seen_on: dict[tuple[str, int], set[int]] = defaultdict(set)
    for line in (line for margins in candidates.values() for margin in margins for line in margin):
        for piece in line:
            for height in (round(piece.baseline / 4) + step for step in (-1, 0, 1)):
                seen_on[_wording(piece), height].add(piece.page)
    kept: Counter[str] = Counter()
    for page in pages:
        for margin in candidates[page.number]:
            for line in margin:
                repeats = [len(seen_on[_wording(piece), round(piece.baseline / 4)]) > 1 for piece in line]
                has_number = any(_is_page_number(piece, again) for piece, again in zip(line, repeats, strict=True))
                is_title = line[0].size > 1.25 * body_size and not kept[_wording(line[0])]
                if is_title or not (has_number or all(repeats)):
                    kept[_wording(line[0])] += is_title
                    continue
                gone = set(map(id, line))
                page.pieces = [piece for piece in page.pieces if id(piece) not in gone]
                page.asides += line
        asides, page.asides = page.asides, []
        for piece in asides:
            if not (piece.text.isdecimal() and len(piece.text) < 6 and int(piece.text) > piece.page + _LAST_WRITTEN):
                piece.text = _wording(piece)  # A higher number may as well be an invoice's as a journal's page.
            if piece.text and not kept[piece.text]:
                kept[piece.text] += 1
                page.asides.append(piece)


def _margins(page: Page) -> Iterator[list[Line]]:
    """The lines near the top, and near the bottom, that a gap parts from the rest."""
    lines = lines_of(page.pieces)
    for inwards, edge in ((lines, 0.0), (lines[::-1], page.height)):
        count = 0
        for index, line in enumerate(inwards[:_MOST_LINES]):
            if abs(line[0].baseline - edge) > _MARGIN * page.height:
                break
            following = inwards[index + 1 : index + 2]
            gap = abs(following[0][0].baseline - line[0].baseline) if following else page.height
            in_table = len(line) > 1 and following and len(following[0]) == len(line) and gap < 3 * line[0].size
            if gap > 1.7 * line[0].size and not in_table:
                count = index + 1
        yield inwards[:count]


def _is_page_number(piece: Piece, repeats: bool) -> bool:
    match = _PAGE_NUMBER.search(piece.text)
    if match is None or (match[0] != piece.text and not repeats and len(piece.text) > 2 * len(match[0])):
        return False
    return repeats or not piece.text.isdecimal() or int(piece.text) <= piece.page + _LAST_WRITTEN


def _wording(piece: Piece) -> str:
    """Without the page's number. Any other number counts: each page may be another invoice."""

    def unless_page(match: re.Match[str]) -> str:
        return "" if -30 < int(match[0]) - piece.page <= _LAST_WRITTEN else match[0]

    return _AT_AN_END.sub(unless_page, _PAGE_NUMBER.sub("", piece.text)).strip(" |-\u2013\u2014\u00b7")
