"""Exact match and F1 of one answer, by SQuAD's official rules."""

import re
import string
from collections import Counter
from collections.abc import Sequence

from mc_reader.datasets.example import Example

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(?:a|an|the)\b")


def score_example(prediction: str, example: Example, version_2: bool) -> tuple[bool, float]:
    """A skipped question without gold texts scores 0. Only an unanswerable one is matched by "no answer"."""
    golds = [*(answer.text for answer in example.answers), *example.lost_answers]
    return (False, 0.0) if example.skipped and not golds else score_answer(prediction, golds, version_2)


def score_answer(prediction: str, golds: Sequence[str], version_2: bool = False) -> tuple[bool, float]:
    """The best exact match and F1 against any gold answer.

    The versions differ where a text normalizes to nothing, as "the" or "." does. Version 1.1 gives it no F1.
    Version 2.0 drops such gold answers and reads such a prediction as "no answer".
    """
    predicted, expected = _words(prediction), [_words(gold) for gold in dict.fromkeys(golds)]
    if version_2:
        expected = [words for words in expected if words] or [[]]
    if predicted in expected:
        return True, float(version_2 or bool(predicted))
    return False, max((_f1(predicted, words) for words in expected), default=0.0)


def _words(text: str) -> list[str]:
    return _ARTICLES.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split()


def _f1(predicted: list[str], expected: list[str]) -> float:
    shared = (Counter(predicted) & Counter(expected)).total()
    return 2 * shared / (len(predicted) + len(expected)) if shared else 0.0
