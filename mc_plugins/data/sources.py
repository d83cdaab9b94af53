"""The files that a data path names."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Optional

from allennlp.common import FromParams, Params
from allennlp.common.checks import ConfigurationError

from mc_reader.datasets.dataset import Dataset, read_dataset
from mc_reader.datasets.splits import FIT, HOLDOUT, apart_from, read_splits, split_path


@dataclass(frozen=True)
class Source(FromParams):
    """An item of `train_data_path`, where that is a list. A bare path stands for one with the defaults.

    A pass over the data takes `weight` times the file's questions. `max_questions` leaves all but that many unread.
    The questions of a file that is not `labelled` are learnt from the teacher alone, and those of one that is not
    `taught` from their labels alone. For this file, `settings` replace the dataset reader's and a phase's.
    """

    path: str
    weight: float = 1.0
    labelled: bool = True
    max_questions: Optional[int] = None
    taught: bool = True
    settings: Optional[dict[str, Any]] = None

    def __post_init__(self) -> None:
        if self.weight <= 0 or (self.max_questions is not None and self.max_questions < 1):
            raise ConfigurationError(f"{self.path}: weight and max_questions must be above 0")
        if not (self.labelled or self.taught):
            raise ConfigurationError(
                f"{self.path}: a file that is neither labelled nor taught has nothing to learn from"
            )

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
    return apart_from(held_out, read_dataset(split_path(source.path)[0], labelled=False))


def _at_most(dataset: Dataset, count: int | None) -> Dataset:
    """By a hash of the question, so that they spread over all passages, and raising `count` only adds some."""
    if count is None:
        return dataset
    keys = [hashlib.sha256(f"{each.question}\n{each.passage}".encode()).digest() for each in dataset.examples]
    chosen = sorted(range(len(keys)), key=keys.__getitem__)[:count]
    return replace(dataset, examples=[dataset.examples[index] for index in sorted(chosen)])
