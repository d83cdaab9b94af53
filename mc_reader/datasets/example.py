"""What every file layout is read into. Offsets are code points in the untouched passage."""

from dataclasses import dataclass

from mc_reader.text.passage import Passage


@dataclass(frozen=True, slots=True)
class Span:
    """`passage[start:end] == text`."""

    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True, slots=True)
class Example:
    """A question about a passage.

    `answers` holds the gold answers found in the passage and `lost_answers` the texts of those that are not in it.
    With neither, the question is unanswerable or, in a request, unlabelled.
    `article` is equal for passages of one source document, and is the passage itself where the file names none.
    """

    id: str
    passage: str
    question: str
    answers: tuple[Span, ...] = ()
    lost_answers: tuple[str, ...] = ()
    article: str = ""
    skipped: bool = False
    """The question cannot be trained on. It still counts in evaluation."""
    passages: tuple[Passage, ...] = ()
    """If `passage` is made of a document's passages: those, which are read one by one."""

    @property
    def unanswerable(self) -> bool:
        return not (self.answers or self.skipped)
