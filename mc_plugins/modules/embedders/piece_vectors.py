"""A pretrained model's word-piece table."""

from pathlib import Path
from typing import Optional

import numpy as np
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.modules import TokenEmbedder
from numpy.typing import NDArray
from safetensors import safe_open

from mc_plugins.modules.embedders.frozen_table import FrozenTable, store_table, stored_table
from mc_reader.hub import fetch
from mc_reader.reading.exported import SETTINGS, load_tables


@TokenEmbedder.register("piece_vectors")
class PieceVectors(FrozenTable):
    """The input embeddings of a hub model or folder, reduced to their `embedding_dim` main directions.

    Every vector has the same length, with values of variance 1. An exported reader's folder gives its table as it is.
    Goes with the indexer `mc_pieces`, and the same source as the dataset reader's `word_pieces`.
    """

    def __init__(
        self, embedding_dim: int, pretrained_file: Optional[str] = None, serialization_dir: Optional[str] = None
    ) -> None:
        if pretrained_file is None:
            table = stored_table(serialization_dir, "piece_vectors")
        else:
            if Path(pretrained_file, SETTINGS).is_file():
                table = np.array(next(iter(load_tables(Path(pretrained_file)).values())))
            else:
                table = _reduced(_input_embeddings(pretrained_file), embedding_dim)
            store_table(serialization_dir, "piece_vectors", table)
        if table.shape[1] != embedding_dim:
            raise ConfigurationError(f"piece_vectors: the table is {table.shape[1]} wide, not {embedding_dim}")
        super().__init__(table)


def _input_embeddings(source: str) -> torch.Tensor:
    with safe_open(fetch(source, "model.safetensors"), "pt") as weights:
        for name in weights.keys():  # noqa: SIM118
            if name.endswith(("word_embeddings.weight", "embed_tokens.weight", "wte.weight", "shared.weight")):
                return weights.get_tensor(name).float()
    raise ConfigurationError(f"{source}: model.safetensors holds no table of input embeddings")


def _reduced(table: torch.Tensor, dim: int) -> NDArray:
    centred = table - table.mean(0)
    directions = torch.linalg.eigh(centred.T @ centred).eigenvectors.flip(1)[:, : max(dim, 1)]
    return (torch.nn.functional.normalize(centred @ directions, dim=1) * directions.shape[1] ** 0.5).half().numpy()
