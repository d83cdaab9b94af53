"""What `mc-reader evaluate` and `allennlp evaluate` share: which files are scored, and what is printed and saved."""

import argparse
import json
import os
import re
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mc_reader.atomic import replacing
from mc_reader.commands.output import check_can_write, check_not_an_input
from mc_reader.datasets.dataset import Dataset
from mc_reader.datasets.scoreboard import Figures, figures_of, mean_of, table
from mc_reader.datasets.splits import split_path
from mc_reader.errors import InputError
from mc_reader.files import not_empty, printable

_SUFFIXES = re.compile(r"(?<=[^/\\])(\.(jsonl?|csv|tsv|txt|xlsx|parquet|zip))?(\.gz)?$", re.IGNORECASE)
_NOT_DATA = re.compile(r"~\$|(readme|licen[cs]e)\b|.*\.md$", re.IGNORECASE)


def add_evaluation_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--predictions", metavar="DIR", help="write a JSON file of {id: answer} there for each file")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON, in place of the table")


class Evaluation:
    """Checks where it will write before anything is scored. `paths` has each file by its name in the table."""

    def __init__(
        self, given: Sequence[str], *, outputs: Sequence[str], predictions: str | None, other_inputs: Sequence[str] = ()
    ) -> None:
        self.paths = _named([file for path in given for file in _data_files(not_empty(path))])
        if len(outputs) not in (0, 1, len(self.paths)):
            raise InputError(f"--output-file takes one file, or one for each of the {len(self.paths)} that are scored")
        self._outputs = outputs
        self._figures: dict[str, Figures] = {}
        self._predictions: dict[str, Path] = {}
        if predictions:
            self._predictions = {
                name: Path(predictions, re.sub(r"[/\\#:]", "-", name) + ".json") for name in self.paths
            }
            Path(predictions).mkdir(parents=True, exist_ok=True)
        written: list[str | Path] = [*outputs, *self._predictions.values()]
        for output in (None, *written):
            check_not_an_input(output, *self.paths.values(), *other_inputs)
        check_can_write(*written)

    def add(self, name: str, dataset: Dataset, answers: Mapping[str, str], more: Figures | None = None) -> None:
        self._figures[name] = (more or {}) | figures_of(dataset, answers)
        if self._predictions:
            _save({example.id: answers.get(example.id, "") for example in dataset.examples}, self._predictions[name])

    def save(self) -> None:
        contents = [self._summary()] if len(self._outputs) == 1 else self._figures.values()
        for output, content in zip(self._outputs, contents, strict=False):
            _save(content, output)

    def table(self) -> str:
        mean = {f"Mean of {len(self._figures)}": mean_of(list(self._figures.values()))}
        return table(self._figures | (mean if len(self._figures) > 1 else {}))

    def json(self) -> str:
        return json.dumps(self._summary(), indent=2)

    def _summary(self) -> Any:
        files = list(self._figures.values())
        return files[0] if len(files) == 1 else {"files": self._figures, "mean": mean_of(files)}


def _data_files(path: str) -> list[str]:
    if not Path(path).is_dir():
        return [path]
    files = []
    for child in sorted(each for each in Path(path).iterdir() if not each.name.startswith(".")):
        if child.is_dir() or _NOT_DATA.match(child.name):
            print(printable(f"left out: {child}"), file=sys.stderr)
        else:
            files.append(str(child))
    if not files:
        raise InputError(f"{path}: the folder holds no labelled files")
    return files


def _named(paths: Sequence[str]) -> dict[str, str]:
    """By the shortest names that tell them apart."""
    files = {(os.path.abspath(file), part): file + part for file, part in map(split_path, paths)}  # noqa: PTH100
    root = os.path.commonpath([Path(file).parent for file, _ in files])
    for name_of in (lambda file: _SUFFIXES.sub("", Path(file).name), lambda file: _SUFFIXES.sub("", file), str):
        names = [name_of(os.path.relpath(file, root)) + part for file, part in files]
        if max(Counter(names).values()) == 1:
            break
    return dict(zip(names, files.values(), strict=True))


def _save(value: Any, path: str | Path) -> None:
    with replacing(path) as file:
        file.write(json.dumps(value, indent=2).encode() + b"\n")
