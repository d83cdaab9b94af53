"""A labelled file's bytes to records with their places. The content decides, because files get misnamed."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from mc_reader import limits
from mc_reader.datasets import parquet
from mc_reader.datasets.json_values import json_values
from mc_reader.datasets.tables import table_records, workbook_records
from mc_reader.documents.kinds import unread
from mc_reader.errors import InputError
from mc_reader.files import decode, naming

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def records_in(content: bytes) -> Iterable[tuple[str, object]]:
    if content.startswith(parquet.MAGIC):
        return parquet.parquet_records(content)
    if content.startswith(_ZIP):
        return _zipped_records(content)
    if content.startswith(_OLD_OFFICE):
        raise InputError("this is an Excel 97-2003 workbook, or one with a password; save it as a plain .xlsx")
    return _text_records(decode(content))


def _text_records(text: str) -> Iterable[tuple[str, object]]:
    if not text or text.isspace():
        raise InputError("the file is empty")
    # A table's title row may start with a bracket.
    return json_values(text) if re.match(r'\s*(\{|\[\s*([\[\]{"]|$))', text) else table_records(text)


def _zipped_records(content: bytes) -> Iterator[tuple[str, object]]:
    """A workbook, or files such as doccano's, which has one for each labeller."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        names = archive.namelist()
        if "[Content_Types].xml" in names:
            yield from workbook_records(content)
            return
        if "META-INF/manifest.xml" in names:
            raise unread(".ods")
        size = sum(member.file_size for member in archive.infolist())
        limits.check_limit(size, limits.MAX_FILE_BYTES, "the uncompressed file", "bytes")
        for name in names:
            if not (name.endswith("/") or PurePosixPath(name).name.startswith(".")):
                with naming(name):
                    for place, record in _text_records(decode(archive.read(name))):
                        yield f"{name}, {place}", record
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise InputError(f"the zip archive cannot be read ({error})") from None
