"""Finds entries by their words, with tantivy's BM25. It is given checksums of words, and no text."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import tantivy
from tantivy import FieldType, Occur, Query

from mc_reader.retrieval.related import related
from mc_reader.retrieval.words import Words

_EVERYWHERE = "*"
"""A term that every entry has."""
_RELATED_WEIGHT = 1.1
_COMMONEST_RELATED = 10_000
"""A related word that is in more entries costs more time than it is worth."""
_WRITING_BYTES = 64_000_000
_MOST_COPIES = 256
"""How far past the wanted number of entries the search looks, as a factor, where most are copies."""


class SearchIndex:
    """Entries are known by numbers that the caller gives."""

    def __init__(self, index: tantivy.Index, folder: Path | None) -> None:
        index.config_reader("manual")
        self._index, self._folder, self._schema = index, folder, index.schema
        self._look()

    @classmethod
    def new(cls, folder: Path | None = None) -> Self:
        """In a folder that does not exist yet, or else in memory."""
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
        builder.add_integer_field("number", indexed=True, fast=True)
        builder.add_integer_field("key", fast=True)
        if folder:
            folder.mkdir(mode=0o700)
        return cls(tantivy.Index(builder.build(), str(folder) if folder else None), folder)

    @classmethod
    def open(cls, folder: Path) -> Self | None:
        """None if it is missing or damaged."""
        try:
            return cls(tantivy.Index.open(str(folder)), folder)
        except ValueError:
            return None

    def __len__(self) -> int:
        return self._searcher.num_docs

    def change(self, added: Iterable[tuple[int, int, Words]], removed: Iterable[int] = (), start: int = 0) -> None:
        """`added`, as (number, key, words), replaces all from the number `start` on. All of it happens, or none."""
        writer = self._index.writer(_WRITING_BYTES, 1)
        try:
            writer.delete_documents_by_query(Query.range_query(self._schema, "number", FieldType.Integer, start))
            writer.delete_documents_by_query(Query.term_set_query(self._schema, "number", list(removed)))
            for number, key, words in added:
                terms = words["term"].tobytes().hex(" ", 4)
                writer.add_json(f'{{"number": {number}, "key": {key}, "terms": "{_EVERYWHERE} {terms}"}}')
            writer.commit()
        except ValueError as error:  # tantivy raises no other kind, even for a full disk.
            raise OSError(f"{self._folder or 'memory'}: the search index cannot be written ({error})") from None
        finally:
            writer.wait_merging_threads()
        for path in self._folder.iterdir() if self._folder else ():
            path.chmod(0o600)
        self._index.reload()
        self._look()

    def counts(self, asked: Words) -> list[int]:
        """How many entries hold each word."""
        return [self._count(term) for term in asked["term"].tolist()]

    def best(self, asked: Words, count: int) -> list[int]:
        """The numbers of `count` entries, if there are as many, with no two copies among them."""
        taken = set(asked["term"].tolist())
        words = zip(asked["term"].tolist(), asked["row"].tolist(), strict=True)
        matching = Query.boolean_query([(Occur.Should, self._word_query(term, row, taken)) for term, row in words])
        by_key: dict[int, int] = {}
        for query in (matching, Query.all_query()):
            limit = count
            while len(by_key) < count and limit <= count * _MOST_COPIES:
                hits = self._hits(query, limit)
                for number, key in hits:
                    by_key.setdefault(key, number)
                if len(hits) < limit:
                    break
                limit *= 4
        return list(by_key.values())[:count]

    def _look(self) -> None:
        self._searcher = self._index.searcher()
        self._has_removed = self._searcher.doc_freq("terms", _EVERYWHERE) != len(self)

    def _word_query(self, term: int, row: int, taken: set[int]) -> Query:
        """A related word counts by its cosine, and never as rarer than the word itself."""
        queries, rarity = [self._query(term)], self._rarity(self._count(term))
        for other, cosine in related(row):
            if other not in taken and 0 < (count := self._count(other)) <= _COMMONEST_RELATED:
                taken.add(other)
                weight = _RELATED_WEIGHT * cosine * min(rarity / self._rarity(count), 1)
                queries.append(Query.boost_query(self._query(other), weight))
        return Query.disjunction_max_query(queries, 0.1) if len(queries) > 1 else queries[0]

    def _rarity(self, count: int) -> float:
        return math.log((len(self) + 1) / (count + 0.5))

    def _count(self, term: int) -> int:
        count = self._searcher.doc_freq("terms", _name(term))
        if count and self._has_removed:  # `doc_freq` counts those too.
            return self._searcher.search(self._query(term), 1).count  # type: ignore[attr-defined]
        return count

    def _query(self, term: int) -> Query:
        return Query.term_query(self._schema, "terms", _name(term), "freq")

    def _hits(self, query: Query, limit: int) -> Sequence[tuple[int, int]]:
        hits = self._searcher.search(query, limit, count=False).hits
        places = [place for _, place in hits]
        numbers, keys = (self._searcher.fast_field_values(field, places) for field in ("number", "key"))
        ranked = sorted(zip((-score for score, _ in hits), numbers, keys, strict=True))
        return [(number, key) for _, number, key in ranked]  # type: ignore[misc]


def _name(term: int) -> str:
    return term.to_bytes(4, "little").hex()
