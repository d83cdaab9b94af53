"""Answers with their places in files."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NotRequired, TypedDict

from mc_reader.reading.asks import Found
from mc_reader.reading.options import Options
from mc_reader.retrieval.entries import Entry
from mc_reader.text.passage import Passage

_WIDEST_GAP = 80


class Closest(TypedDict):
    """The passage that comes nearest to answering."""

    file: str
    place: str
    heading: str
    passage: str
    start: int
    """Of the passage, in the document's text."""
    end: int


class FileAnswer(TypedDict):
    """With "no answer", `closest` stands in place of the keys that say where the answer is."""

    answer: str
    """Empty for "no answer"."""
    start: int
    """In the document's text, in code points."""
    end: int
    score: float
    """The probability that the answer is right or, with "no answer", that the files have none."""
    file: NotRequired[str]
    place: NotRequired[str]
    """Such as "line 12" or "page 3"."""
    heading: NotRequired[str]
    """The headings above the answer, outermost first, joined by " > "."""
    sentence: NotRequired[str]
    """The answer's whole sentence, or its row with the headers."""
    passage: NotRequired[str]
    """About a paragraph around the answer."""
    closest: NotRequired[Closest]


class FileResult(FileAnswer):
    id: Any
    """Always null."""
    answers: NotRequired[list[FileAnswer]]
    """The best ones, where more than one was asked for."""


def file_result(
    found: Sequence[Found], entries: Sequence[Entry], paths: Mapping[str, str], options: Options
) -> FileResult:
    answers = [FileAnswer(answer=each.text, start=each.start, end=each.end, score=each.score) for each in found]
    for answer, each in zip(answers, found, strict=True) if entries else ():
        entry = entries[each.source]
        (name, excerpt), passage = entry.source, entry.passage
        file, text = paths[name], passage.text[entry.ends[0] :].strip()
        start, end = (each.start, each.end) if each.text else _extent(passage)
        at = excerpt.locate(start, end)
        if each.text:
            answer |= {"file": file, "place": at.place, "heading": at.heading, "sentence": at.sentence, "passage": text}
        else:
            answer["closest"] = Closest(
                file=file, place=at.place, heading=at.heading, passage=text, start=start, end=end
            )
    result: FileResult = {"id": None, **answers[0]}
    if options.top_k > 1:
        result["answers"] = answers
    return result


def _extent(passage: Passage) -> tuple[int, int]:
    """Without its headings, and without the headers that a row borrows from the top of its table."""
    body = passage.body
    own = sorted((origin, origin + end - start) for start, end, origin in passage.parts if start >= body)
    starts = [start for (_, before), (start, _) in pairwise(own) if start - before > _WIDEST_GAP]
    return max(starts, default=own[0][0]), own[-1][1]
