"""What one person did with one text, in any labelling tool."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mc_reader.datasets.alignment import is_whole
from mc_reader.datasets.fields import ANSWERS, QUESTION, Fields, as_question, field_name, first
from mc_reader.datasets.labels import Labels, impossible, stated_answer

_NO_ANSWER = ("no_answer", "unanswerable", "not_answerable", "impossible")


class Mark(NamedTuple):
    """`answer` is a typed text, or an object with offsets. `name` is its label, or a question typed beside it."""

    answer: object
    name: object = ""


@dataclass(frozen=True, kw_only=True)
class Annotation:
    fields: Fields
    """The text and, where it has them, its id, title and question."""
    marks: Sequence[Mark] = ()
    submitted: bool = False
    """With no marks, this says that there is no answer."""
    why_unlabelled: str = ""
    task: object = None
    """Equal for several people's annotations of one text, where they have no id."""

    def questions(self) -> Iterator[tuple[str, Sequence[Mark]]]:
        """If the text has no question of its own, the name of each mark is one."""
        if (question := as_question(first(self.fields, QUESTION))).strip() or not self.marks:
            yield question, self.marks
            return
        for mark in self.marks:
            is_question = isinstance(mark.name, str) and field_name(mark.name) not in (*ANSWERS, *_NO_ANSWER)
            yield as_question(mark.name) if is_question else "", [mark]

    def labels(self, marks: Sequence[Mark], passage: str) -> Labels:
        if impossible(self.fields) or any(says_no_answer(mark.name) for mark in marks):
            return Labels([], True)
        stated = (stated_answer(mark.answer, passage, from_browser=True) for mark in marks)
        answers = [answer for answer in stated if answer.text.strip()]
        # Most tools store only offsets, so this is the one sign of a text that was edited after labelling.
        cut = [
            text
            for text, start, _ in answers
            if start is not None and passage.startswith(text, start) and not is_whole(passage, start, start + len(text))
        ]
        repair = f"the answer {cut[0][:60]!r} cuts a word, and is trained with all of it" if cut else ""
        return Labels(answers, self.submitted and not marks, why_unlabelled=self.why_unlabelled, repair=repair)


def says_no_answer(name: object) -> bool:
    return isinstance(name, str) and len(name) < 20 and field_name(name) in _NO_ANSWER


def typed_marks(texts: Sequence[object]) -> list[Mark]:
    return [Mark(text, text if says_no_answer(text) else "") for text in texts]


def is_span_list(value: object, start: str = "start") -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(span, dict) and start in span for span in value)
