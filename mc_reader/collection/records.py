"""What an index keeps of a file."""

import json
import zlib
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from mc_reader.documents.document import Document
from mc_reader.documents.excerpt import Excerpt
from mc_reader.documents.extraction import read_document
from mc_reader.errors import InputError
from mc_reader.retrieval.entries import Entry, entries_of
from mc_reader.retrieval.words import WORD
from mc_reader.text.passage import Part, Passage


class Row(NamedTuple):
    """An entry, as it is stored."""

    key: int
    size: int
    words: bytes
    content: str


class Source(NamedTuple):
    """Where a stored entry stands."""

    name: str
    excerpt: Excerpt


@dataclass(kw_only=True)
class Record:
    rows: list[Row] = field(default_factory=list)
    packed_text: bytes = zlib.compress(b"")
    notices: list[str] = field(default_factory=list)
    fault: str = ""
    """Why the file could not be read."""
    may_pass: bool = False
    """The fault is not in the file's content, so it is tried again."""


def record_of_file(path: str) -> Record:
    try:
        return record_of(read_document(path))
    except InputError as error:
        first: BaseException = error
        while first.__context__:
            first = first.__context__
        may_pass = isinstance(first, ImportError | MemoryError) or bool(getattr(first, "errno", None))
        return Record(fault=str(error).removeprefix(f"{path}: "), may_pass=may_pass)


def record_of(document: Document) -> Record:
    title, rows = PurePath(document.name).stem, []
    for passage in document.passages():
        for entry in entries_of(passage, title):
            content = [entry.passage.text, entry.passage.parts, entry.ends, document.excerpt(entry.passage)]
            written = json.dumps(content, ensure_ascii=False, separators=(",", ":"))
            rows.append(Row(entry.key, len(entry.passage.text), entry.words.tobytes(), written))
    return Record(rows=rows, packed_text=zlib.compress(document.text.encode(), 1), notices=document.notices)


def entry_of(name: str, words: bytes, content: str) -> Entry:
    text, parts, ends, excerpt = json.loads(content)
    passage = Passage(text, tuple(Part(*part) for part in parts))
    return Entry(passage=passage, ends=ends, words=np.frombuffer(words, WORD), source=Source(name, Excerpt(*excerpt)))
