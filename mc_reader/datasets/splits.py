"""`FILE#holdout` is a twentieth of a file's articles and `FILE#fit` is the rest. A plain path is the whole file."""

import hashlib
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from urllib.parse import unquote

from mc_reader.atomic import status
from mc_reader.datasets.dataset import Dataset, read_dataset
from mc_reader.datasets.example import Example
from mc_reader.errors import InputError

FIT, HOLDOUT = "#fit", "#holdout"
_ARTICLES_FOR_EACH_HELD_OUT = 20
_SMALLEST_SHARE, _LARGEST_SHARE = 1 / 40, 1 / 5
"""Of a file's usable questions, however unequal its articles are."""
_UNITS = _ARTICLE, _PASSAGE, _QUESTION = attrgetter("article"), attrgetter("passage"), attrgetter("id")
logger = logging.getLogger(__name__)


def split_path(path: str) -> tuple[str, str]:
    """The file, and `FIT`, `HOLDOUT` or nothing."""
    part = next((part for part in (FIT, HOLDOUT) if path.endswith(part) and not Path(path).exists()), "")
    return path.removesuffix(part), part


def read_split(path: str) -> Dataset:
    return read_splits([path])[0]


def read_splits(paths: Sequence[str]) -> list[Dataset]:
    """Splits the files together, so that an article or passage is in the holdout of all of them or of none.

    A file is split as if those after it were not there. Name them in the same order for both parts.
    """
    named = [split_path(path) for path in paths]
    files = tuple(dict.fromkeys(file for file, part in named if part))
    versions = tuple(found and (found.st_ino, found.st_mtime_ns, found.st_size) for found in map(status, files))
    parts = _split_once(files, versions) if files else {}
    return [parts[file][part] if part else _read(file) for file, part in named]


def apart_from(held_out: Sequence[str], dataset: Dataset) -> Dataset:
    """Without the questions on any article of these holdouts, known by its title or by one of its passages."""
    examples, verdicts = [example for part in read_splits(held_out) for example in part.examples], _Verdicts()
    verdicts.add(examples, {example.id for example in examples})
    barred = verdicts.of(dataset.examples)
    return replace(dataset, examples=[example for example in dataset.examples if example.id not in barred])


def folds(examples: Sequence[Example], count: int) -> list[list[Example]]:
    """The usable questions in at most `count` parts of like size: by article where they allow it, as the holdout is."""
    usable = [example for example in examples if not example.skipped]
    if len(usable) < 2:
        raise InputError(f"cross-validation needs two usable questions, and the training file has {len(usable)}")
    for unit in _UNITS:
        groups, parts = _grouped(usable, unit), [list[Example]() for _ in range(count)]
        for name in sorted(_shuffled(groups), key=lambda name: -len(groups[name])):
            min(parts, key=len).extend(groups[name])
        if max(map(len, parts)) <= 2 * len(usable) / max(count, 3):
            break
    return [part for part in parts if part]


def _read(file: str) -> Dataset:
    dataset = read_dataset(file)
    for kind, notes in (("repaired", dataset.repaired), ("skipped", dataset.skipped)):
        for note in notes:
            logger.info("%s: %s %s: %s", file, kind, note.id, note.reason)
    if dataset.repaired or dataset.skipped:
        logger.warning("%s: %s. `allennlp check-data` lists them by id.", file, dataset.summary())
    return dataset


@lru_cache(maxsize=1)
def _split_once(files: tuple[str, ...], versions: object) -> dict[str, dict[str, Dataset]]:
    """A run asks for both parts of its files."""
    parts = {}
    earlier = _Verdicts()
    for file in files:
        dataset = _read(file)
        held_out = _held_out(dataset.examples, earlier, file)
        earlier.add(dataset.examples, held_out)
        parts[file] = {
            part: replace(dataset, examples=[each for each in dataset.examples if (each.id in held_out) == is_held_out])
            for part, is_held_out in ((FIT, False), (HOLDOUT, True))
        }
    return parts


class _Verdicts:
    """Which articles and passages of the files so far are held out. One that is partly trained on is not."""

    def __init__(self) -> None:
        self._titles: dict[str, bool] = {}
        self._passages: dict[str, bool] = {}

    def add(self, examples: list[Example], held_out: set[str]) -> None:
        for unit, name_of, verdicts in ((_ARTICLE, _title, self._titles), (_PASSAGE, str, self._passages)):
            for name, group in _grouped(examples, unit).items():
                verdicts.setdefault(name_of(name), all(example.id in held_out for example in group))

    def of(self, examples: list[Example]) -> dict[str, bool]:
        """By id, for the questions whose article has been met, by its title or by one of its passages."""
        verdicts: dict[str, bool] = {}
        for article, group in _grouped(examples, _ARTICLE).items():
            votes = {self._titles.get(_title(article)), *(self._passages.get(each.passage) for each in group)} - {None}
            if votes:
                verdicts |= {each.id: self._passages.get(each.passage, all(votes)) for each in group}
        return verdicts


def _held_out(examples: list[Example], earlier: _Verdicts, file: str) -> set[str]:
    """Whole articles if any is small enough, else passages, else questions."""
    verdicts = earlier.of(examples)
    held_out = {identifier for identifier, verdict in verdicts.items() if verdict}
    undecided = [example for example in examples if example.id not in verdicts]
    usable = [example for example in undecided if not example.skipped]
    if not verdicts and len(usable) < 2:
        raise InputError(f"{file}: a training part and a holdout need two usable questions, and it has {len(usable)}")
    for unit in [_ARTICLE] if verdicts else _UNITS:
        if chosen := _choose(Counter(map(unit, usable))):
            return held_out | {example.id for example in undecided if unit(example) in chosen}
    return held_out


def _choose(sizes: Counter[str]) -> set[str]:
    wanted, total = max(len(sizes) // _ARTICLES_FOR_EACH_HELD_OUT, 1), sizes.total()
    chosen: set[str] = set()
    size = 0
    for name in _shuffled(sizes):
        if len(chosen) >= wanted and size >= _SMALLEST_SHARE * total:
            break
        if size + sizes[name] <= max(_LARGEST_SHARE * total, total > 1):
            chosen.add(name)
            size += sizes[name]
    return chosen


def _shuffled(names: Iterable[str]) -> list[str]:
    """By a hash, so that the file's order does not matter."""
    return sorted(names, key=lambda name: hashlib.sha256(name.encode()).digest())


def _grouped(examples: Iterable[Example], unit: Callable[[Example], str]) -> dict[str, list[Example]]:
    groups = defaultdict(list)
    for example in examples:
        groups[unit(example)].append(example)
    return groups


def _title(article: str) -> str:
    """Data sets write one Wikipedia title as `Saint-Barth%C3%A9lemy_Island` or as `Saint-Barthélemy Island`."""
    return unquote(article).replace("_", " ").casefold()
