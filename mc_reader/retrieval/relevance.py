"""A small network that says how likely each sentence is to hold the answer. `benchmarks.fit_relevance` trains it."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mc_reader.retrieval.matches import Matches

WEIGHTS = Path(__file__).with_name("relevance.npz")


def log_odds(matches: Matches, weights: Mapping[str, Any]) -> Any:
    """Each sentence's, against "none of them". Training calls this with torch's tensors.

    A layer describes each pair of a sentence and a term. Two more judge the sentence by the mean of its pairs, in which
    terms count by their importance.
    """
    term = (matches.terms @ weights["term"] + matches.meanings @ weights["meaning"] + weights["term_bias"]).clip(min=0)
    importance = 2 ** (term @ weights["importance"])
    pair = (matches.pairs @ weights["pair"] + term @ weights["pair_term"] + weights["pair_bias"]).clip(min=0)
    mean = (importance / importance.sum()) @ pair
    hidden = (mean @ weights["mean"] + matches.sentences @ weights["sentence"] + weights["bias"]).clip(min=0)
    return hidden @ weights["output"] + mean @ weights["shortcut"]


@cache
def trained_weights() -> dict[str, NDArray]:
    with np.load(WEIGHTS) as file:
        return dict(file)
