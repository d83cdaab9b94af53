"""Opens a PDF and its pages with PDFium."""

import ctypes
import os
import threading
from contextlib import ExitStack
from typing import Any

import pypdfium2.raw as pdfium

from mc_reader import limits
from mc_reader.documents.blocks import Notice
from mc_reader.documents.numbered import numbered
from mc_reader.documents.pdf.characters import read_characters
from mc_reader.documents.pdf.forms import add_filled_in
from mc_reader.documents.pdf.pieces import Page
from mc_reader.errors import InputError

# PDFium may be in only one thread at a time, even for different files. pypdfium2's own classes are not used, as
# the garbage collector would close them in any thread.
_LOCK = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_LOCK.acquire, after_in_parent=_LOCK.release, after_in_child=_LOCK.release)

_LITTLE_TEXT = 300
_OUTLINED_TEXT = 200  # So many shapes, and no text: the letters are drawn as curves.
_CAUSES = {
    pdfium.FPDF_ERR_PASSWORD: "it is protected by a password; save a copy without one",
    pdfium.FPDF_ERR_SECURITY: "it is protected by a rights manager; save a copy without protection",
}


def read_pages(content: bytes) -> tuple[list[Page], list[Notice]]:
    with _LOCK:
        document = pdfium.FPDF_LoadMemDocument64(content, len(content), None)
        if not document:
            raise InputError(
                _CAUSES.get(pdfium.FPDF_GetLastError(), "the PDF cannot be read: it is damaged or cut off")
            )
        count, form_type = pdfium.FPDF_GetPageCount(document), pdfium.FPDF_GetFormType(document)
        attachments = pdfium.FPDFDoc_GetAttachmentCount(document)
        callbacks = pdfium.FPDF_FORMFILLINFO(version=2)  # None is set, so a form's scripts do not run.
        form = pdfium.FPDFDOC_InitFormFillEnvironment(document, callbacks)
    pages, damaged, size = [], [], 0
    try:
        limits.check_limit(count, limits.MAX_PAGES, "the PDF", "pages")
        for number in range(1, count + 1):
            with _LOCK:  # For a page at a time, so that a long file does not hold up a short one.
                page = _read_page(document, form, number)
            if page is None:
                damaged.append(number)
                continue
            pages.append(page)
            size += sum(len(piece.text) for piece in page.pieces)
            limits.check_limit(size, limits.MAX_DOCUMENT_CHARACTERS, "the text", "characters")
    finally:
        with _LOCK:
            pdfium.FPDFDOC_ExitFormFillEnvironment(form)
            pdfium.FPDF_CloseDocument(document)
    notices = (
        [f"{numbered('page', damaged)} damaged, or in fonts that name no letters, and left out"] if damaged else []
    )
    if attachments > 0:
        notices.append("the files attached to it are left out")
    if form_type == pdfium.FORMTYPE_XFA_FULL:
        notices.append("it is an XFA form, whose values are left out; print it to a PDF")
    return pages, list(map(Notice, notices))


def _read_page(document: Any, form: Any, number: int) -> Page | None:
    with ExitStack() as stack:
        if not (handle := pdfium.FPDF_LoadPage(document, number - 1)):
            return None
        stack.callback(pdfium.FPDF_ClosePage, handle)
        if not (text := pdfium.FPDFText_LoadPage(handle)):
            return None
        stack.callback(pdfium.FPDFText_ClosePage, text)
        box = pdfium.FS_RECTF()
        pdfium.FPDF_GetPageBoundingBox(handle, ctypes.byref(box))
        page, frame = read_characters(text, box, number)
        if page is not None:
            add_filled_in(page, handle, form, frame)
            if sum(len(piece.text) for piece in page.pieces) < _LITTLE_TEXT:
                page.has_image = _has_image(handle)
        return page


def _has_image(handle: Any) -> bool:
    count = pdfium.FPDFPage_CountObjects(handle)
    kinds = (pdfium.FPDFPageObj_GetType(pdfium.FPDFPage_GetObject(handle, index)) for index in range(count))
    return count > _OUTLINED_TEXT or any(
        kind in (pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_FORM) for kind in kinds
    )
