"""The Python interface for answering."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any, Self, Unpack

from mc_reader.datasets.example import Example
from mc_reader.datasets.fields import as_passage, as_question, why_unusable
from mc_reader.datasets.requests import Request, parse_requests
from mc_reader.errors import InputError
from mc_reader.locations import SHIPPED_READER
from mc_reader.reading.asks import Ask, Found
from mc_reader.reading.network import Network
from mc_reader.reading.network_reading import read_with
from mc_reader.reading.options import Declining, Options
from mc_reader.reading.results import Result, result_of
from mc_reader.text.passage import Passage


class Reader:
    """Finds the span of a passage that answers a question. It may be called from several threads."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._load_again: partial[Self] | None = None

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None, threads: int | None = None) -> Self:
        """`path` is an exported folder. Without it, the shipped reader is loaded."""
        from mc_reader.reading.exported import SETTINGS, ExportedNetwork

        place = SHIPPED_READER if path is None else Path(path)
        is_archive = place.is_file() or ((place / "vocabulary").is_dir() and not (place / SETTINGS).exists())
        reader = cls(cls._open_archive(place) if is_archive else ExportedNetwork(place, threads))
        reader._load_again = partial(cls.load, path and place.absolute(), threads)
        return reader

    @staticmethod
    def _open_archive(path: Path) -> Network:
        raise InputError(f"{path}: expected an exported reader's folder. `allennlp export` makes one of an archive.")

    def __reduce__(self) -> Any:
        """A pickle holds how the reader was loaded, and not its model."""
        return (self._load_again, ()) if self._load_again else (type(self), (self.network,))

    def answer(self, question: str, passage: str, top_k: int = 1, **declining: Unpack[Declining]) -> Result:
        return self.answer_batch([{"question": question, "passage": passage}], top_k, **declining)[0]

    def answer_batch(
        self, requests: Iterable[Mapping[str, Any]], top_k: int = 1, **declining: Unpack[Declining]
    ) -> list[Result]:
        """One result for each `{"passage", "question", optional "id"}`, in order."""
        return self.answer_examples(parse_requests(requests), Options(top_k=top_k, **declining))

    def answer_examples(self, examples: Sequence[Example | Request], options: Options | None = None) -> list[Result]:
        """For requests that are already checked."""
        options = options or Options()
        asks = [Ask(question=example.question, passages=[Passage.whole(example.passage)]) for example in examples]
        pairs = zip(self.read(asks, options), examples, strict=True)
        return [result_of(found, options, example.id) for found, example in pairs]

    def search(
        self, questions: Sequence[str], passages: Sequence[str], top_k: int = 1, **declining: Unpack[Declining]
    ) -> list[Result]:
        """Each question's best answers in all of `passages` together. `source` is the index of the passage."""
        options = Options(top_k=top_k, **declining)
        if isinstance(questions, str) or isinstance(passages, str) or not (questions and passages):
            raise InputError("search needs a list of questions and a list of passages, neither of them empty")
        texts, asked = list(map(as_passage, passages)), list(map(as_question, questions))
        for passage, question in zip_longest(texts, asked, fillvalue="any text"):
            if cause := why_unusable(passage, question):
                raise InputError(cause)
        whole = [Passage.whole(text) for text in texts]
        asks = [Ask(question=question, passages=whole) for question in asked]
        return [result_of(found, options, with_source=True) for found in self.read(asks, options)]

    def read(self, asks: Sequence[Ask], options: Options) -> list[list[Found]]:
        """Each question's best answers. Every passage that is given is read."""
        return read_with(self.network, asks, options)
