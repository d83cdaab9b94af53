"""Entries that can be searched and fetched."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Protocol

from mc_reader.retrieval.entries import Entry
from mc_reader.retrieval.search import SearchIndex
from mc_reader.retrieval.words import Words


class Shelf(Protocol):
    @property
    def search(self) -> SearchIndex: ...

    def sizes(self) -> Iterable[tuple[int, int, int]]:
        """Each entry's number, key and length in characters, in the text's order."""

    def words(self, numbers: Sequence[int]) -> list[Words]: ...

    def entry(self, number: int) -> Entry: ...


class ListShelf:
    """An entry's number is its index."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries = entries

    @cached_property
    def search(self) -> SearchIndex:
        index = SearchIndex.new()
        index.change((number, entry.key, entry.words) for number, entry in enumerate(self._entries))
        return index

    def sizes(self) -> Iterable[tuple[int, int, int]]:
        return ((number, entry.key, len(entry.passage.text)) for number, entry in enumerate(self._entries))

    def words(self, numbers: Sequence[int]) -> list[Words]:
        return [self._entries[number].words for number in numbers]

    def entry(self, number: int) -> Entry:
        return self._entries[number]
