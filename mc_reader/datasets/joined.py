"""A document's passages joined into the text of one example, which a network still reads one by one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from mc_reader.datasets.example import Example, Span
from mc_reader.errors import InputError
from mc_reader.text.passage import Part, Passage

KEY = "read_as"
"""Of a paragraph in SQuAD JSON. Each item is a passage's `start` and `end`, and the `parts` that may hold answers."""
_GAP = "\n\n"


class Joined:
    """`passages` are the `given` ones, with origins that count in `text`."""

    def __init__(self, given: Sequence[Passage]) -> None:
        self._given = given
        self.text = _GAP.join(passage.text for passage in given)
        passages, offset = [], 0
        for passage in given:
            parts = tuple(Part(start, end, offset + start) for start, end, _ in passage.parts)
            passages.append(Passage(passage.text, parts))
            offset += len(passage.text) + len(_GAP)
        self.passages = tuple(passages)

    def moved(self, span: Span) -> Span | None:
        """From the document's text to `text`. None if no one part holds it."""
        return next(self.copies(span), None)

    def copies(self, span: Span) -> Iterator[Span]:
        """A column's header also stands in each row."""
        for old, new in zip(self._given, self.passages, strict=True):
            for given, part in zip(old.parts, new.parts, strict=True):
                if given.holds(span.start, span.end):
                    yield Span(span.text, part.origin + span.start - given.origin)


def as_blocks(examples: Iterable[Example]) -> list[Example]:
    """Texts of several lines as a reader sees them, unless that would part an answer."""
    from mc_reader.documents.plain import text_passages

    texts: dict[str, Joined] = {}
    changed = []
    for example in examples:
        if not example.passages:
            joined = texts.get(example.passage) or Joined(text_passages(example.passage))
            texts[example.passage] = joined
            answers = tuple(filter(None, map(joined.moved, example.answers)))
            if joined.text not in ("", example.passage) and len(answers) == len(example.answers):
                article = joined.text if example.article == example.passage else example.article
                example = replace(
                    example, passage=joined.text, passages=joined.passages, answers=answers, article=article
                )
        changed.append(example)
    return changed


def to_json(passages: Sequence[Passage]) -> list[dict[str, Any]]:
    return [
        {
            "start": passage.offset,
            "end": passage.offset + len(passage.text),
            "parts": [[origin, origin + end - start] for start, end, origin in passage.parts],
        }
        for passage in passages
    ]


def from_json(value: Any, text: str) -> tuple[Passage, ...]:
    try:
        places = [at for each in value for part in ([each["start"]], *each["parts"], [each["end"]]) for at in part]
        passages = tuple(
            Passage(
                text[each["start"] : each["end"]],
                tuple(Part(start - each["start"], end - each["start"], start) for start, end in each["parts"]),
            )
            for each in value
        )
        in_order = all(type(at) is int for at in places) and sorted([0, *places, len(text)]) == [0, *places, len(text)]
        if in_order and all(passage.parts and passage.text.strip() for passage in passages):
            return passages
    except (TypeError, KeyError, ValueError):
        pass
    raise InputError(f"{KEY!r} does not fit the passage; remove it if the passage was edited")
