"""Stretches of a run whose data is drawn in different ways."""

from dataclasses import dataclass
from typing import Any

from allennlp.common import FromParams


@dataclass(frozen=True)
class Phase(FromParams):
    """An item of `data_loader.phases`. For that many `epochs`, `settings` replace the dataset reader's for training."""

    epochs: int
    settings: dict[str, Any]
