"""The folder that is served. Clients know its files by their paths within it, and never learn where it lies."""

import codecs
import os
import sys
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mc_reader.collection.collection import Collection
from mc_reader.datasets.requests import Request
from mc_reader.errors import InputError
from mc_reader.reading.options import Options
from mc_reader.reading.reader import Reader
from mc_reader.serving.messages import Folder
from mc_reader.serving.replies import RefusedError, json_bytes
from mc_reader.serving.spool import Spool

_PACKED_STEP = 2**12


class ServedFolder:
    """Each method first picks up the files that have changed, so none may be called in the event loop."""

    def __init__(self, path: str | os.PathLike[str], reader: Reader) -> None:
        self._root = Path(path).resolve()
        if not self._root.is_dir():
            raise InputError(f"{path}: {'this is not a folder' if self._root.exists() else 'there is no such folder'}")
        self._prefix = os.path.join(self._root, "")  # noqa: PTH118  `Path` drops a closing separator.
        self._collection = Collection.open(self._root, reader, confined=True, isolated=True, progress=True, warn=_warn)

    def answer(self, requests: Sequence[Request], options: Options) -> list[Any]:
        results: list[Any] = self._collection.answer([request.question for request in requests], options)
        for request, result in zip(requests, results, strict=True):
            result["id"] = request.id
            answers = [result, *result.get("answers", ())]
            # The result shares `closest` with its first answer, and a name must be changed only once.
            for place in {id(place): place for place in (each.get("closest", each) for each in answers)}.values():
                if "file" in place:
                    place["file"] = self._within(place["file"])
        return results

    def summary(self) -> Folder:
        self._collection.update()
        faults = [self._within(fault) for fault in self._collection.faults]
        return Folder(name=self._root.name, files=len(self._collection.files), faults=faults)

    def text_reply(self, file: str) -> Spool:
        """The text comes from the index: a client's `file` is only ever compared, and never opened."""
        self._collection.update()
        path = next((path for path in self._collection.files if self._within(path) == file), None)
        if path is None:
            raise RefusedError(f"the folder has no file {file[:200]!r} that can be read", 404)
        packed, unpacker, reply = self._collection.packed_text(path), zlib.decompressobj(), Spool()
        # In steps, which bound the memory, and between which other threads can run.
        pieces = (unpacker.decompress(packed[at : at + _PACKED_STEP]) for at in range(0, len(packed), _PACKED_STEP))
        reply.write(b'{"text": "')
        for text in codecs.iterdecode(pieces, "utf-8"):
            reply.write(json_bytes(text)[1:-1])
        reply.write(b'"}')
        return reply

    def _within(self, path: str) -> str:
        """Bytes of a name that are not UTF-8 are spelt out, so that a client can send it back."""
        return os.fsencode(path.removeprefix(self._prefix)).decode(errors="backslashreplace")


def _warn(line: str) -> None:
    print(line, file=sys.stderr)
