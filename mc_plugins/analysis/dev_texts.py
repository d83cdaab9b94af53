"""Finds the passages and questions that runs were scored on, which no record holds."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from mc_plugins.analysis.comparisons import Comparison
from mc_reader.datasets.example import Example
from mc_reader.datasets.splits import read_split, split_path
from mc_reader.errors import InputError

type Texts = dict[str, Example]
"""By id."""


def dev_texts(compared: Sequence[Comparison], given: Sequence[str]) -> list[Texts | None]:
    """For each comparison, from one of the `given` files, or else from the file that one of its runs used."""

    @cache
    def read(path: str) -> Texts:
        return {example.id: example for example in read_split(path).examples}

    def find(comparison: Comparison) -> Texts | None:
        own = (dev_file(system.beside("config.json")) for system in comparison.systems)
        files = map(read, [*given, *filter(None, own)])
        return next(filter(comparison.dev_set.is_in, files), None) if comparison.dev_set else None

    for path in given:
        if not any(each.dev_set and each.dev_set.is_in(read(path)) for each in compared):
            titles = "; ".join(each.title for each in compared)
            raise InputError(f"{path}: these are not the questions that the runs were scored on ({titles})")
    return list(map(find, compared))


def dev_file(config: Path | None) -> str | None:
    """The one that a run's `config.json` names, if both are still there."""
    if not (config and config.is_file()):
        return None
    path = json.loads(config.read_text(encoding="utf-8")).get("test_data_path")
    return path if isinstance(path, str) and Path(split_path(path)[0]).is_file() else None
