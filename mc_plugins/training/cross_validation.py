"""Judges a recipe on few labels: each is answered by a copy of the model that was trained without it."""

import copy
import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import torch
from allennlp.commands.train import TrainModel
from allennlp.common import Params

from mc_plugins.data.rows import dataset_of
from mc_plugins.training.calibration import ranked
from mc_plugins.training.trainer import Scores
from mc_reader.datasets.dataset import Dataset
from mc_reader.datasets.joined import as_blocks
from mc_reader.datasets.scoreboard import Figures, figures_of
from mc_reader.datasets.splits import folds, read_split
from mc_reader.datasets.squad_output import to_squad
from mc_reader.reading.ranking import Calibration

ENOUGH_QUESTIONS = 300
"""No further part is trained once this many have been answered."""


@dataclass(kw_only=True)
class Trials:
    """The scores of the same questions before and after training."""

    before: list[Scores] = field(default_factory=list)
    after: list[Scores] = field(default_factory=list)


def cross_validate(config: dict[str, Any], parts: int, seed: int, report: Callable[[str], object]) -> Trials:
    dataset = read_split(config["train_data_path"])
    trials, answered = Trials(), 0
    for number, examples in enumerate(folds(dataset.examples, parts), 1):
        if answered >= ENOUGH_QUESTIONS:
            break
        report(f"Trial {number}: training without {len(examples):,} of the labels, to answer them")
        ids = {example.id for example in examples}
        rest = [example for example in dataset.examples if example.id not in ids]
        torch.manual_seed(seed)
        trial(config, replace(dataset, examples=rest), replace(dataset, examples=examples), trials)
        answered += len(examples)
    return trials


def trial(config: dict[str, Any], train: Dataset, test: Dataset, trials: Trials) -> None:
    config = {key: copy.deepcopy(value) for key, value in config.items() if key != "validation_data_path"}
    for key in ("callbacks", "patience"):
        config["trainer"].pop(key, None)
    if config["dataset_reader"].get("as_blocks"):
        test = replace(test, examples=as_blocks(test.examples))
    with tempfile.TemporaryDirectory() as folder:
        for key, dataset in (("train_data_path", train), ("test_data_path", test)):
            config[key] = str(Path(folder, f"{key}.json"))
            Path(config[key]).write_text(json.dumps(to_squad(dataset)))
        run = TrainModel.from_params(Params(config | {"type": "default"}), serialization_dir=folder, local_rank=0)
        run.trainer._callbacks, run.trainer._checkpointer = [], None
        trials.before += run.trainer.scores(run.evaluation_data_loader, "Before")
        run.trainer.train()
        trials.after += run.trainer.scores(run.evaluation_data_loader, "After")


def figures(batches: list[Scores], calibration: Calibration) -> Figures:
    questions = ranked(batches, calibration)
    dataset = dataset_of([row for row, _ in questions])
    return figures_of(dataset, {row.example.id: ranking.answers()[0][0].text for row, ranking in questions})
