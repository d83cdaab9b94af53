"""The character CNN."""

from typing import Optional

import numpy as np
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.modules import TokenEmbedder
from overrides import overrides
from torch import Tensor, nn

from mc_plugins.data.vector_files import read_vectors
from mc_plugins.modules.chunks import in_chunks
from mc_plugins.modules.encoder import check_sizes
from mc_reader.text.features import CHARACTER_IDS, WORD_CHARACTERS, character_id
from mc_reader.text.shapes import code_points


@TokenEmbedder.register("character_cnn")
class CharacterCnn(TokenEmbedder):
    """A vector for each word from its first 16 characters (Yang, section 3), `chunk_size` words at a time.

    output = relu(max_t conv(e_t, ..., e_(t + kernel_size - 1))), over the windows that start inside the word

    The characters' vectors are trained, from a random start or from `pretrained_file`. Goes with `mc_characters`.
    """

    def __init__(
        self,
        embedding_dim: int = 20,
        num_filters: int = 100,
        kernel_size: int = 5,
        chunk_size: int = 1024,
        pretrained_file: Optional[str] = None,
    ) -> None:
        super().__init__()
        check_sizes("character_cnn", embedding_dim=embedding_dim, num_filters=num_filters, chunk_size=chunk_size)
        if not 1 <= kernel_size <= WORD_CHARACTERS:
            raise ConfigurationError(f"character_cnn: kernel_size must be from 1 to {WORD_CHARACTERS}")
        self.embedding = nn.Embedding(CHARACTER_IDS, embedding_dim, padding_idx=0)
        self.convolution = nn.Conv2d(embedding_dim, num_filters, (1, kernel_size))
        self.chunk_size = chunk_size
        if pretrained_file:
            self._start_from(pretrained_file)

    @overrides(check_signature=False)
    def get_output_dim(self) -> int:
        return self.convolution.out_channels

    @overrides(check_signature=False)
    def forward(self, tokens: Tensor) -> Tensor:
        """(batch, length, characters) -> (batch, length, num_filters)"""
        words, places = tokens.flatten(0, 1), None
        if words.is_cpu and not torch.jit.is_tracing():  # A GPU would have to wait for the host.
            words, places = _distinct(words)
        vectors = in_chunks(self._encode, words, self.chunk_size, dim=0)
        vectors = vectors if places is None else vectors.index_select(0, places)
        return vectors.view(tokens.shape[0], -1, self.get_output_dim())

    def _encode(self, words: Tensor) -> Tensor:
        windows = self.convolution(self.embedding(words).unsqueeze(1).permute(0, 3, 1, 2))
        starts = WORD_CHARACTERS + 1 - self.convolution.kernel_size[1]
        inside = words[:, None, None, :starts] > 0
        return nn.functional.max_pool2d(windows * inside, (1, starts)).flatten(1).relu()

    def _start_from(self, path: str) -> None:
        vectors = read_vectors(path)
        rows = [row for row, word in enumerate(vectors.words) if len(word) == 1]
        if not rows or vectors.table.shape[1] != self.embedding.embedding_dim:
            raise ConfigurationError(
                f"{path}: expected vectors {self.embedding.embedding_dim} wide for single characters, "
                f"but found {len(rows)} that are {vectors.table.shape[1]} wide"
            )
        ids = character_id(code_points("".join(vectors.words[row] for row in rows))).tolist()
        with torch.no_grad():
            for row, identifier in zip(rows, ids, strict=True):
                self.embedding.weight[identifier] = torch.tensor(vectors.table[row])


def _distinct(words: Tensor) -> tuple[Tensor, Tensor]:
    """The distinct rows, and each row's place among them. `torch.unique` compares rows one tensor at a time."""
    rows = words.contiguous().numpy()
    _, firsts, places = np.unique(rows.view(f"V{rows[0].nbytes}").ravel(), return_index=True, return_inverse=True)
    return words[torch.from_numpy(firsts)], torch.from_numpy(places)
