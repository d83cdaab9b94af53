"""The sentence that an answer is shown in."""

import numpy as np

from mc_reader.text import shapes

_LONGEST_SIDE = 300


def sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    """The sentences that hold `text[start:end]`, up to some hundred characters to each side."""
    low, high = max(start - _LONGEST_SIDE, 0), min(end + _LONGEST_SIDE, len(text))
    starts = low + shapes.sentence_starts(text[low:high])
    begin = int(np.max(starts[starts <= start], initial=low))
    stop = int(np.min(starts[starts >= end], initial=high))
    return begin, max(begin + len(text[begin:stop].rstrip()), end)
