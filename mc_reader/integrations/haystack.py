"""A Haystack component that stands in for its `ExtractiveReader`."""

import os
import warnings
from typing import Any, Self

import numpy as np

from mc_reader import limits
from mc_reader.datasets.fields import as_passage, as_question, why_unusable
from mc_reader.errors import InputError
from mc_reader.extras import needing
from mc_reader.reading.asks import Ask, Found
from mc_reader.reading.options import Options
from mc_reader.reading.reader import Reader
from mc_reader.text.passage import Passage

with needing("haystack"):
    from haystack import Document, ExtractedAnswer, component, default_from_dict, default_to_dict

_RANK_WEIGHT = 2.0
_TRANSFORMER_SETTINGS = {
    *("device", "token", "model_kwargs", "calibration_factor"),
    *("max_seq_length", "stride", "max_batch_size", "answers_per_seq", "overlap_threshold"),
}


@component
class ExtractiveReader:
    """Finds a query's `top_k` best answers in documents. `model`, `threads` and `accurate` go to `Reader.load`.

    `no_answer` adds an answer without text, whose score is the probability that the documents have none.
    Answers that score under `score_threshold` are left out. The settings of Haystack's own transformer are accepted,
    so that a pipeline needs no other change, and have no effect.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        top_k: int = 20,
        score_threshold: float | None = None,
        no_answer: bool = True,
        threads: int | None = None,
        accurate: bool = False,
        **unused: Any,
    ) -> None:
        if unknown := sorted(unused.keys() - _TRANSFORMER_SETTINGS):
            raise TypeError(f"ExtractiveReader has no setting {unknown[0]!r}")
        Options(top_k=top_k, min_score=score_threshold)  # A wrong value fails here, and not at the first query.
        self.model = None if model is None else os.fspath(model)
        self.threads, self.accurate = threads, accurate
        self.top_k, self.score_threshold, self.no_answer = top_k, score_threshold, no_answer
        self._reader: Reader | None = None

    def warm_up(self) -> None:
        self._loaded()

    def to_dict(self) -> dict[str, Any]:
        return default_to_dict(self, **{name: value for name, value in vars(self).items() if name[0] != "_"})

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        return default_from_dict(cls, data)

    @component.output_types(answers=list[ExtractedAnswer])
    def run(
        self,
        query: str,
        documents: list[Document],
        top_k: int | None = None,
        score_threshold: float | None = None,
        max_seq_length: int | None = None,
        stride: int | None = None,
        max_batch_size: int | None = None,
        answers_per_seq: int | None = None,
        no_answer: bool | None = None,
        overlap_threshold: float | None = None,
    ) -> dict[str, list[ExtractedAnswer]]:
        """The answers, best first."""
        readable = [document for document in documents if document.content and not document.content.isspace()]
        if len(readable) < len(documents):
            warnings.warn("documents without text were left out", stacklevel=2)
        if not readable:
            return {"answers": []}
        spans, nothing = self._read(as_question(query), readable, self.top_k if top_k is None else top_k)
        answers = [_answer(query, span, readable[span.source]) for span in spans]
        if self.no_answer if no_answer is None else no_answer:
            answers.append(ExtractedAnswer(query=query, score=nothing))
        threshold = (self.score_threshold if score_threshold is None else score_threshold) or 0
        return {"answers": sorted((each for each in answers if each.score >= threshold), key=lambda each: -each.score)}

    def _read(self, question: str, documents: list[Document], top_k: int) -> tuple[list[Found], float]:
        """The spans, and the score of "no answer"."""
        passages = [Passage.whole(document.content or "") for document in documents]
        for passage in passages:
            if cause := why_unusable(as_passage(passage.text), question):
                raise InputError(cause)
        most = min(Options(top_k=top_k).top_k + 1, limits.MAX_ANSWERS)
        # Asked for certainty, the reader gives "no answer" first and its spans after it.
        options = Options(top_k=most, min_score=1.0)
        (found,) = self._loaded().read([Ask(question=question, passages=passages, priors=_priors(documents))], options)
        return [each for each in found if each.text][:top_k], 0.0 if found[0].text else found[0].score

    def _loaded(self) -> Reader:
        self._reader = self._reader or Reader.load(self.model, self.threads, self.accurate)
        return self._reader


def _priors(documents: list[Document]) -> list[float] | None:
    """A retriever's better documents count for more. Only their rank is used, as each store has its own scale."""
    scores = [document.score for document in documents if document.score is not None]
    if len(scores) < len(documents):
        return None
    ranks = len(scores) - np.searchsorted(sorted(scores), scores, "right")
    return (-_RANK_WEIGHT * np.log1p(ranks)).tolist()


def _answer(query: str, span: Found, document: Document) -> ExtractedAnswer:
    meta = {}
    if isinstance(first_page := document.meta.get("page_number"), int):
        meta["answer_page_number"] = first_page + (document.content or "").count("\f", 0, span.start)
    offset = ExtractedAnswer.Span(span.start, span.end)
    return ExtractedAnswer(
        query=query, score=span.score, data=span.text, document=document, document_offset=offset, meta=meta
    )
