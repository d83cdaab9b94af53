"""Checkpoints that a crash cannot damage."""

import io
from pathlib import Path
from typing import Any, Optional

import torch
from allennlp.common.util import is_distributed
from allennlp.training import Checkpointer, Trainer
from allennlp.training.trainer import TrainerCheckpoint
from overrides import overrides

from mc_reader.atomic import replacing


def save(state: Any, path: str | Path) -> None:
    """`torch.save`, whole or not at all. It goes through memory, as torch hides the cause of a failed write."""
    content = io.BytesIO()
    torch.save(state, content)
    with replacing(path) as file:
        file.write(content.getbuffer())


@Checkpointer.register("mc_atomic")
class AtomicCheckpointer(Checkpointer):
    """Saves after each epoch and every `save_every_num_batches`, and keeps the last `keep_most_recent_by_count`.

    A checkpoint counts once its weights are in place, and they are written last and removed first.
    """

    def __init__(
        self, serialization_dir: str, save_every_num_batches: Optional[int] = 1000, keep_most_recent_by_count: int = 1
    ) -> None:
        keep = max(keep_most_recent_by_count, 1)
        super().__init__(
            serialization_dir, save_every_num_batches=save_every_num_batches, keep_most_recent_by_count=keep
        )

    @overrides(check_signature=False)
    def save_checkpoint(self, trainer: Trainer) -> None:
        point = trainer._epochs_completed, trainer._batches_in_epoch_completed
        self._last_save_num_epochs_completed, self._last_save_num_batches_in_epoch_completed = point
        checkpoint = trainer.get_checkpoint_state()
        if checkpoint is None:
            return
        save(checkpoint.trainer_state, self._training_state_path(*point))
        save(checkpoint.model_state, self._model_state_path(*point))
        for old in sorted(self._find_all_checkpoints(), reverse=True)[self._keep_most_recent_by_count :]:
            Path(self._model_state_path(*old)).unlink(missing_ok=True)
            Path(self._training_state_path(*old)).unlink(missing_ok=True)

    @overrides(check_signature=False)
    def load_checkpoint(self) -> Optional[TrainerCheckpoint]:
        """Nodes may have been stopped at different checkpoints, so all take the first worker's."""
        checkpoint = [super().load_checkpoint() if self._is_primary else None]
        if is_distributed():
            torch.distributed.broadcast_object_list(checkpoint)
        return checkpoint[0]
