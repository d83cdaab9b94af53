"""What word pieces in lower case leave out."""

import torch
from allennlp.modules import TokenEmbedder
from overrides import overrides
from torch import Tensor

from mc_reader.text import shapes

_BITS = (
    shapes.CAPITAL,
    shapes.ALL_CAPITALS,
    shapes.DIGIT,
    shapes.AFTER_SPACE,
    shapes.INSIDE_WORD,
    shapes.SENTENCE_START,
)


@TokenEmbedder.register("word_shapes")
class WordShapes(TokenEmbedder):
    """0 or 2 for each of: capital, all capitals, digit, after a space, inside a word, start of a sentence.

    Goes with the indexer `mc_shapes`.
    """

    flags: Tensor

    def __init__(self) -> None:
        super().__init__()
        flags = torch.arange(256).unsqueeze(1) & torch.tensor(_BITS) > 0
        self.register_buffer("flags", 2.0 * flags, persistent=False)

    @overrides(check_signature=False)
    def get_output_dim(self) -> int:
        return len(_BITS)

    @overrides(check_signature=False)
    def forward(self, tokens: Tensor) -> Tensor:
        return torch.nn.functional.embedding(tokens, self.flags)
