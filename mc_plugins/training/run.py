"""A training run from start to end."""

import math
import os
from pathlib import Path
from typing import Any

import torch
from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import is_distributed
from allennlp.data import DataLoader
from overrides import overrides

from mc_plugins.metrics.span_metrics import gathered
from mc_plugins.models.span_model import SpanModel
from mc_plugins.training.allocator import keep_freed_memory
from mc_plugins.training.calibration import MIN_QUESTIONS, calibrate
from mc_plugins.training.cross_validation import cross_validate, figures
from mc_plugins.training.record import write_record
from mc_plugins.training.trainer import ReaderTrainer, Scores
from mc_reader.datasets.scoreboard import table
from mc_reader.text.features import FEATURES

_ARRAY_INDEXERS = [f"mc_{feature}" for feature in FEATURES]


@TrainModel.register("mc_run", constructor="from_partial_objects")
class ReaderRun(TrainModel):
    """Trains, calibrates on the holdout, scores dev and writes the run's record.

    `folds` is for a model that starts from trained weights, and for labels too few for a telling holdout:
    cross-validation in that many parts then calibrates it, and compares it with its start.

    A model that has learnt "no answer" gives it where that is best for the holdout's F1. With `no_answer_cost`, such
    as 0.03, it gives it as often as it can while the holdout's questions that have an answer lose that much F1.
    """

    evaluation_data_loader: DataLoader | None
    _folds = 0
    _no_answer_cost: float | None = None
    _config: dict[str, Any]

    @classmethod
    def from_params(cls, params: Params, *args: Any, **extras: Any) -> "ReaderRun":
        _check_teacher(params.params)
        _check_embedders(params.params)
        keep_freed_memory()
        _share_cores()
        folds = params.pop("folds", 0)
        if type(folds) is not int or folds < 0 or folds == 1:
            raise ConfigurationError(f"folds must be 0, or a whole number from 2 up, not {folds!r}")
        if folds and (is_distributed() or not isinstance(params.get("train_data_path", ""), str)):
            folds = 0
            print("Cross-validation takes one file and one worker. To calibrate this run, give it a holdout.")
        cost = params.pop("no_answer_cost", None)
        if cost is not None and not (type(cost) is float and 0 < cost < 1):
            raise ConfigurationError(f"no_answer_cost must be above 0 and below 1, not {cost!r}")
        config = params.duplicate().as_dict(quiet=True)
        if _needs_no_vocabulary(config):
            params["datasets_for_vocab_creation"] = []
        run = super().from_params(params, *args, **extras)
        run._folds, run._no_answer_cost, run._config = folds, cost, config
        return run

    @overrides(check_signature=False)
    def run(self) -> dict[str, Any]:
        if not (isinstance(self.model, SpanModel) and isinstance(self.trainer, ReaderTrainer)):
            return super().run()
        metrics = self._train_and_cross_validate() if self._folds else self._train_and_calibrate()
        self.trainer.save_best()
        outcomes: list = []
        if self.evaluate_on_test and self.evaluation_data_loader is not None:
            test_metrics, outcomes = self._test(self.evaluation_data_loader)
            metrics |= {f"test_{name}": value for name, value in test_metrics.items()}
        # Stock code would score dev once more, on the first worker alone, while the metric waits for the others.
        self.evaluation_data_loader = None
        if self.trainer._primary:
            write_record(Path(self.serialization_dir), self.trainer, metrics, outcomes)
        return metrics

    def _train_and_calibrate(self) -> dict[str, Any]:
        metrics = self.trainer.train()
        self.trainer.synchronize(self.model.state_dict().values())
        if self.trainer._validation_data_loader is not None:
            self._calibrate(gathered(self.trainer.holdout_scores()))
        return metrics

    def _train_and_cross_validate(self) -> dict[str, Any]:
        seed, old, rows = torch.initial_seed(), self.model.calibration, {}
        dev = self.evaluation_data_loader if self.evaluate_on_test else None
        dev_before = dev and figures(self.trainer.scores(dev, "Dev"), old)
        metrics = self.trainer.train()
        trials = cross_validate(self._config, self._folds, seed, self._say)
        self._calibrate(trials.after)
        rows["Before"], rows["After"] = figures(trials.before, old), figures(trials.after, self.model.calibration)
        self._say(f"On your labels, each answered by a trial that was not trained on it:\n{table(rows, 'Reader')}")
        if rows["After"]["f1"] <= rows["Before"]["f1"]:
            self._say("These labels did not improve the reader. Keep the one you have, or label more.")
        metrics |= {f"{row.lower()}_{name}": value for row in rows for name, value in rows[row].items()}
        if dev_before:
            self._say(f"Dev before: F1 {100 * dev_before['f1']:.1f}, EM {100 * dev_before['em']:.1f}")
            metrics |= {f"before_test_{name}": dev_before[name] for name in ("em", "f1")}
        return metrics

    def _calibrate(self, batches: list[Scores]) -> None:
        if calibration := calibrate(batches, self.model.calibration, self._no_answer_cost):
            self.model.temperature.fill_(calibration.temperature)
            self.model.null_score.fill_(calibration.null_score or 0.0)
        else:
            self._say(f"Scores are not calibrated: that needs {MIN_QUESTIONS} questions that were not trained on.")

    def _say(self, text: str) -> None:
        if self.trainer._primary:
            print(text, flush=True)

    def _test(self, dev: DataLoader) -> tuple[dict[str, float], list]:
        losses = self.trainer.losses(dev, "Dev")
        metrics = self.model.get_metrics(reset=True) | {"loss": math.fsum(losses) / len(losses)}
        outcomes = {outcome.id: outcome for outcome in self.model.metrics.last_outcomes}
        examples = {row.example.id: row.example for row in (each["metadata"].metadata for each in dev.iter_instances())}
        return metrics, [(example, outcomes[name]) for name, example in examples.items()]


def _check_teacher(config: dict[str, Any]) -> None:
    """Either one alone would have no effect, and the teacher can take hours."""
    parts = (config.get("dataset_reader"), "teacher"), (config.get("model"), "distillation")
    if len({isinstance(part, dict) and part.get(key) is not None for part, key in parts}) > 1:
        raise ConfigurationError("dataset_reader.teacher and model.distillation go together: set both, or neither")


def _check_embedders(config: dict[str, Any]) -> None:
    """A stock embedding takes its size from the vocabulary, to which `mc_words` adds nothing."""
    match config:
        case {
            "dataset_reader": {"token_indexers": dict(indexers)},
            "model": {"text_field_embedder": {"token_embedders": dict(embedders)}},
        }:
            for name, embedder in embedders.items():
                stock = isinstance(embedder, dict) and embedder.get("type", "embedding") == "embedding"
                if stock and "num_embeddings" not in embedder and indexers.get(name) == "mc_words":
                    raise ConfigurationError(
                        "the embedder 'embedding' needs the indexer 'single_id' in place of 'mc_words'. "
                        f"Set token_indexers.{name} in both dataset readers."
                    )


def _needs_no_vocabulary(config: dict[str, Any]) -> bool:
    """Our own indexers count nothing, so a pass over all the data to build it would be wasted."""
    match config:
        case {"dataset_reader": {"type": "mc_squad", "token_indexers": dict(indexers)}}:
            names = [each.get("type") if isinstance(each, dict) else each for each in indexers.values()]
            return all(name in _ARRAY_INDEXERS for name in names)
    return False


def _share_cores() -> None:
    """Workers that each start a thread for every core slow one another down several times over."""
    if is_distributed() and "OMP_NUM_THREADS" not in os.environ:
        torch.set_num_threads(max(torch.get_num_threads() // int(os.environ["ALLENNLP_PROCS_PER_NODE"]), 1))
