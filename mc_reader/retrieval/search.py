"""Finds entries by their words, with tantivy's BM25. It is given checksums of words, and no text."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import numpy as np
import tantivy
from numpy.typing import NDArray
from tantivy import FieldType, Occur, Query

from mc_reader.retrieval.words import Words

_WRITING_BYTES = 64_000_000
_MOST_COPIES = 256
"""How far past the wanted number of entries the search looks, as a factor, where most are copies."""


class SearchIndex:
    """Entries are known by numbers that the caller gives."""

    def __init__(self, index: tantivy.Index, folder: Path | None) -> None:
        index.config_reader("manual")
        self._index, self._folder, self._schema, self._searcher = index, folder, index.schema, index.searcher()

    @classmethod
    def new(cls, folder: Path | None = None) -> Self:
        """In a folder that does not exist yet, or else in memory."""
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
        builder.add_integer_field("number", indexed=True, fast=True)
        builder.add_integer_field("key", fast=True)
        if folder:
            folder.mkdir(mode=0o700)
        return cls(tantivy.Index(builder.build(), folder and str(folder)), folder)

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
                writer.add_json(f'{{"number": {number}, "key": {key}, "terms": "{_written(words["term"])}"}}')
            writer.commit()
        finally:
            writer.wait_merging_threads()
        for path in self._folder.iterdir() if self._folder else ():
            path.chmod(0o600)
        self._index.reload()
        self._searcher = self._index.searcher()

    def counts(self, terms: NDArray[np.uint32]) -> list[int]:
        """How many entries hold each term."""
        # Unlike `doc_freq`, this leaves out entries that were removed.
        return [self._searcher.search(query, 1).count for query in self._queries(terms)]  # type: ignore[attr-defined]

    def best(self, terms: NDArray[np.uint32], count: int) -> list[int]:
        """The numbers of `count` entries, if there are as many, with no two copies among them."""
        matching = Query.boolean_query([(Occur.Should, query) for query in self._queries(terms)])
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

    def _queries(self, terms: NDArray[np.uint32]) -> list[Query]:
        return [Query.term_query(self._schema, "terms", term, "freq") for term in _written(terms).split()]

    def _hits(self, query: Query, limit: int) -> Sequence[tuple[int, int]]:
        hits = self._searcher.search(query, limit, count=False).hits
        places = [place for _, place in hits]
        numbers, keys = (self._searcher.fast_field_values(field, places) for field in ("number", "key"))
        ranked = sorted(zip((-score for score, _ in hits), numbers, keys, strict=True))
        return [(number, key) for _, number, key in ranked]  # type: ignore[misc]


def _written(terms: NDArray[np.uint32]) -> str:
    return terms.tobytes().hex(" ", 4)
