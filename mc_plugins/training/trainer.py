"""The trainer."""

import math
import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from itertools import islice
from pathlib import Path
from typing import Any, Optional

import numpy as np
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.common.tqdm import Tqdm
from allennlp.common.util import lazy_groups_of, peak_cpu_memory
from allennlp.data import DataLoader
from allennlp.nn.util import move_to_device
from allennlp.training import GradientDescentTrainer, Trainer
from allennlp.training.trainer import TrainerCheckpoint
from numpy.typing import NDArray
from overrides import overrides

from mc_plugins.data.loader import BucketedLoader
from mc_plugins.data.rows import Row
from mc_plugins.metrics.span_metrics import gathered
from mc_plugins.models.span_model import SpanModel
from mc_plugins.training.checkpointer import save
from mc_plugins.training.epoch_line import EpochLine
from mc_plugins.training.epoch_log import EpochLog
from mc_plugins.training.optimizers import Muon
from mc_plugins.training.precision import PRECISIONS, trains_in_bf16

_STEPS_BETWEEN_REPORTS = 50
Scores = tuple[Sequence[Row], NDArray, NDArray]
"""A batch's rows, and their start and end scores."""
_SCORED_BATCHES = 100
"""The training F1 of an epoch is that of about so many batches' worth of its questions."""


@Trainer.register("mc_trainer", constructor="from_partial_objects")
class ReaderTrainer(GradientDescentTrainer):
    """The stock trainer, with exact recovery, bf16, and no wait for the device or for other workers at each step.

    `precision` is "fp32", "bf16", or "auto": bf16 on a GPU or CPU that computes in it. Validation is always in fp32.
    """

    _total_batches_completed: int

    def __init__(self, *args: Any, precision: str = "auto", **kwargs: Any) -> None:
        known = GradientDescentTrainer.__init__.__code__.co_varnames
        if unknown := [key for key in kwargs if key not in known]:
            raise ConfigurationError(f"the trainer has no setting named {', '.join(map(repr, unknown))}")
        if kwargs.get("use_amp") or precision not in PRECISIONS:
            raise ConfigurationError("the trainer's precision must be 'auto', 'bf16' or 'fp32'; it replaces use_amp")
        if kwargs.get("num_epochs", 1) < 1:
            raise ConfigurationError("num_epochs must be at least 1")
        # Without a patience the stock trainer warns that it will not stop early.
        if kwargs.get("patience") is None:
            kwargs["patience"] = sys.maxsize
        super().__init__(*args, **kwargs)
        if isinstance(self.data_loader, BucketedLoader):
            self.data_loader.fit_into(self._num_epochs)
        self.bf16 = trains_in_bf16(precision, self.cuda_device, self.model)
        # Some GPUs prefer cuDNN's attention, which plans anew for each of a run's hundreds of batch shapes.
        torch.backends.cuda.enable_cudnn_sdp(False)
        self._last_holdout: list[Scores] | None = None
        if isinstance(self.model, SpanModel):
            self.model.metrics.training_step = math.ceil(len(self.data_loader) / _SCORED_BATCHES)
        self._seed = torch.initial_seed()
        self._worker = torch.distributed.get_rank() if self._distributed else 0
        self._log = EpochLog()
        self._callbacks.append(EpochLine(self._serialization_dir))
        if len(set(gathered([len(self.data_loader)]))) > 1:
            raise ConfigurationError("the workers have unequal numbers of batches; use the data loader 'mc_bucketed'")

    @overrides(check_signature=False)
    def train(self) -> dict[str, Any]:
        with closing(self.data_loader) if isinstance(self.data_loader, BucketedLoader) else nullcontext():
            return super().train()

    @overrides(check_signature=False)
    def _train_epoch(self, epoch: int) -> dict[str, float]:
        if epoch < self._start_after_epochs_completed:
            return {}
        if epoch == self._start_after_epochs_completed:
            self._batches_in_epoch_completed = self._start_after_batches_in_epoch_completed
        if not self._batches_in_epoch_completed:
            self._log = EpochLog()
        if isinstance(self.data_loader, BucketedLoader) and epoch <= self.data_loader.early_epochs:
            # The holdout's paragraphs do not show what a model that never met a distractor loses on long documents.
            self._metric_tracker._best_so_far = None
        self._last_holdout = None
        self._pytorch_model.train()
        steps = math.ceil(len(self.data_loader) / self._num_gradient_accumulation_steps)
        shown: dict[str, float] = {}
        with self._progress(f"Epoch {epoch + 1}", total=steps, initial=self._batches_in_epoch_completed) as bar:
            for batches in self._log.timing(self._remaining_steps(epoch)):
                outputs, norm = self._step(batches)
                done = self._batches_in_epoch_completed
                if done == 1 or self._total_batches_completed % _STEPS_BETWEEN_REPORTS == 0:
                    self._log.settle()
                    shown = self.model.get_metrics() | self._log.losses()
                    bar.set_postfix({name: shown[name] for name in ("loss", "f1") if name in shown}, refresh=False)
                for callback in self._callbacks:
                    options = {"is_training": True, "is_primary": self._primary, "batch_grad_norm": norm}
                    callback.on_batch(self, batches, outputs, shown, epoch, done, **options)
                if self._checkpointer:
                    self._checkpointer.maybe_save_checkpoint(self, self._epochs_completed, done)
                bar.update()
        memory = {f"worker_{worker}_memory_MB": size / 2**20 for worker, size in peak_cpu_memory().items()}
        return self._log.summary() | self.model.get_metrics(reset=True) | memory

    def _remaining_steps(self, epoch: int) -> Iterator[list[Any]]:
        done = self._batches_in_epoch_completed * self._num_gradient_accumulation_steps
        if isinstance(self.data_loader, BucketedLoader):
            self.data_loader.seek(epoch, done)
            done = 0
        self._reseed(-1 - epoch)
        return lazy_groups_of(islice(self.data_loader, done, None), self._num_gradient_accumulation_steps)

    def _step(self, batches: list[Any]) -> tuple[list[dict[str, Any]], Any]:
        step = self._total_batches_completed + 1
        self._reseed(step)
        self.optimizer.zero_grad()
        outputs = []
        for batch in batches:
            with self._exchanging_gradients(batch is batches[-1]):
                with torch.autocast(self.cuda_device.type, torch.bfloat16, enabled=self.bf16):
                    outputs.append(self.batch_outputs(batch, for_training=True))
                handled = False
                for callback in self._callbacks:
                    handled |= callback.on_backward(self, outputs[-1], handled)
                if not handled:
                    (outputs[-1]["loss"] / len(batches)).backward()
        parameters = [parameter for parameter in self.model.parameters() if parameter.grad is not None]
        limit = math.inf if isinstance(self._grad_norm, bool) else self._grad_norm
        norm = torch.nn.utils.clip_grad_norm_(parameters, limit, foreach=True)
        self.clip_gradient()
        self._log.add(batches, [output["loss"] for output in outputs], norm)
        for scheduler in (self._learning_rate_scheduler, self._momentum_scheduler):
            if scheduler:
                scheduler.step_batch(step)
        with torch.autocast(self.cuda_device.type, torch.bfloat16, self.bf16 and isinstance(self.optimizer, Muon)):
            self.optimizer.step()
        if self._moving_average:
            self._moving_average.apply(step)
        self._batches_in_epoch_completed += 1
        self._total_batches_completed = step
        return outputs, norm

    def _exchanging_gradients(self, now: bool) -> AbstractContextManager:
        return self._pytorch_model.no_sync() if self._distributed and not now else nullcontext()

    def _reseed(self, step: int) -> None:
        """The random state follows from the step, so no checkpoint has to hold each worker's."""
        seed = hash((self._seed, step, self._worker)) % 2**32
        random.seed(seed)
        np.random.seed(seed)
        torch.default_generator.manual_seed(seed)
        if self.cuda_device.type == "cuda":
            torch.cuda.default_generators[self.cuda_device.index].manual_seed(seed)

    @overrides(check_signature=False)
    def _validation_loss(self, epoch: int) -> tuple[float, None, int]:
        """The stock trainer sums what the workers return, so the first one returns it all."""
        losses, scores = [], []
        with self._averaged_weights():
            for output in self.outputs(self._validation_data_loader, "Holdout"):
                losses.append(float(output["loss"]))
                scores += [_scores(output)] if isinstance(self.model, SpanModel) else []
        self._last_holdout, losses = scores, gathered(losses)
        return (0.0, None, 0) if self._worker else (float(np.float32(math.fsum(losses))), None, len(losses))

    def holdout_scores(self) -> list[Scores]:
        """For this worker's share, after training. The last validation has them if its weights are the ones kept."""
        if self._last_holdout is not None and self._metric_tracker.is_best_so_far() and not self._moving_average:
            return self._last_holdout
        return self.scores(self._validation_data_loader, "Holdout")

    def scores(self, loader: DataLoader, name: str) -> list[Scores]:
        scores = list(map(_scores, self.outputs(loader, name)))
        self.model.metrics.reset()
        return scores

    @contextmanager
    def _averaged_weights(self) -> Iterator[None]:
        if self._moving_average:
            self._moving_average.assign_average_value()
        try:
            yield
        finally:
            if self._moving_average:
                self._moving_average.restore()

    def losses(self, loader: DataLoader, name: str) -> list[float]:
        """Each batch's, from all workers."""
        return gathered([float(output["loss"]) for output in self.outputs(loader, name)])

    @torch.no_grad()
    def outputs(self, loader: DataLoader, name: str) -> Iterator[dict[str, Any]]:
        """Runs this worker's share of `loader`, however large, on the first worker's running statistics."""
        self.model.eval()
        self.synchronize(self.model.buffers())
        loader.set_target_device(self.cuda_device)
        for batch in self._progress(name, loader):
            yield self.model(**move_to_device(batch, self.cuda_device))

    def synchronize(self, tensors: Iterator[torch.Tensor]) -> None:
        for tensor in tensors if self._distributed else ():
            torch.distributed.broadcast(tensor.data, 0)

    def _progress(self, name: str, *args: Any, **options: Any) -> Any:
        return Tqdm.tqdm(*args, desc=name, leave=False, disable=not self._primary, unit="batch", **options)

    @overrides(check_signature=False)
    def _save_model_state(self, path: str) -> None:
        save(self.model.state_dict(), path)

    def save_best(self) -> None:
        """Makes the model's present weights the run's result."""
        self._best_model_filename = str(Path(self._serialization_dir, "best.th"))
        if self._primary:
            self._save_model_state(self._best_model_filename)

    @overrides(check_signature=False)
    def get_checkpoint_state(self) -> Optional[TrainerCheckpoint]:
        self._log.settle()  # Weights that a non-finite step has spoiled must not replace a good checkpoint.
        checkpoint = super().get_checkpoint_state()
        if checkpoint:
            checkpoint.trainer_state.update(steps=self._total_batches_completed, log=self._log.state_dict())
        return checkpoint

    @overrides(check_signature=False)
    def _maybe_restore_checkpoint(self) -> None:
        live = self._moving_average and self._moving_average._parameters
        super()._maybe_restore_checkpoint()
        if not (self._start_after_epochs_completed or self._start_after_batches_in_epoch_completed):
            return
        state = self._checkpointer.load_checkpoint().trainer_state
        self._total_batches_completed = state["steps"]
        self._log = EpochLog(**state["log"] if self._worker == 0 else {})
        if average := self._moving_average:
            # Loading leaves the average pointing at the checkpoint's copies of the weights, and on the CPU.
            average._parameters = live
            average._shadows, average._backups = move_to_device([average._shadows, average._backups], self.cuda_device)
        if self._start_after_epochs_completed:
            self._best_model_filename = str(Path(self._serialization_dir, "best.th"))
        if not self._start_after_batches_in_epoch_completed:
            self._redo_end_of_epoch()

    def _redo_end_of_epoch(self) -> None:
        """The stock trainer saves the best weights, and stops early, only after its checkpoint."""
        if self._metric_tracker.is_best_so_far():
            with self._averaged_weights():
                self.save_best()
        if self._metric_tracker.should_stop_early():
            self._num_epochs = self._start_after_epochs_completed


def _scores(output: dict[str, Any]) -> Scores:
    return output["metadata"], output["span_start_logits"].cpu().numpy(), output["span_end_logits"].cpu().numpy()
