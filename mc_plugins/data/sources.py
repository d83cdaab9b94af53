"""The files that a data path names."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Optional

from allennlp.common import FromParams, Params
from allennlp.common.checks import ConfigurationError

from mc_reader.datasets.dataset import Dataset, read_dataset
from mc_reader.datasets.splits import FIT, HOLDOUT, read_splits, split_path


@dataclass(frozen=True)
class Source(FromParams):
    """An item of `train_data_path`, where that is a list. A bare path stands for one with the defaults.

    A pass over the data takes `weight` times the file's questions. `max_questions` leaves all but that many unread.
    The questions of a file that is not `labelled` are learnt from the teacher alone.
    """

    path: str
    weight: float = 1.0
    labelled: bool = True
    max_questions: Optional[int] = None

    def __post_init__(self) -> None:
        if self.weight <= 0 or (self.max_questions is not None and self.max_questions < 1):
            raise ConfigurationError(f"{self.path}: weight and max_questions must be above 0")

    @property
    def name(self) -> str:
        return Path(split_path(self.path)[0]).name.partition(".")[0]


def sources(data_path: Any) -> list[Source]:
    """`data_path` is a path, or a list of paths and of `Source`'s arguments."""
    found = [
        Source.from_params(Params(dict(item))) if isinstance(item, Mapping) else Source(str(item))
        for item in (data_path if isinstance(data_path, list) else [data_path])
    ]
    names = [source.name for source in found]
    if not names or len(set(names)) < len(names):
        raise ConfigurationError(f"a list of data files needs one or more, whose names differ before a dot: {names}")
    return found


def holdouts(data_path: Any) -> list[str]:
    """The other part of each labelled file that is trained on as `FILE#fit`."""
    named = [split_path(source.path) for source in sources(data_path) if source.labelled]
    return [f"{file}{HOLDOUT}" for file, part in named if part == FIT]


def read_sources(data_path: Any) -> list[tuple[Source, Dataset]]:
    """An article in the holdout of one file is trained on in none of those that are split or have no labels."""
    named = sources(data_path)
    labelled = iter(read_splits([source.path for source in named if source.labelled]))
    read = [(each, next(labelled) if each.labelled else _unlabelled(each, holdouts(data_path))) for each in named]
    return [(source, _at_most(dataset, source.max_questions)) for source, dataset in read]


def _unlabelled(source: Source, held_out: Sequence[str]) -> Dataset:
    examples = [example for dataset in read_splits(held_out) for example in dataset.examples]
    barred = {text for example in examples for text in (example.article, example.passage)}
    dataset = read_dataset(split_path(source.path)[0], labelled=False)
    return replace(
        dataset, examples=[each for each in dataset.examples if barred.isdisjoint((each.article, each.passage))]
    )


def _at_most(dataset: Dataset, count: int | None) -> Dataset:
    """By a hash of the passage, so that raising `count` only adds questions."""
    if count is None:
        return dataset
    shuffled = sorted(dataset.examples, key=lambda example: hashlib.sha256(example.passage.encode()).digest())
    return replace(dataset, examples=shuffled[:count])
