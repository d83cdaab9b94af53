"""A number that changes along a text, such as from sentence to sentence."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mc_reader.text.passage import Passage


@dataclass(frozen=True, slots=True)
class Steps:
    """Each value holds from its origin to the next. Origins count in a passage's source, so they suit any excerpt."""

    origins: list[int]
    values: list[float]

    @classmethod
    def of(cls, passage: Passage, values: dict[int, float]) -> "Steps":
        """`values` is by the places in the passage's text at which they begin, the first of which is 0."""
        places, by_origin = sorted(values), dict[int, float]()
        for start, end, origin in passage.parts:
            for place in places[bisect_right(places, start) - 1 : bisect_left(places, end)]:
                at = origin + max(place - start, 0)  # Rows may share a part, their header.
                by_origin[at] = max(values[place], by_origin.get(at, -math.inf))
        origins = sorted(by_origin)
        return cls(origins, [by_origin[origin] for origin in origins])

    def __mul__(self, factor: float) -> "Steps":
        return Steps(self.origins, [factor * value for value in self.values])

    def at(self, passage: Passage, places: NDArray) -> NDArray:
        """The values at these places in the passage's text."""
        starts, _, origins = np.array(passage.parts).T
        shifts = (origins - starts)[(starts.searchsorted(places, "right") - 1).clip(0)]
        return np.array(self.values)[(np.searchsorted(self.origins, places + shifts, "right") - 1).clip(0)]
