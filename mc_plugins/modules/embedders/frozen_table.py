"""The base of embedders whose vectors are not trained."""

import numpy as np
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.modules import TokenEmbedder
from numpy.typing import NDArray
from overrides import overrides
from torch import Tensor

from mc_plugins.data.stored_files import store, stored_path


class FrozenTable(TokenEmbedder):
    """Holds its table in half precision, and outside the state dict, so that checkpoints stay small."""

    table: Tensor

    def __init__(self, table: NDArray) -> None:
        super().__init__()
        self.register_buffer("table", torch.from_numpy(table.astype(np.float16, copy=False)), persistent=False)

    @overrides(check_signature=False)
    def get_output_dim(self) -> int:
        return self.table.shape[1]

    @overrides(check_signature=False)
    def forward(self, tokens: Tensor) -> Tensor:
        return torch.nn.functional.embedding(tokens, self.table).float()


def store_table(serialization_dir: str | None, name: str, table: NDArray) -> None:
    store(serialization_dir, f"{name}.npy", lambda file: np.save(file, table))


def stored_table(serialization_dir: str | None, name: str) -> NDArray:
    path = stored_path(serialization_dir, f"{name}.npy")
    if path is None:
        raise ConfigurationError(f"{name} needs a pretrained_file, since no table is stored with the model")
    return np.load(path, allow_pickle=False)
