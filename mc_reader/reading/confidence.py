"""Scores for answers from retrieved text. `benchmarks.fit_confidence` fits them.

A network's own probabilities assume that it was given the one passage in question. Among the best matches from a large
text some span always fits, so two logistic regressions weigh its scores together with the retriever's.
"""

import json
import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

WEIGHTS = Path(__file__).with_name("confidence.json")
_LIMIT = 12.0


class Evidence(NamedTuple):
    """All are log odds."""

    retrieval: float
    """That the text has an answer, going by its words."""
    reading: float
    """The same by the network, in the passages that it read."""
    share: float
    """That the best answer is the one, if there is any."""

    @classmethod
    def of(cls, retrieval: float, reading: float, share: float) -> "Evidence":
        odds = math.log(max(share, 1e-9) / max(1 - share, 1e-9))
        return cls(*(max(min(each, _LIMIT), -_LIMIT) for each in (retrieval, reading, odds)))


def probabilities(kind: str, evidence: Evidence, shares: Sequence[float]) -> tuple[float, list[float]]:
    """That the text has no answer, and that each answer is right. `shares` are the network's, the best first."""
    has, right = (_logistic(fitted()[kind][name], evidence) for name in ("has_answer", "right"))
    # The others keep their proportions, and get no more than the best one leaves.
    scale = has * min(right / max(shares[0], 1e-9), (1 - right) / max(1 - shares[0], 1e-9))
    return 1 - has, [has * right, *(scale * share for share in shares[1:])]


@cache
def fitted() -> dict[str, dict[str, list[float]]]:
    return json.loads(WEIGHTS.read_bytes())


def _logistic(weights: Sequence[float], evidence: Evidence) -> float:
    return 1 / (1 + math.exp(-sum(weight * value for weight, value in zip(weights, (*evidence, 1), strict=True))))
