"""A page's characters to pieces. NumPy finds the runs of like characters, so Python's work is for each run."""

import ctypes
import math
import re
import unicodedata
from collections import Counter, deque
from collections.abc import Iterator
from itertools import pairwise, repeat
from typing import Any, NamedTuple

import numpy as np
import pypdfium2.raw as pdfium

from mc_reader.documents.pdf.pieces import NARROWEST_SPACE, Page, Piece
from mc_reader.documents.typography import raised


def _with_addresses(function: Any, *arguments: Any) -> Any:
    """The same function, taking plain addresses. That is quicker, and lets it write straight into an array."""
    prototype = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, *arguments)
    return prototype(ctypes.cast(function, ctypes.c_void_p).value or 0)


_get_box = _with_addresses(pdfium.FPDFText_GetLooseCharBox, ctypes.c_void_p)
_is_generated = _with_addresses(pdfium.FPDFText_IsGenerated)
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
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi\b|-mediital|cmbx|cmb10|sfbx|cmssbx", re.IGNORECASE)
_FIXED_WIDTH = re.compile(rb"mono(?!type)|courier|consol|menlo|nimbusmon|cm\w{0,2}tt|sftt|txtt|t1xtt", re.IGNORECASE)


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
    count, fonts = max(pdfium.FPDFText_CountChars(handle), 0), _Fonts(handle)
    text = _text(handle, count)
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    inked = np.flatnonzero(((codes > 32) & (codes != 0xA0)) | (codes == 2))
    angles = Counter(round(fonts.at(index)[1]) % 4 for index in inked[:: len(inked) // 15 + 1].tolist())
    turns = max(angles, key=angles.__getitem__, default=0)
    left, top, right, bottom = map(float, Frame(turns, 0, 0).box(box.left, box.top, box.right, box.bottom))
    frame, page = Frame(turns, left, top), Page(number=number, height=bottom - top)
    if len(_NO_LETTER.findall(text)) > max(len(inked) // 3, 20):
        return None, frame
    boxes = np.zeros((len(inked), 4), np.float32)
    addresses = range(boxes.ctypes.data, boxes.ctypes.data + boxes.nbytes, 16)
    deque(map(_get_box, repeat(fonts.address), inked.tolist(), addresses), 0)
    edges = np.stack(frame.box(*np.nan_to_num(boxes.astype(float), posinf=0, neginf=0).T))
    kept = (edges[2] >= 0) & (edges[0] <= right - left) & (edges[3] >= 0) & (edges[1] <= page.height)
    letters = list(text)
    _join_accents(text, letters, inked, edges, kept)
    if kept.any():
        _add_pieces(page, _runs(letters, inked[kept], edges[:, kept], codes, fonts, frame, number))
    return page, frame


def _text(handle: Any, count: int) -> str:
    """A character for each of PDFium's indexes."""
    buffer = (ctypes.c_ushort * (2 * count + 1))()
    length = pdfium.FPDFText_GetText(handle, 0, count, buffer) - 1
    if length == count:
        return (
            np.frombuffer(bytes(buffer), np.uint16, count).astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
        )
    return "".join(chr(min(pdfium.FPDFText_GetUnicode(handle, index), 0x10FFFF)) for index in range(count))


def _join_accents(text: str, letters: list[str], inked: np.ndarray, edges: np.ndarray, kept: np.ndarray) -> None:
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


class _Fonts:
    def __init__(self, handle: Any) -> None:
        self._handle, self._matrix, self._name = handle, pdfium.FS_MATRIX(), ctypes.create_string_buffer(128)
        self.address = ctypes.cast(handle, ctypes.c_void_p).value
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._looks: dict[bytes, tuple[bool, bool]] = {}

    def at(self, index: int) -> tuple[float, float]:
        """The size in points, and the direction in quarter turns."""
        matrix = self._matrix
        pdfium.FPDFText_GetMatrix(self._handle, index, matrix)
        scale, size = math.hypot(matrix.a, matrix.b), pdfium.FPDFText_GetFontSize(self._handle, index)
        size = abs(size * (matrix.a * matrix.d - matrix.b * matrix.c)) / (scale or 1)
        return (max(size, 0.01), math.atan2(matrix.b, matrix.a) * 2 / math.pi) if math.isfinite(size) else (1.0, 0.0)

    def drawn(self, indexes: np.ndarray) -> np.ndarray:
        """PDFium adds a space of its own where it sees a gap."""
        return ~np.fromiter(map(_is_generated, repeat(self.address), indexes.tolist()), bool)

    def origin(self, index: int) -> tuple[float, float]:
        pdfium.FPDFText_GetCharOrigin(self._handle, index, self._x, self._y)
        return self._x.value, self._y.value

    def looks(self, index: int) -> tuple[bool, bool]:
        """Bold, and of fixed width. A font's name tells more reliably than its flags and weight."""
        self._name.value = b""
        pdfium.FPDFText_GetFontInfo(self._handle, index, self._name, len(self._name), None)
        name = self._name.value
        if name not in self._looks:
            self._looks[name] = (_BOLD.search(name) is not None, _FIXED_WIDTH.search(name) is not None)
        return self._looks[name]


class _Run(NamedTuple):
    piece: Piece
    spaced: bool
    """Whether the text has a space before it."""
    upright: bool


def _runs(
    letters: list[str], inked: np.ndarray, edges: np.ndarray, codes: np.ndarray, fonts: _Fonts, frame: Frame, page: int
) -> Iterator[_Run]:
    starts, apart = _starts(inked, edges, codes, fonts)
    left, _, right, _ = edges
    lefts, rights = np.minimum.reduceat(left, starts).tolist(), np.maximum.reduceat(right, starts).tolist()
    indexes = inked.tolist()
    for order, (start, end) in enumerate(pairwise([*starts.tolist(), len(indexes)])):
        first, middle, last = indexes[start], indexes[(start + end) // 2], indexes[end - 1]
        (size, turns), (bold, fixed_width) = fonts.at(middle), fonts.looks(middle)
        for index in (first, last) if bold or fixed_width else ():
            other = fonts.looks(index) if letters[index].isalnum() else (True, True)
            bold, fixed_width = bold and other[0], fixed_width and other[1]
        baseline = frame.point(*fonts.origin(middle))[1]
        text = "".join(letters[first : last + 1])
        if not text.isascii() or "\x02" in text:
            text = text.translate(_PLAIN).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        piece = Piece(
            text=" ".join(text.split()),
            left=lefts[order],
            right=rights[order],
            baseline=baseline if math.isfinite(baseline) else 0.0,
            size=size,
            page=page,
            bold=bold,
            fixed_width=fixed_width,
            apart=bool(apart[start]),
        )
        if piece.text:
            yield _Run(piece, first > 0 and letters[first - 1].isspace(), abs((turns - frame.turns + 2) % 4 - 2) < 0.1)


def _starts(inked: np.ndarray, edges: np.ndarray, codes: np.ndarray, fonts: _Fonts) -> tuple[np.ndarray, np.ndarray]:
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
    if len(spaces) and 3 * fonts.drawn(inked[spaces[:: len(spaces) // 40 + 1]] + 1).mean() > 1:
        blank = inked[spaces + 1] - inked[spaces] > 1
        drawn = fonts.drawn(inked[spaces] + 1)
        drawn[~drawn] = fonts.drawn(inked[spaces[~drawn] + 1] - 1)
        telling = gaps[spaces] > 0.3
        telling[1:] |= in_line & drawn[:-1]
        telling[:-1] |= in_line & drawn[1:]
        apart[spaces[blank & ~drawn & telling] + 1] = True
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
    shift, (small, large) = abs(last.baseline - piece.baseline), sorted((last.size, piece.size))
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
