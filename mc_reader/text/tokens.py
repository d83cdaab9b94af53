"""A text's tokens, as columns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mc_reader.text import shapes


@dataclass(frozen=True, slots=True, eq=False)
class Tokens:
    """Token `i` is `text[starts[i]:ends[i]]`. A slice keeps the whole text, so offsets never need shifting."""

    text: str
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]
    ids: NDArray[np.int32]
    """Rows of the tokenizer's own vocabulary."""
    shapes: NDArray[np.uint8]
    """Bits from `text.shapes`."""

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, part: slice | NDArray[np.bool_]) -> "Tokens":
        return Tokens(self.text, self.starts[part], self.ends[part], self.ids[part], self.shapes[part])

    def words(self) -> list[str]:
        text = self.text
        return [text[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist(), strict=True)]

    def sentences(self) -> NDArray[np.intp]:
        """The number of each token's sentence, from 0."""
        starts = self.shapes & shapes.SENTENCE_START > 0
        return starts.cumsum() - starts[0]

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """The first and last token of the whole words that hold the characters from `start` to `end`."""
        # Given a Python int, NumPy would first widen the whole array.
        first = min(int(self.ends.searchsorted(np.int32(start), "right")), len(self) - 1)
        last = max(int(self.starts.searchsorted(np.int32(end))) - 1, first)
        while first > 0 and self.shapes[first] & shapes.INSIDE_WORD:
            first -= 1
        while last + 1 < len(self) and self.shapes[last + 1] & shapes.INSIDE_WORD:
            last += 1
        return first, last
