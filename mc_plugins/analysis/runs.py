"""Finds the runs' records, and joins those that differ only in their seeds."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mc_plugins.training.record import RECORD
from mc_reader.errors import InputError
from mc_reader.files import decode, naming, read_bytes

_PARTS = ("config", "hardware", "parameters", "epochs", "metrics", "questions")


@dataclass
class System:
    """One config, with a record for each seed."""

    name: str
    path: Path
    records: list[dict[str, Any]]

    @property
    def questions(self) -> dict[str, list]:
        """The first seed's columns."""
        return self.records[0]["questions"]

    @property
    def chooses_ends_alone(self) -> bool:
        """Under the joint objective a start's score means nothing without an end's."""
        objective = self.records[0]["config"]["model"].get("objective") or "independent"
        return (objective if isinstance(objective, str) else objective.get("type", "independent")) == "independent"

    def per_question(self, column: str) -> NDArray:
        """The mean over the seeds."""
        return np.mean([record["questions"][column] for record in self.records], axis=0)

    def per_epoch(self, key: str) -> list[float]:
        """The mean over the seeds, for the epochs that all of them ran."""
        epochs = zip(*(record["epochs"] for record in self.records), strict=False)
        return [float(np.mean([seed[key] for seed in epoch])) for epoch in epochs if key in epoch[0]]


def load_systems(paths: Sequence[Path]) -> list[System]:
    """A path is a run's folder, a record, or a folder of either, such as a sweep's."""
    systems: dict[str, System] = {}
    seen = set()
    for file in dict.fromkeys(file for path in paths for file in _record_files(path)):
        record = _read(file)
        config = record["config"]
        key = json.dumps([{k: v for k, v in config.items() if not k.endswith("_seed")}, record["questions"].get("id")])
        if (key, config.get("pytorch_seed")) in seen:
            key += str(file)  # A repeat of one seed is no new seed.
        seen.add((key, config.get("pytorch_seed")))
        name = re.sub(
            r"-seed\d+$", "", file.resolve().parent.name if file.name == RECORD else file.name.removesuffix(".json.gz")
        )
        if key not in systems and any(system.name == name for system in systems.values()):
            name = f"{name} ({len(systems) + 1})"
        systems.setdefault(key, System(name, file, [])).records.append(record)
    return list(systems.values())


def _record_files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    elif files := sorted([*path.glob("*.json.gz"), *path.glob(f"*/{RECORD}")]):
        yield from files
    else:
        raise InputError(f"{path}: there is no {RECORD} in it or in its folders. Only a finished run has one.")


def _read(file: Path) -> dict[str, Any]:
    with naming(file):
        try:
            record = json.loads(decode(read_bytes(file)))
        except (json.JSONDecodeError, RecursionError):
            record = None
        if not (isinstance(record, dict) and all(part in record for part in _PARTS)):
            raise InputError("this is not the record of a run")
        if record.get("format_version") != 1:
            raise InputError("this record needs a newer mc-plugins")
    return record
