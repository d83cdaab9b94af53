"""A page's characters to pieces. NumPy finds the runs of like characters, so Python's work is for each run."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mc_reader.documents.pdf.pieces import NARROWEST_SPACE, Page, Piece
from mc_reader.documents.pdf.text_page import TextPage
from mc_reader.documents.typography import raised

_ACCENTS = dict(
    zip(
        "`\xb4\u02c6^\u02dc~\xaf\u02d8\u02d9\xa8\u02da\u02dd\u02c7\xb8\u02db",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{re.escape(''.join(_ACCENTS))}]")
_ACCENT_REACH = 120
_NO_LETTER = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uefff\ufffd]")
# PDFium writes a hyphen at the end of a line as \x02 or \ufffe.
_PLAIN = str.maketrans(
    dict.fromkeys("\x02\ufffe\u2010\u2011", "-")
    | {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
)


class Frame(NamedTuple):
    """From PDF's coordinates to those in which most of the page's text runs from left to right."""

    turns: int
    left: float
    top: float

    def point(self, x: Any, y: Any) -> tuple[Any, Any]:
        along, down = ((x, -y), (y, x), (-x, y), (-y, -x))[self.turns]
        return along - self.left, down - self.top

    def box(self, left: Any, top: Any, right: Any, bottom: Any) -> tuple[Any, Any, Any, Any]:
        (x0, y0), (x1, y1) = self.point(left, top), self.point(right, bottom)
        return np.minimum(x0, x1), np.minimum(y0, y1), np.maximum(x0, x1), np.maximum(y0, y1)


def read_characters(handle: Any, box: Any, number: int) -> tuple[Page | None, Frame]:
    """No page if its fonts do not say which letters their shapes are."""
    source = TextPage(handle)
    text = source.text()
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    inked = np.flatnonzero(((codes > 32) & (codes != 0xA0)) | (codes == 2))
    angles = Counter(round(each) % 4 for each in source.sizes_and_turns(inked[:: len(inked) // 15 + 1])[1].tolist())
    turns = max(angles, key=angles.__getitem__, default=0)
    left, top, right, bottom = map(float, Frame(turns, 0, 0).box(box.left, box.top, box.right, box.bottom))
    frame, page = Frame(turns, left, top), Page(number=number, height=bottom - top)
    if len(_NO_LETTER.findall(text)) > max(len(inked) // 3, 20):
        return None, frame
    edges = np.stack(frame.box(*source.boxes(inked)))
    kept = (edges[2] >= 0) & (edges[0] <= right - left) & (edges[3] >= 0) & (edges[1] <= page.height)
    letters = list(text)
    _join_accents(text, letters, inked, edges, kept)
    if kept.any():
        _add_pieces(page, _runs(letters, inked[kept], edges[:, kept], codes, source, frame, number))
    return page, frame


def _join_accents(text: str, letters: list[str], inked: NDArray, edges: NDArray, kept: NDArray) -> None:
    """TeX draws an accent by itself, over or under its letter."""
    for match in _ACCENT.finditer(text):
        own = int(np.searchsorted(inked, match.start()))
        first = max(own - _ACCENT_REACH, 0)
        left, top, right, bottom = edges[:, first : own + _ACCENT_REACH]
        x, y = (edges[0, own] + edges[2, own]) / 2, (edges[1, own] + edges[3, own]) / 2
        under = np.flatnonzero((left < x) & (x < right) & (top < y) & (y < bottom)) + first
        for index in inked[under[under != own]].tolist():
            accented = unicodedata.normalize("NFC", letters[index].replace("\u0131", "i") + _ACCENTS[match[0]])
            if len(accented) == 1:
                letters[index], letters[match.start()], kept[own] = accented, "", False
                break


type _Run = tuple[Piece, bool, bool]
"""With whether the text has a space before it, and whether it is upright."""


def _runs(
    letters: list[str], inked: NDArray, edges: NDArray, codes: NDArray, source: TextPage, frame: Frame, page: int
) -> Iterator[_Run]:
    starts, apart = _starts(inked, edges, codes, source)
    ends = np.append(starts[1:], len(inked))
    middles = inked[(starts + ends) // 2]
    sizes, turns = source.sizes_and_turns(middles)
    columns = (
        *(inked[starts], middles, inked[ends - 1]),
        *(np.minimum.reduceat(edges[0], starts), np.maximum.reduceat(edges[2], starts)),
        *(frame.point(*source.origins(middles))[1], sizes, apart[starts], abs((turns - frame.turns + 2) % 4 - 2) < 0.1),
    )
    for first, middle, last, left, right, baseline, size, is_apart, upright in zip(
        *(column.tolist() for column in columns), strict=True
    ):
        bold, fixed_width = source.looks(middle)
        for index in (first, last) if bold or fixed_width else ():
            other = source.looks(index) if letters[index].isalnum() else (True, True)
            bold, fixed_width = bold and other[0], fixed_width and other[1]
        text = "".join(letters[first : last + 1])
        if not text.isascii() or "\x02" in text:
            text = text.translate(_PLAIN).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        if text := " ".join(text.split()):
            piece = Piece(
                text=text,
                left=left,
                right=right,
                baseline=baseline,
                size=size,
                page=page,
                bold=bold,
                fixed_width=fixed_width,
                apart=is_apart,
            )
            yield piece, first > 0 and letters[first - 1].isspace(), upright


def _starts(inked: NDArray, edges: NDArray, codes: NDArray, source: TextPage) -> tuple[NDArray, NDArray]:
    """Where the runs start, and for each character whether the gap before it is known not to be a space."""
    left, top, right, bottom = edges
    height = np.maximum(np.minimum((bottom - top)[1:], (bottom - top)[:-1]), 0.01)
    gaps = np.maximum(left[1:] - right[:-1], left[:-1] - right[1:]) / height
    cut = (gaps > 0.55) | (abs(np.diff(bottom)) > 0.2 * height) | (abs(np.diff(top)) > 0.2 * height)
    spaces = np.flatnonzero(gaps > NARROWEST_SPACE)
    level = abs(np.diff(bottom)[spaces]) < 0.2 * height[spaces]
    in_line = level[1:] & level[:-1] & (abs(np.diff(bottom[spaces])) < 1)
    # A justified line may have wide spaces, but then all of them are alike. So may the gaps in a row of figures.
    is_word = codes[inked] > ord("9")
    alike = in_line & (abs(np.diff(gaps[spaces])) < 0.04) & (gaps[spaces[1:]] < 2)
    alike &= is_word[spaces[1:] + 1] | is_word[spaces[1:]]
    cut[spaces[1:][alike]] = cut[spaces[:-1][alike]] = False
    # Where spaces are drawn as characters, a gap without one parts two cells, however narrow it is.
    apart = np.zeros(len(inked), bool)
    if len(spaces) and 3 * source.drawn(inked[spaces[:: len(spaces) // 40 + 1]] + 1).mean() > 1:
        blanks = inked[spaces + 1] - inked[spaces] - 1
        drawn = source.drawn(inked[spaces] + 1)
        unsure = ~drawn & (blanks != 1)
        drawn[unsure] = source.drawn(inked[spaces[unsure] + 1] - 1)
        telling = gaps[spaces] > 0.3
        telling[1:] |= in_line & drawn[:-1]
        telling[:-1] |= in_line & drawn[1:]
        apart[spaces[(blanks > 0) & ~drawn & telling] + 1] = True
    return np.concatenate(([0], np.flatnonzero(cut | apart[1:]) + 1)), apart


def _add_pieces(page: Page, runs: Iterator[_Run]) -> None:
    was_upright = True
    for piece, spaced, upright in runs:
        last = page.pieces[-1] if page.pieces else None
        if upright and last and _is_next(last, piece):
            _append(last, piece)
        elif upright:
            piece.order = len(page.pieces)
            page.pieces.append(piece)
        elif was_upright or _distance(page.asides[-1], piece) > 2 * piece.size:
            page.asides.append(piece)
        else:
            page.asides[-1].extend(piece, spaced)
            page.asides[-1].baseline = piece.baseline
        was_upright = upright


def _is_next(last: Piece, piece: Piece) -> bool:
    shift = abs(last.baseline - piece.baseline)
    small, large = (last.size, piece.size) if last.size < piece.size else (piece.size, last.size)
    is_beside = shift < 0.2 * small or (shift < 0.6 * large and piece.left > last.right - large)
    return is_beside and last.reaches(piece)


def _distance(last: Piece, piece: Piece) -> float:
    return max(piece.left - last.right, last.left - piece.right, abs(piece.baseline - last.baseline))


def _append(last: Piece, piece: Piece) -> None:
    spaced = max(piece.left - last.right, last.left - piece.right) > NARROWEST_SPACE * max(last.size, piece.size)
    if _is_raised(piece, last):
        last.text += (" " * spaced + raised(last.text + " " * spaced, piece.text)).rstrip()
        last.right = max(last.right, piece.right)
    elif len(last.text) <= 3 and _is_raised(last, piece):  # A footnote's own number.
        last.text, last.baseline, last.size = f"[{last.text}]", piece.baseline, piece.size
        last.extend(piece, True)
    else:
        last.extend(piece, spaced)


def _is_raised(piece: Piece, beside: Piece) -> bool:
    return piece.size < 0.9 * beside.size and beside.baseline - piece.baseline > 0.2 * beside.size
