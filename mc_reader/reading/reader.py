"""The Python interface for answering."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, Self, Unpack

from mc_reader.datasets.example import Example
from mc_reader.datasets.fields import as_passage, as_question, why_unaskable, why_unreadable, why_unusable
from mc_reader.datasets.requests import Request, parse_requests
from mc_reader.documents.extraction import read_document
from mc_reader.documents.plain import text_passages
from mc_reader.errors import InputError
from mc_reader.reading.asks import Ask, Found
from mc_reader.reading.checking import CHECKER, read_checked
from mc_reader.reading.network import Network
from mc_reader.reading.network_reading import read_with
from mc_reader.reading.opening import model_source, open_network
from mc_reader.reading.options import Declining, Options
from mc_reader.reading.pipeline_call import call_as_pipeline
from mc_reader.reading.results import Result, result_of
from mc_reader.reading.retrieving import ask_of, asks_of, effort_for
from mc_reader.reading.transformer import TransformerNetwork
from mc_reader.retrieval.retriever import retrieve


class Reader:
    """Finds the span of a passage that answers a question. It may be called from several threads."""

    def __init__(self, network: Network, checker: Network | None = None) -> None:
        """A `checker` decides among the sentences that `network` picks."""
        self.network, self.checker = network, checker
        self._load_again: partial[Self] | None = None

    @classmethod
    def load(
        cls, path: str | os.PathLike[str] | None = None, threads: int | None = None, accurate: bool = False
    ) -> Self:
        """`path` is an exported folder, or a Hugging Face QA model's name or folder. The default is the shipped reader.

        With `accurate`, a transformer checks a small reader's candidates. `path` may name either of the two.
        """
        source = None if path is None else model_source(path)
        network = open_network(source, threads, cls._open_archive)
        if not accurate:
            reader = cls(network)
        elif isinstance(network, TransformerNetwork):
            reader = cls(open_network(None, threads, cls._open_archive), network)
        else:
            reader = cls(network, open_network(CHECKER, threads, cls._open_archive))
        reader._load_again = partial(cls.load, source, threads, accurate)
        return reader

    @property
    def accurate(self) -> bool:
        return self.checker is not None

    @staticmethod
    def _open_archive(path: Path) -> Network:
        raise InputError(f"{path}: expected an exported reader's folder. `allennlp export` makes one of an archive.")

    def __reduce__(self) -> Any:
        """A pickle holds how the reader was loaded, and not its model."""
        return (self._load_again, ()) if self._load_again else (type(self), (self.network, self.checker))

    __call__ = call_as_pipeline

    def answer(
        self, question: str, passage: str | os.PathLike[str], top_k: int = 1, **declining: Unpack[Declining]
    ) -> Result:
        """A string is the text itself. A `Path` is a file, whose answers also say where they are in it."""
        if not isinstance(passage, os.PathLike):
            return self.answer_batch([{"question": question, "passage": passage}], top_k, **declining)[0]
        options, document = Options(top_k=top_k, **declining), read_document(passage)
        if cause := why_unusable(document.text, as_question(question)):
            raise InputError(cause if document.text else f"{document.name}: {'; '.join(document.notices)}")
        effort = effort_for(options)
        [retrieved] = retrieve([question], [document.passages()], effort, Path(passage).stem)
        result: Any = result_of(self.read([ask_of(question, retrieved)], options)[0], options)
        for answer in (result, *result.get("answers", ())):
            if answer["answer"]:
                answer |= {"file": document.name, **asdict(document.locate(answer["start"], answer["end"]))}
        return result

    def answer_batch(
        self, requests: Iterable[Mapping[str, Any]], top_k: int = 1, **declining: Unpack[Declining]
    ) -> list[Result]:
        """One result for each `{"passage", "question", optional "id"}`, in order."""
        return self.answer_examples(parse_requests(requests), Options(top_k=top_k, **declining))

    def answer_examples(self, examples: Sequence[Example | Request], options: Options | None = None) -> list[Result]:
        """For requests that are already checked."""
        options = options or Options()
        given = [getattr(each, "passages", ()) for each in examples]  # A corrected sheet's are passages already.
        texts = [(each.question, each.passage) for each, own in zip(examples, given, strict=True) if not own]
        made = iter(asks_of(texts, effort_for(options)))
        asks = [
            Ask(question=each.question, passages=own) if own else next(made)
            for each, own in zip(examples, given, strict=True)
        ]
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
        for index, passage in enumerate(texts):
            if cause := why_unreadable(passage):
                raise InputError(f"passage {index}: {cause}")
        for index, question in enumerate(asked):
            if cause := why_unaskable(question):
                raise InputError(f"question {index}: {cause}")
        retrieved = retrieve(asked, map(text_passages, texts), effort_for(options))
        results = []
        for found, read in zip(self.read(list(map(ask_of, asked, retrieved)), options), retrieved, strict=True):
            found = [replace(each, source=read.entries[each.source].source) for each in found]
            results.append(result_of(found, options, with_source=True))
        return results

    def read(self, asks: Sequence[Ask], options: Options) -> list[list[Found]]:
        """Each question's best answers. Every passage that is given is read."""
        if options.accurate is False or not (self.checker or options.accurate):
            return read_with(self.network, asks, options)
        if self.checker is None:
            raise InputError("accurate answers need a reader that was loaded with --accurate, or accurate=True")
        return read_checked(self.network, self.checker, asks, options)
