"""Identifies a set of questions without holding their text."""

import hashlib
import json
from collections.abc import Iterable

from mc_reader.datasets.example import Example


def digest_of(examples: Iterable[Example]) -> str:
    """Their order plays no part."""
    digest = hashlib.sha256()
    for texts in sorted((example.id, example.question, example.passage) for example in examples):
        digest.update(json.dumps(texts).encode())
    return digest.hexdigest()[:16]
