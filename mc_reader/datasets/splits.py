"""`FILE#holdout` is a twentieth of a file's articles and `FILE#fit` is the rest. A plain path is the whole file."""

import hashlib
import logging
from dataclasses import replace
from functools import lru_cache
from operator import attrgetter
from pathlib import Path

from mc_reader.datasets.dataset import Dataset, read_dataset
from mc_reader.datasets.example import Example
from mc_reader.errors import InputError

FIT, HOLDOUT = "#fit", "#holdout"
_ARTICLES_FOR_EACH_HELD_OUT = 20
logger = logging.getLogger(__name__)


def split_path(path: str) -> tuple[str, str]:
    """The file, and `FIT`, `HOLDOUT` or nothing."""
    part = next((part for part in (FIT, HOLDOUT) if path.endswith(part) and not Path(path).exists()), "")
    return path.removesuffix(part), part


def read_split(path: str) -> Dataset:
    file, part = split_path(path)
    if not (part and Path(file).is_file()):
        return _read(file)
    status = Path(file).stat()
    dataset = _read_once(file, status.st_mtime_ns, status.st_size)
    held_out = _held_out(dataset.examples, file)
    examples = [example for example in dataset.examples if (example.id in held_out) == (part == HOLDOUT)]
    return replace(dataset, examples=examples)


def _read(file: str) -> Dataset:
    dataset = read_dataset(file)
    for kind, notes in (("repaired", dataset.repaired), ("skipped", dataset.skipped)):
        for note in notes:
            logger.info("%s: %s %s: %s", file, kind, note.id, note.reason)
    if dataset.repaired or dataset.skipped:
        logger.warning("%s: %s. `allennlp check-data` lists them by id.", file, dataset.summary())
    return dataset


@lru_cache(maxsize=1)
def _read_once(file: str, *version: int) -> Dataset:
    """A run asks for both parts of one file."""
    return _read(file)


def _held_out(examples: list[Example], file: str) -> set[str]:
    """By a hash of the name, so that the file's order does not matter. Within one article, by passage or question."""
    for unit in map(attrgetter, ("article", "passage", "id")):
        names = sorted(set(map(unit, examples)), key=lambda name: hashlib.sha256(name.encode()).digest())
        if len(names) > 1:
            chosen = set(names[: max(len(names) // _ARTICLES_FOR_EACH_HELD_OUT, 1)])
            return {example.id for example in examples if unit(example) in chosen}
    raise InputError(f"{file}: one question is too few to split into a training part and a holdout")
