"""The words that a search also accepts for a question's word: "written" and "penned" for "wrote"."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mc_reader.retrieval.words import vectors, vocabulary, words_of

TABLE = Path(__file__).with_name("related.npz")
_MOST, _LEAST_COSINE, _LOOKED_AT = 6, 0.4, 30


def related(row: int) -> list[tuple[int, float]]:
    """Terms, with the cosines of their vectors to this row's."""
    terms, rows, percents = _table()
    pairs = zip(terms[rows[row]].tolist(), percents[row].tolist(), strict=True)
    return [(term, percent / 100) for term, percent in pairs if percent]


def write_table() -> None:
    """Each word's nearest neighbours with other stems. `benchmarks.fit_relevance` calls it."""
    table = vectors(np.arange(len(vocabulary())))
    terms = np.array([words_of([name])["term"][0] if name.isalpha() else 0 for name in vocabulary()])
    searched = np.flatnonzero(terms)
    rows, percents = np.zeros((len(table), _MOST), np.uint16), np.zeros((len(table), _MOST), np.uint8)
    for block in np.array_split(searched, 50):
        for row, cosines in zip(block, table[block] @ table[searched].T, strict=True):
            near = np.flatnonzero(cosines >= _LEAST_COSINE)
            by_term = {terms[row]: 0}
            for index in near[np.argsort(-cosines[near])][:_LOOKED_AT]:
                by_term.setdefault(terms[searched[index]], index)
            kept = list(by_term.values())[1 : _MOST + 1]
            rows[row, : len(kept)], percents[row, : len(kept)] = searched[kept], 100 * cosines[kept]
    np.savez_compressed(TABLE, terms=terms.astype(np.uint32), rows=rows, percents=percents)


@cache
def _table() -> tuple[NDArray, NDArray, NDArray]:
    with np.load(TABLE) as file:
        return file["terms"], file["rows"], file["percents"]
