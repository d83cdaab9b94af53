"""Finds the runs' records, and joins those that differ only in their seeds."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mc_plugins.analysis.dev_sets import DevSet, DevSets
from mc_plugins.training.record import RECORD
from mc_reader.errors import InputError
from mc_reader.files import decode, naming, read_bytes

ARCHIVE = "model.tar.gz"
_PARTS = {"config": dict, "hardware": str, "parameters": int, "epochs": list, "metrics": dict, "questions": dict}
# A sweep names a run KEY=CHOICE-DIGEST.
_UNCHANGED = re.compile(r"([^=+]+=)?unchanged(-[0-9a-f]{4})?")


@dataclass(kw_only=True, eq=False)
class System:
    """One config, with a record for each seed. `files` are those records' paths."""

    name: str
    dev_set: DevSet | None
    files: list[Path]
    records: list[dict[str, Any]]

    @property
    def config(self) -> dict[str, Any]:
        return self.records[0]["config"]

    @property
    def questions(self) -> dict[str, list]:
        """The first seed's columns."""
        return self.records[0]["questions"]

    @property
    def chooses_ends_alone(self) -> bool:
        """Under the joint objective a start's score means nothing without an end's."""
        objective = self.config["model"].get("objective") or "independent"
        kind = objective if isinstance(objective, str) else objective.get("type", "independent")
        return kind == "independent" and "crossed" in self.questions

    def per_question(self, column: str) -> NDArray:
        """The mean over the seeds."""
        return np.mean([record["questions"][column] for record in self.records], axis=0)

    def per_epoch(self, key: str) -> list[float]:
        """The mean over the seeds, for the epochs that all of them ran."""
        epochs = zip(*(record["epochs"] for record in self.records), strict=False)
        return [float(np.mean([seed[key] for seed in epoch])) for epoch in epochs if key in epoch[0]]

    def beside(self, name: str) -> Path | None:
        """Another file of the first seed's run, unless its record was copied out of the run's folder."""
        path = self.files[0].with_name(name)
        return path if self.files[0].name == RECORD and path.is_file() else None


def load_systems(paths: Sequence[Path]) -> list[System]:
    """A path is a run's folder, a record, or a folder of either, such as a sweep's."""
    systems: dict[object, System] = {}
    dev_sets, seen = DevSets(), set()
    for file in dict.fromkeys(file.absolute() for path in paths for file in _record_files(path)):
        record = read_record(file)
        config, dev_set = record["config"], dev_sets.join(record)
        key: object = json.dumps({k: v for k, v in config.items() if not k.endswith("_seed")}, sort_keys=True), dev_set
        if (key, config.get("pytorch_seed")) in seen:
            key = file  # A repeat of one seed is no new seed.
        seen.add((key, config.get("pytorch_seed")))
        system = systems.setdefault(key, System(name=_place(file).name, dev_set=dev_set, files=[], records=[]))
        system.files.append(file)
        system.records.append(record)
    _tell_apart(list(systems.values()))
    return list(systems.values())


def read_record(file: Path) -> dict[str, Any]:
    with naming(file):
        try:
            record = json.loads(decode(read_bytes(file)))
        except (json.JSONDecodeError, RecursionError):
            record = None
        if not (isinstance(record, dict) and all(isinstance(record.get(key), kind) for key, kind in _PARTS.items())):
            raise InputError("this is not the record of a run")
        if record.get("format_version") != 1:
            raise InputError("this record needs a newer mc-plugins")
    return record


def _record_files(path: Path) -> Iterator[Path]:
    """In a folder they are in the order of their names, but an ablation's unchanged run comes first."""
    if not path.is_dir():
        yield path
    elif (path / RECORD).is_file():
        yield path / RECORD
    elif files := [*path.glob("*.json.gz"), *path.glob(f"*/{RECORD}")]:
        yield from sorted(files, key=lambda file: (not _UNCHANGED.fullmatch(_place(file).name), file))
    else:
        raise InputError(f"{path}: there is no {RECORD} in it or in its folders. Only a finished run has one.")


def _place(file: Path) -> Path:
    """A run is named after its folder, or after its record if that was renamed."""
    path = file.parent.resolve() if file.name == RECORD else file.parent.resolve() / file.name
    return path.parent / re.sub(r"(?<=.)(-seed\d+)?(\.json\.gz)?$", "", path.name, count=1)


def _tell_apart(systems: list[System]) -> None:
    """Equal names get the folders above them, and a number if those are equal too."""
    places = [_place(system.files[0]).parts for system in systems]
    counts = Counter[str]()
    for system, place in zip(systems, places, strict=True):
        depth = 1
        while any(other != place and other[-depth:] == place[-depth:] for other in places):
            depth += 1
        name = Path(*place[-depth:]).as_posix()
        counts[name] += 1
        system.name = name if counts[name] == 1 else f"{name} ({counts[name]})"
