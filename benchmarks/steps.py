"""Times a config's training steps, inside this process."""

import tempfile
import time
from collections.abc import Callable
from itertools import islice
from typing import Any

import torch
from allennlp.commands.train import TrainModel

from mc_plugins.compat.device import default_device
from mc_plugins.modules.embedders.word_vectors import NO_VECTORS
from mc_plugins.training.configs import read_config

RANDOM_VECTORS = {"model.text_field_embedder.token_embedders.tokens.pretrained_file": NO_VECTORS}
"""Speed does not depend on the vectors' values, and this spares reading them."""


def questions_per_second(step: Callable[[Any], object], batches: list[tuple[Any, int]]) -> float:
    """`batches` are (batch, its questions). The fastest of two passes counts, as the first one prepares kernels."""
    seconds = []
    for _ in range(2):
        began = time.perf_counter()
        for batch, _ in batches:
            step(batch)
        if default_device() >= 0:
            torch.cuda.synchronize()
        seconds.append(time.perf_counter() - began)
    return sum(count for _, count in batches) / min(seconds)


def training_rate(
    config: str, overrides: dict[str, Any], steps: int, change: Callable[[Any], Any] = lambda batch: batch
) -> float:
    with tempfile.TemporaryDirectory() as folder:
        torch.manual_seed(0)
        trainer = TrainModel.from_params(read_config(config, overrides), serialization_dir=folder, local_rank=0).trainer
        batches = [(change(batch), len(batch["metadata"])) for batch in islice(trainer.data_loader, steps)]
        trainer.model.train()
        return questions_per_second(lambda batch: trainer._step([batch]), batches)
