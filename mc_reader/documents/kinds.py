"""The kinds of file that are read, and how a file's kind is told."""

import io
import mimetypes
import os
import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module

from mc_reader.documents.blocks import Block, Notice
from mc_reader.errors import InputError
from mc_reader.files import is_binary


@dataclass(frozen=True, kw_only=True)
class Kind:
    name: str
    suffixes: tuple[str, ...]
    module: str
    """The module of this package whose `blocks(content)` reads it. It is imported when first needed."""
    unit: str = "line"
    """What a block's number counts."""
    zipped_folder: str = ""
    """For a zipped kind, the folder in the archive that only this kind has."""

    def blocks(self, content: bytes) -> Iterable[Block | Notice]:
        return import_module(f"{__package__}.{self.module}").blocks(content)


TEXT = Kind(name="text", suffixes=(".txt", ".text", ".rst", ".log", ".adoc"), module="plain")
PDF = Kind(name="PDF", suffixes=(".pdf",), module="pdf", unit="page")
HTML = Kind(name="HTML", suffixes=(".html", ".htm", ".xhtml"), module="html")
KINDS = (
    TEXT,
    Kind(name="Markdown", suffixes=(".md", ".markdown"), module="markdown"),
    HTML,
    Kind(name="CSV", suffixes=(".csv", ".tsv"), module="delimited"),
    Kind(name="e-mail", suffixes=(".eml", ".mht", ".mhtml"), module="mail"),
    PDF,
    Kind(name="Word", suffixes=(".docx", ".docm"), module="office.word", unit="paragraph", zipped_folder="word"),
    Kind(name="PowerPoint", suffixes=(".pptx", ".ppsx"), module="office.slides", unit="slide", zipped_folder="ppt"),
    Kind(name="Excel", suffixes=(".xlsx", ".xlsm"), module="office.excel", unit="row", zipped_folder="xl"),
)
BY_SUFFIX = {suffix: kind for kind in KINDS for suffix in kind.suffixes}

_SAVE_AS = {
    ".doc": ("a Word 97-2003 file", ".docx"),
    ".ppt": ("a PowerPoint 97-2003 file", ".pptx"),
    ".xls": ("an Excel 97-2003 workbook", ".xlsx"),
    ".xlsb": ("a binary Excel workbook", ".xlsx"),
    ".msg": ("an Outlook message", ".eml"),
    ".rtf": ("an RTF file", ".docx"),
    ".odt": ("an OpenDocument text", ".docx"),
    ".odp": ("an OpenDocument presentation", ".pptx"),
    ".ods": ("an OpenDocument spreadsheet", ".xlsx"),
    ".pages": ("a Pages file", ".docx"),
    ".numbers": ("a Numbers file", ".xlsx"),
    ".epub": ("an EPUB book", "PDF"),
    ".ps": ("a PostScript file", "PDF"),
}
_SIGNATURES = {b"{\\rtf": ".rtf", b"%!PS": ".ps", b"\x89PNG": ".png", b"\xff\xd8\xff": ".jpg", b"GIF8": ".gif"}
_MEDIA = {"image": "a picture", "audio": "a sound recording", "video": "a video"}
_MAIL_START = rb"(?:[\w-]++:.*+\n(?:[ \t].*+\n)*+)*?(?:MIME-Version|Received|Message-ID):"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
# "NEWS.Debian" and "GPL-2.0" have none.
_SUFFIX = re.compile(r"\.(?:\d?[a-z][a-z0-9]{0,9}|[A-Z][A-Z0-9]{1,3})")


class UnreadKindError(InputError):
    """The file is of a kind that is not read."""

    def __init__(self, what: str, advice: str = "") -> None:
        super().__init__(f"this is {what}, which is not read" + (f"; {advice}" if advice else ""))
        self.what = what


def suffix_of(name: str) -> str:
    """In lower case. Gzipped files are unpacked as they are read, so ".gz" does not count."""
    stem, suffix = os.path.splitext(name.removesuffix(".gz"))  # noqa: PTH122  It runs for each file of a folder.
    is_suffix = _SUFFIX.fullmatch(suffix) and not stem.endswith(("README", "LICENSE", "LICENCE", "COPYING"))
    return suffix.lower() if is_suffix or suffix.lower() in BY_SUFFIX else ""


def kind_of(name: str, content: bytes) -> Kind:
    """By its first bytes where they tell, else by its name. Any other file is text, unless it is binary."""
    suffix = suffix_of(name)
    if content.startswith(b"%PDF-"):
        return PDF
    if content.startswith(b"PK\x03\x04"):
        return _zipped_kind(suffix, content)
    if content.startswith(_COMPOUND_FILE):
        if suffix in BY_SUFFIX and "EncryptedPackage".encode("utf-16-le") in content:
            raise InputError("it is protected by a password; save a copy without one")
        raise unread(suffix) if suffix in _SAVE_AS else UnreadKindError("an Office 97-2003 file", "save it anew")
    for signature, true_suffix in _SIGNATURES.items():
        if content.startswith(signature):
            raise unread(true_suffix)
    kind = BY_SUFFIX.get(suffix)
    if kind and kind.zipped_folder and content:
        raise InputError(f"it is named as a {kind.name} file, but is not one, or is damaged")
    if kind and kind.unit == "line" and kind.module != "mail" and is_binary(content):
        raise InputError(f"it is named as {kind.name}, but is binary, or UTF-16 without a byte order mark")
    if kind:
        return kind
    if re.match(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)\b", content[:1024], re.IGNORECASE):
        return HTML
    if re.match(_MAIL_START, content[:4096], re.IGNORECASE):
        return BY_SUFFIX[".eml"]
    if is_binary(content):
        raise unread(suffix)
    return TEXT


def unread(suffix: str) -> UnreadKindError:
    if suffix in _SAVE_AS:
        return UnreadKindError(_SAVE_AS[suffix][0], f"save it as {_SAVE_AS[suffix][1]}")
    family = (mimetypes.guess_type(f"file{suffix}", strict=False)[0] or "").partition("/")[0]
    if family in _MEDIA:
        return UnreadKindError(_MEDIA[family], "any text in it needs OCR first" if family == "image" else "")
    return UnreadKindError(f"a {suffix} file" if suffix else "a binary file")


def _zipped_kind(suffix: str, content: bytes) -> Kind:
    try:
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise InputError(f"the file is damaged or cut off ({error})") from None
    folders = {re.split(r"[/\\]", member.filename)[0] for member in members}
    kind = next((kind for kind in KINDS if kind.zipped_folder and kind.zipped_folder in folders), None)
    if kind is None or suffix in _SAVE_AS:
        raise unread(suffix) if suffix in _SAVE_AS else UnreadKindError("a zip archive", "unpack it")
    return kind
