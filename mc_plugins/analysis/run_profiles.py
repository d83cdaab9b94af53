"""Profiles trained runs on one sample of questions, and keeps the figures in their records."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from allennlp.models.archival import load_archive
from allennlp.predictors import Predictor

from mc_plugins.analysis.dev_texts import dev_file
from mc_plugins.analysis.profiling import MODEL, profile, spread
from mc_plugins.analysis.runs import ARCHIVE, read_record
from mc_plugins.models.baselines import Baseline
from mc_plugins.models.bidaf import Bidaf
from mc_plugins.training.digest import digest_of
from mc_plugins.training.record import RECORD, hardware, save_record
from mc_reader.datasets.example import Example
from mc_reader.datasets.splits import read_split, split_path
from mc_reader.errors import InputError


def archives(paths: Sequence[Path]) -> Iterator[Path]:
    """A path is an archive, a run's folder, or a folder of runs."""
    for path in paths:
        if path.is_file():
            yield path
        elif found := sorted([*path.glob(ARCHIVE), *path.glob(f"*/{ARCHIVE}")]):
            yield from found
        else:
            raise InputError(f"{path}: expected an archive, or a finished run's folder with its {ARCHIVE}")


class Profiler:
    """Asks every run the same questions: `count` of them, spread over `data` or else over the first run's dev file."""

    def __init__(self, runs: Sequence[Path], data: str | None, count: int, batch_size: int, cuda_device: int) -> None:
        data = data or next(filter(None, (dev_file(run.with_name("config.json")) for run in runs)), None)
        if not data:
            raise InputError("the runs' dev file is not at hand, so give questions to ask as --data")
        self.file, self._name = split_path(data)[0], Path(data).name
        self._examples = spread([each for each in read_split(data).examples if not each.skipped], count)
        if not self._examples:
            raise InputError(f"{data}: it has no usable questions")
        self._batch_size, self._cuda_device = batch_size, cuda_device

    def __call__(self, path: Path) -> dict[str, Any]:
        predictor = Predictor.from_archive(archive := load_archive(path, self._cuda_device))
        frozen_in_training = archive.config.params.get("trainer", {}).get("no_grad") or ()
        for name, weights in archive.model.named_parameters():
            if any(re.search(pattern, name) for pattern in frozen_in_training):
                weights.requires_grad_(False)
        model = archive.model.network if isinstance(archive.model, Baseline) else archive.model
        if isinstance(model, Bidaf):
            model.distillation = None  # Its weights play no part in answering.

        def answer(examples: Sequence[Example]) -> None:
            # AllenNLP's predictors disagree on the name of the text.
            asked = [{"question": each.question, "passage": each.passage, "context": each.passage} for each in examples]
            try:
                predictor.predict_batch_json(asked)
            except KeyError as error:
                raise InputError(f"{path}: its predictor needs {error}, not a question and a passage") from None

        costs = profile(model, answer, self._examples, self._batch_size)
        return {
            "hardware": hardware(next(model.parameters()).device),
            "data": self._name,
            "questions": len(self._examples),
            "batch_size": self._batch_size,
            "digest": digest_of(self._examples),
            "model": costs.pop(MODEL),
            "slots": costs,
        }


def add_to_record(archive: Path, found: dict[str, Any]) -> Path | None:
    """The record of the archive's run, if it has one."""
    file = archive.with_name(RECORD)
    if not (archive.name == ARCHIVE and file.is_file()):
        return None
    save_record(read_record(file) | {"profile": found}, file)
    return file
