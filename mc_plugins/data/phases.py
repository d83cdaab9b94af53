"""Stretches of a run whose data is drawn in different ways."""

from dataclasses import dataclass, fields, replace
from typing import Any

from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError

from mc_plugins.data.drawing import Drawing


@dataclass(frozen=True)
class Phase(FromParams):
    """An item of `data_loader.phases`. For that many `epochs`, `settings` replace the dataset reader's for training."""

    epochs: int
    settings: dict[str, Any]

    def drawing(self, usual: Drawing) -> Drawing:
        known = [field.name for field in fields(Drawing)]
        if unknown := [name for name in self.settings if name not in known]:
            raise ConfigurationError(f"a phase cannot set {unknown[0]}. It can set: {', '.join(known)}")
        return replace(usual, **self.settings)
