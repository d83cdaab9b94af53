"""What was filled into a form or typed onto a page. Neither is part of the page's own text."""

import ctypes
import math
import re
from collections.abc import Callable
from typing import Any

import pypdfium2.raw as pdfium

from mc_reader.documents.blocks import tidy
from mc_reader.documents.pdf.characters import Frame
from mc_reader.documents.pdf.pieces import Page, Piece

_NOT_SHOWN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_WRITTEN = (pdfium.FPDF_FORMFIELD_TEXTFIELD, pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)
_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_BLANK = re.compile(r"_{3,}|\.{5,}")
_SIZE = 10.0
_NEIGHBOURS = 2000  # A form's page has a few hundred pieces.


def add_filled_in(page: Page, handle: Any, form: Any, frame: Frame) -> None:
    labels, rectangle = page.pieces[:_NEIGHBOURS], pdfium.FS_RECTF()
    for index in range(pdfium.FPDFPage_GetAnnotCount(handle)):
        annotation = pdfium.FPDFPage_GetAnnot(handle, index)
        try:
            if value := _value(annotation, form):
                pdfium.FPDFAnnot_GetRect(annotation, rectangle)
                box = frame.box(rectangle.left, rectangle.top, rectangle.right, rectangle.bottom)
                name = tidy(_string(pdfium.FPDFAnnot_GetFormFieldAlternateName, form, annotation))
                _place(page, labels, value, name, *(float(edge) if math.isfinite(edge) else 0.0 for edge in box))
        finally:
            pdfium.FPDFPage_CloseAnnot(annotation)


def _value(annotation: Any, form: Any) -> str:
    subtype = pdfium.FPDFAnnot_GetSubtype(annotation)
    if subtype not in (pdfium.FPDF_ANNOT_FREETEXT, pdfium.FPDF_ANNOT_WIDGET):
        return ""
    if pdfium.FPDFAnnot_GetFlags(annotation) & _NOT_SHOWN:
        return ""
    if subtype == pdfium.FPDF_ANNOT_FREETEXT:
        return tidy(_string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents"))
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind in _TICKED:
        return "☐" if _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"AS") in ("", "Off") else "☒"
    if kind not in _WRITTEN:
        return ""
    if kind == pdfium.FPDF_FORMFIELD_TEXTFIELD:
        if pdfium.FPDFAnnot_GetFormFieldFlags(form, annotation) & pdfium.FPDF_FORMFLAG_TEXT_PASSWORD:
            return ""
    elif chosen := [
        _string(pdfium.FPDFAnnot_GetOptionLabel, form, annotation, index)  # The value may be only a code.
        for index in range(pdfium.FPDFAnnot_GetOptionCount(form, annotation))
        if pdfium.FPDFAnnot_IsOptionSelected(form, annotation, index)
    ]:
        return tidy(", ".join(chosen))
    return tidy(_string(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation))


def _string(function: Callable[..., int], *arguments: Any) -> str:
    size = function(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2 + 1))()
    function(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "ignore").rstrip("\0")


def _place(
    page: Page, labels: list[Piece], value: str, name: str, left: float, top: float, right: float, bottom: float
) -> None:
    """Puts a value in the blank that it covers, or after its label."""
    level = [piece for piece in labels if top < piece.baseline - 0.3 * piece.size < bottom]
    for piece in level:
        if piece.left < (left + right) / 2 < piece.right and (blanks := list(_BLANK.finditer(piece.text))):
            place = (left - piece.left) / (piece.right - piece.left) * len(piece.text)
            blank = min(blanks, key=lambda match: abs(match.start() - place))
            piece.text = tidy(f"{piece.text[: blank.start()]} {value} {piece.text[blank.end() :]}")
            return
    is_box = value in "☒☐"
    before = max((piece for piece in level if piece.right <= left + piece.size), key=lambda p: p.right, default=None)
    after = min((piece for piece in level if piece.left >= right - piece.size), key=lambda p: p.left, default=None)
    if after and after.left - right < 2 * after.size and is_box:
        after.text, after.left = f"{value} {after.text}", left
    elif before and (before.text.endswith(":") or left - before.right < 2 * before.size):
        before.text, before.right = f"{before.text} {value}", right
    else:
        beside = before or after
        page.pieces.append(
            Piece(
                text=f"{name.removesuffix(':')}: {value}" if name and not before else value,
                left=left,
                right=right,
                baseline=beside.baseline if beside else min(bottom - 2, top + 1.2 * _SIZE),
                size=beside.size if beside else _SIZE,
                page=page.number,
                order=len(page.pieces),
            )
        )
