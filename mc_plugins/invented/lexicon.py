"""The wording of the invented documents, from the text files beside this one."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class Property(NamedTuple):
    """In `questions` and `sentences`, % stands for the thing and @ for the value."""

    sort: str
    headers: list[str]
    questions: list[str]
    sentences: list[str]


class Subject(NamedTuple):
    nouns: list[str]
    sort: str
    """Of the things' names."""
    properties: list[Property]


def _rows(name: str) -> Iterator[list[str]]:
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return (line.split(" ; ") for line in lines if not line.startswith("#"))


WORDS = {sort: words.split("|") for sort, words in _rows("words.txt")}
_PROPERTIES = {
    name: Property(sort, *(each.split("|") for each in rest)) for name, sort, *rest in _rows("properties.txt")
}
SUBJECTS = [
    Subject(nouns.split("|"), sort, [_PROPERTIES[name] for name in names.split()])
    for nouns, sort, names in _rows("subjects.txt")
]
