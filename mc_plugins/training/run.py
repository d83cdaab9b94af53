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

from mc_plugins.metrics.span_metrics import gathered
from mc_plugins.models.span_model import SpanModel
from mc_plugins.training.allocator import keep_freed_memory
from mc_plugins.training.calibration import calibrate
from mc_plugins.training.record import write_record
from mc_plugins.training.trainer import ReaderTrainer


@TrainModel.register("mc_run", constructor="from_partial_objects")
class ReaderRun(TrainModel):
    """Trains, calibrates on the holdout, scores dev and writes the run's record."""

    evaluation_data_loader: DataLoader | None

    @classmethod
    def from_params(cls, params: Params, *args: Any, **extras: Any) -> "ReaderRun":
        _check_teacher(params.params)
        _check_embedders(params.params)
        keep_freed_memory()
        _share_cores()
        return super().from_params(params, *args, **extras)

    def run(self) -> dict[str, Any]:
        metrics = super().run()
        if not (isinstance(self.model, SpanModel) and isinstance(self.trainer, ReaderTrainer)):
            return metrics
        self.trainer.synchronize(self.model.state_dict().values())
        if self.trainer._validation_data_loader is not None:
            self._calibrate(self.trainer._validation_data_loader)
        self.trainer.save_best()
        scored: list = []
        if self.evaluate_on_test and self.evaluation_data_loader is not None:
            test_metrics, scored = self._test(self.evaluation_data_loader)
            metrics |= {f"test_{name}": value for name, value in test_metrics.items()}
        # Stock code would score dev once more, on the first worker alone, while the metric waits for the others.
        self.evaluation_data_loader = None
        if self.trainer._primary:
            write_record(Path(self.serialization_dir), self.trainer, metrics, scored)
        return metrics

    def _calibrate(self, holdout: DataLoader) -> None:
        batches = [
            (output["metadata"], output["span_start_logits"].cpu().numpy(), output["span_end_logits"].cpu().numpy())
            for output in self.trainer.outputs(holdout, "Calibrating")
        ]
        self.model.metrics.reset()
        calibration = calibrate(gathered(batches), self.model.calibration)
        self.model.temperature.fill_(calibration.temperature)
        self.model.null_score.fill_(calibration.null_score or 0.0)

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


def _share_cores() -> None:
    """Workers that each start a thread for every core slow one another down several times over."""
    if is_distributed() and "OMP_NUM_THREADS" not in os.environ:
        torch.set_num_threads(max(torch.get_num_threads() // int(os.environ["ALLENNLP_PROCS_PER_NODE"]), 1))
