"""`reader(question=..., context=...)`: the call and result of transformers' former question-answering pipeline."""

import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from mc_reader.datasets.requests import parse_requests
from mc_reader.errors import InputError
from mc_reader.reading.options import Options
from mc_reader.reading.results import Answer

if TYPE_CHECKING:
    from mc_reader.reading.reader import Reader

type Answers = Answer | list[Answer]
# They say how a transformer cuts up and batches its input. The reader reads all of it, and gives whole words.
_WITHOUT_EFFECT = {
    *("doc_stride", "max_seq_len", "max_question_len", "padding", "align_to_words"),
    *("batch_size", "num_workers"),
}


def call_as_pipeline(
    reader: "Reader",
    *inputs: Any,
    question: str | Iterable[str] | None = None,
    context: str | Iterable[str] | None = None,
    top_k: int | None = None,
    topk: int | None = None,
    max_answer_len: int | None = None,
    handle_impossible_answer: bool | None = None,
    always_answer: bool | None = None,
    min_score: float | None = None,
    **others: Any,
) -> Answers | list[Answers]:
    """As in the pipeline, a list with one item gives way to that item, both for questions and for their answers."""
    if unknown := sorted(others.keys() - _WITHOUT_EFFECT):  # The pipeline took any keyword, so programs pass odd ones.
        warnings.warn(f"the reader has no use for {', '.join(unknown)}", stacklevel=2)
    options = Options(
        top_k=next(count for count in (top_k, topk, 1) if count is not None),
        always_answer=not handle_impossible_answer and min_score is None if always_answer is None else always_answer,
        min_score=min_score,
        max_tokens=max_answer_len,
    )
    if inputs and (question is not None or context is not None):
        raise InputError("give question and context either as keywords or by position, not both")
    requests = parse_requests(_by_position(inputs) if inputs else _by_keyword(question, context))
    results = [
        [
            Answer(score=each["score"], start=each["start"], end=each["end"], answer=each["answer"])
            for each in result.get("answers", [result])
        ]
        for result in reader.answer_examples(requests, options)
    ]
    shaped: list[Answers] = [answers[0] if len(answers) == 1 else answers for answers in results]
    return shaped[0] if len(shaped) == 1 else shaped


def _by_keyword(question: Any, context: Any) -> list[dict[str, Any]]:
    if question is None or context is None:
        raise InputError("give both question and context")
    questions = list(question) if _is_several(question) else [question]
    contexts = list(context) if _is_several(context) else [context] * len(questions)
    if len(questions) != len(contexts):
        raise InputError(f"{len(questions):,} question(s) do not pair up with {len(contexts):,} context(s)")
    return [{"question": asked, "context": text} for asked, text in zip(questions, contexts, strict=True)]


def _by_position(inputs: tuple[Any, ...]) -> Iterable[Any]:
    """The forms of transformers 4: two strings, or dicts, alone or in any iterable."""
    if len(inputs) == 2 and all(isinstance(each, str) for each in inputs):
        return _by_keyword(*inputs)
    return inputs[0] if len(inputs) == 1 and _is_several(inputs[0]) else inputs


def _is_several(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
