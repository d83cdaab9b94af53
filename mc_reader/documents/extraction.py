"""A file of any kind that is read to a `Document`."""

import os

from mc_reader.documents.document import Document
from mc_reader.documents.kinds import kind_of
from mc_reader.files import naming, read_bytes


def read_document(path: str | os.PathLike[str], content: bytes | None = None) -> Document:
    """With `content`, `path` is only its name. A file without text gives an empty document with a notice."""
    name = os.fspath(path)
    with naming(name):
        content = read_bytes(name) if content is None else content
        kind = kind_of(name, content)
        document = Document(name, kind.blocks(content) if content else (), kind.unit)
    if not (document.text or document.notices):
        document.notices.append("it holds no text")
    return document
