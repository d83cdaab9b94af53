"""The Python interface for answering."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from mc_reader import limits
from mc_reader.datasets.example import Example
from mc_reader.datasets.fields import as_passage, as_question, why_unusable
from mc_reader.datasets.requests import Request, parse_requests
from mc_reader.errors import InputError
from mc_reader.locations import SHIPPED_READER
from mc_reader.reading.network import Network
from mc_reader.reading.ranking import Candidate, Ranking, Reading
from mc_reader.reading.scheduling import Task, read_all
from mc_reader.text.tokens import Tokens
from mc_reader.text.windowed_text import WindowedText

_TASKS_AT_ONCE = 50_000
_REQUESTS_AT_ONCE = 2048
_CHARACTERS_AT_ONCE = 4_000_000


class Answer(TypedDict):
    """`passage[start:end] == answer`. "No answer" is an empty `answer` from 0 to 0."""

    answer: str
    start: int
    end: int
    score: float
    source: NotRequired[int]
    """From `Reader.search`: which passage holds the answer."""


class Result(Answer):
    id: Any
    answers: NotRequired[list[Answer]]
    """The best ones, where more than one was asked for."""


class Reader:
    """Finds the span of a passage that answers a question. It may be called from several threads."""

    def __init__(self, network: Network) -> None:
        self.network = network

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None, threads: int | None = None) -> "Reader":
        """`path` is an exported folder. Without it, the shipped reader is loaded."""
        from mc_reader.reading.exported import SETTINGS, ExportedNetwork

        path = SHIPPED_READER if path is None else Path(path)
        if path.is_file() or ((path / "vocabulary").is_dir() and not (path / SETTINGS).exists()):
            return cls(cls._open_archive(path))
        return cls(ExportedNetwork(path, threads))

    @staticmethod
    def _open_archive(path: Path) -> Network:
        raise InputError(f"{path}: expected an exported reader's folder. `allennlp export` makes one of an archive.")

    def answer(self, question: str, passage: str, top_k: int = 1) -> Result:
        return self.answer_batch([{"question": question, "passage": passage}], top_k)[0]

    def answer_batch(self, requests: Iterable[Mapping[str, Any]], top_k: int = 1) -> list[Result]:
        """One result for each `{"passage", "question", optional "id"}`, in order."""
        return self.answer_examples(parse_requests(requests), top_k)

    def answer_examples(self, examples: Sequence[Example | Request], top_k: int = 1) -> list[Result]:
        """For requests that are already checked. Equal passages are tokenized and encoded once."""
        check_top_k(top_k)
        by_passage: dict[str, list[int]] = {}
        for index, example in enumerate(examples):
            by_passage.setdefault(example.passage, []).append(index)
        results: dict[int, Result] = {}
        for passages in _portions(by_passage):
            indices = [index for passage in passages for index in by_passage[passage]]
            tokens = self.network.tokenizer([*passages, *(examples[index].question for index in indices)])
            documents = {each.text: WindowedText([each], self.network.windowing) for each in tokens[: len(passages)]}
            asked = [documents[examples[index].passage] for index in indices]
            for index, ranking in zip(indices, self._rank(asked, tokens[len(passages) :], top_k), strict=True):
                results[index] = _result(ranking, examples[index].id, with_source=False)
        return [results[index] for index in range(len(examples))]

    def search(self, questions: Sequence[str], passages: Sequence[str], top_k: int = 1) -> list[Result]:
        """Each question's best answers in all of `passages` together. `source` is the index of the passage."""
        check_top_k(top_k)
        if isinstance(questions, str) or isinstance(passages, str) or not (questions and passages):
            raise InputError("search needs a list of questions and a list of passages, neither of them empty")
        texts, asked = list(map(as_passage, passages)), list(map(as_question, questions))
        for passage, question in zip_longest(texts, asked, fillvalue="any text"):
            if cause := why_unusable(passage, question):
                raise InputError(cause)
        document = WindowedText(self.network.tokenizer(passages), self.network.windowing)
        rankings = self._rank([document] * len(questions), self.network.tokenizer(questions), top_k)
        return [_result(ranking, None, with_source=True) for ranking in rankings]

    def _rank(self, documents: Sequence[WindowedText], questions: Sequence[Tokens], top_k: int) -> list[Ranking]:
        rankings = [Ranking(top_k, self.network.calibration) for _ in questions]
        tasks: list[Task] = []
        for ranking, document, question in zip(rankings, documents, questions, strict=True):
            places = zip(document.windows, document.priors(question), document.sources, strict=True)
            tasks += [(Reading(ranking, *place), question) for place in places]
            if len(tasks) >= _TASKS_AT_ONCE:
                read_all(self.network, tasks)
                tasks = []
        read_all(self.network, tasks)
        return rankings


def check_top_k(top_k: int) -> None:
    if type(top_k) is not int or not 1 <= top_k <= limits.MAX_ANSWERS:
        raise InputError(f"top_k must be a whole number from 1 to {limits.MAX_ANSWERS:,}, not {top_k!r}")


def _portions(by_passage: dict[str, list[int]]) -> Iterator[list[str]]:
    """Bounds how much is held as tokens at a time."""
    portion: list[str] = []
    requests = characters = 0
    for passage, indices in by_passage.items():
        portion.append(passage)
        requests, characters = requests + len(indices), characters + len(passage)
        if requests >= _REQUESTS_AT_ONCE or characters >= _CHARACTERS_AT_ONCE:
            yield portion
            portion, requests, characters = [], 0, 0
    if portion:
        yield portion


def _result(ranking: Ranking, identifier: Any, with_source: bool) -> Result:
    def answer(candidate: Candidate, probability: float) -> Answer:
        found = Answer(answer=candidate.text, start=candidate.start, end=candidate.end, score=probability)
        if with_source:
            found["source"] = candidate.source
        return found

    answers = [answer(*pair) for pair in ranking.answers()]
    result: Result = {"id": identifier, **answers[0]}
    if ranking.size > 1:
        result["answers"] = answers
    return result
