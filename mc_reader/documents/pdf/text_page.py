"""What PDFium knows of a page's characters, as arrays."""

import ctypes
import re
from collections import deque
from functools import lru_cache
from itertools import count, repeat
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

_BOLD = re.compile(rb"bold|black|heavy|demi|-medi\b|-mediital|cmbx|cmb10|sfbx|cmssbx", re.IGNORECASE)
_FIXED_WIDTH = re.compile(rb"mono(?!type)|courier|consol|menlo|nimbusmon|cm\w{0,2}tt|sftt|txtt|t1xtt", re.IGNORECASE)
_ADDRESS = ctypes.c_void_p


def _with_addresses(function: Any, *arguments: Any) -> Any:
    """The same function, taking plain addresses. That is quicker, and lets it write straight into an array."""
    prototype = ctypes.PYFUNCTYPE(function.restype, _ADDRESS, ctypes.c_int, *arguments)
    return prototype(ctypes.cast(function, _ADDRESS).value or 0)


_get_box = _with_addresses(pdfium.FPDFText_GetLooseCharBox, _ADDRESS)
_get_origin = _with_addresses(pdfium.FPDFText_GetCharOrigin, _ADDRESS, _ADDRESS)
_get_matrix = _with_addresses(pdfium.FPDFText_GetMatrix, _ADDRESS)
_get_size = _with_addresses(pdfium.FPDFText_GetFontSize)
_get_font = _with_addresses(pdfium.FPDFText_GetFontInfo, _ADDRESS, ctypes.c_ulong, _ADDRESS)
_is_generated = _with_addresses(pdfium.FPDFText_IsGenerated)


class TextPage:
    """Its methods take the indexes of many characters at once."""

    def __init__(self, handle: Any) -> None:
        self._handle, self._address = handle, ctypes.cast(handle, _ADDRESS).value
        self._name = ctypes.create_string_buffer(128)

    def text(self) -> str:
        """A character for each of PDFium's indexes."""
        size = max(pdfium.FPDFText_CountChars(self._handle), 0)
        buffer = (ctypes.c_ushort * (2 * size + 1))()
        if pdfium.FPDFText_GetText(self._handle, 0, size, buffer) - 1 == size:
            return (
                np.frombuffer(bytes(buffer), np.uint16, size)
                .astype("<u4")
                .tobytes()
                .decode("utf-32-le", "surrogatepass")
            )
        return "".join(chr(min(pdfium.FPDFText_GetUnicode(self._handle, index), 0x10FFFF)) for index in range(size))

    def boxes(self, indexes: NDArray) -> NDArray:
        """(4, characters): left, top, right and bottom."""
        return self._filled(_get_box, indexes, np.zeros((1, len(indexes), 4), np.float32))[0].T

    def origins(self, indexes: NDArray) -> NDArray:
        """(2, characters): x and y."""
        return self._filled(_get_origin, indexes, np.zeros((2, len(indexes))))

    def sizes_and_turns(self, indexes: NDArray) -> tuple[NDArray, NDArray]:
        """In points, and in quarter turns."""
        a, b, c, d, _, _ = self._filled(_get_matrix, indexes, np.zeros((1, len(indexes), 6), np.float32))[0].T
        nominal = np.fromiter(map(_get_size, repeat(self._address), indexes.tolist()), float)
        sizes = abs(np.nan_to_num(nominal, posinf=1, neginf=1) * (a * d - b * c)) / np.hypot(a, b).clip(min=1e-30)
        return sizes.clip(min=0.01), np.arctan2(b, a) * 2 / np.pi

    def drawn(self, indexes: NDArray) -> NDArray:
        """PDFium adds a space of its own where it sees a gap."""
        return ~np.fromiter(map(_is_generated, repeat(self._address), indexes.tolist()), bool)

    def looks(self, index: int) -> tuple[bool, bool]:
        """Of one character."""
        self._name.value = b""
        _get_font(self._address, index, self._name, len(self._name), None)
        return _looks(self._name.value)

    def _filled(self, function: Any, indexes: NDArray, results: NDArray) -> NDArray:
        """`results` has a row for each of the function's outputs, with an item for each character."""
        addresses = (count(row.ctypes.data, row.strides[0]) for row in results)
        deque(map(function, repeat(self._address), indexes.tolist(), *addresses), 0)
        return np.nan_to_num(results.astype(float), posinf=0, neginf=0)


@lru_cache(maxsize=1024)
def _looks(font: bytes) -> tuple[bool, bool]:
    """Bold, and of fixed width. A font's name tells more reliably than its flags and weight."""
    return _BOLD.search(font) is not None, _FIXED_WIDTH.search(font) is not None
