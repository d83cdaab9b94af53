"""The Python interface for asking files and folders."""

import logging
import os
import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import Self, Unpack

from mc_reader.collection.index import Index
from mc_reader.collection.results import FileResult, file_result
from mc_reader.collection.store import Store
from mc_reader.collection.updating import DocumentsAtHand, FollowedFiles
from mc_reader.datasets.fields import as_question, why_unaskable
from mc_reader.documents.document import Document
from mc_reader.errors import InputError
from mc_reader.reading.options import Declining, Options
from mc_reader.reading.reader import Reader
from mc_reader.reading.retrieving import ask_of, effort_for
from mc_reader.retrieval.retriever import Retrieved, Retriever

_QUESTIONS_AT_ONCE = 256
logger = logging.getLogger(__name__)
type PathLike = str | os.PathLike[str]


class Collection:
    """Files that compete for one answer. It may be called from several threads."""

    def __init__(self, index: Index, reader: Reader | None = None) -> None:
        self.reader = reader or Reader.load()
        self._index = index

    @classmethod
    def open(
        cls,
        paths: PathLike | Iterable[PathLike],
        reader: Reader | None = None,
        *,
        confined: bool = False,
        isolated: bool = False,
        progress: bool = False,
        warn: Callable[[str], object] = logger.warning,
    ) -> Self:
        """Reads files and folders, or only what has changed if the folder has a saved index.

        `confined` leaves out links that lead out of a folder. `isolated` reads even a few files in another process.
        `progress` shows a bar on a terminal. `warn` is told, once, of each file that is left out or cannot be read.
        """
        if isinstance(reader, str | os.PathLike):
            raise InputError(f"{reader}: expected a Reader here. Give several files and folders as one list.")
        roots = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
        if not roots:
            raise InputError("a collection needs at least one file or folder")
        source = FollowedFiles(roots, confined=confined, isolated=isolated, progress=progress)
        return cls(Index(source, warn), reader)

    @classmethod
    def of(cls, documents: Iterable[Document], reader: Reader | None = None) -> Self:
        """For documents that are already read. Their names must differ."""
        return cls(Index(DocumentsAtHand(documents), logger.warning), reader)

    def ask(self, question: str, top_k: int = 1, **declining: Unpack[Declining]) -> FileResult:
        """Changed, new and deleted files are picked up first."""
        return self.ask_batch([question], top_k, **declining)[0]

    def ask_batch(self, questions: Iterable[str], top_k: int = 1, **declining: Unpack[Declining]) -> list[FileResult]:
        """One result for each question, in order. It is quicker than asking them one by one."""
        if isinstance(questions, str):
            raise InputError("ask_batch needs a list of questions")
        return self.answer(list(questions), Options(top_k=top_k, **declining))

    def answer(self, questions: Sequence[str], options: Options, *, update: bool = True) -> list[FileResult]:
        """Without `update`, the files are taken to be as they were last seen."""
        for question in questions:
            if cause := why_unaskable(as_question(question)):
                raise InputError(cause)
        results = []
        for start in range(0, len(questions), _QUESTIONS_AT_ONCE):
            results += self._answer(questions[start : start + _QUESTIONS_AT_ONCE], options, update and not start)
        return results

    @property
    def files(self) -> list[str]:
        """The files that could be read, as of the last question."""
        return list(self._index.contents.paths.values())

    @property
    def faults(self) -> list[str]:
        """A message for each that could not."""
        return list(self._index.contents.faults)

    @property
    def is_empty(self) -> bool:
        """Whether none of them holds any text."""
        return not self._index.contents.entries

    def update(self) -> None:
        """Picks up changed, new and deleted files, as a question does."""
        self._index.use(lambda store: None)

    def text(self, file: PathLike) -> str:
        """The text in which `start` and `end` count. `file` is one of `files`: no other is opened."""
        return zlib.decompress(self.packed_text(os.fspath(file))).decode()

    def packed_text(self, file: str) -> bytes:
        """The same as UTF-8, compressed by zlib."""

        def find(store: Store) -> bytes:
            for name, path in self._index.contents.paths.items():
                if path == file:
                    return store.packed_text(name)
            raise InputError(f"{file}: this is not a file of the collection")

        return self._index.use(find)

    def _answer(self, questions: Sequence[str], options: Options, update: bool) -> list[FileResult]:
        def retrieve(store: Store) -> tuple[list[Retrieved], dict[str, str]]:
            retriever, effort = Retriever(store), effort_for(options)
            return [retriever(question, effort) for question in questions], self._index.contents.paths

        retrieved, paths = self._index.use(retrieve, update=update)
        found = self.reader.read(list(map(ask_of, questions, retrieved)), options)
        return [file_result(*pair, paths, options) for pair in zip(found, (r.entries for r in retrieved), strict=True)]
