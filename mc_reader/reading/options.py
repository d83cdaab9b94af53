"""How questions are to be answered."""

from dataclasses import dataclass
from typing import TypedDict

from mc_reader import limits
from mc_reader.errors import InputError


class Declining(TypedDict, total=False):
    """The keywords that say when to give "no answer". `Options` explains them."""

    always_answer: bool
    min_score: float | None


@dataclass(frozen=True, kw_only=True)
class Options:
    top_k: int = 1
    always_answer: bool = False
    """The best span, and never "no answer"."""
    min_score: float | None = None
    """The best span if it scores this much, and else "no answer". It replaces the reader's own threshold."""
    accurate: bool | None = None
    """False spares the check of a reader that was loaded as accurate."""
    max_tokens: int | None = None
    """The longest answer, in the network's tokens. A value that it would cut is still given whole."""

    def __post_init__(self) -> None:
        if type(self.top_k) is not int or not 1 <= self.top_k <= limits.MAX_ANSWERS:
            raise InputError(f"top_k must be a whole number from 1 to {limits.MAX_ANSWERS:,}, not {self.top_k!r}")
        if self.max_tokens is not None and (type(self.max_tokens) is not int or self.max_tokens < 1):
            raise InputError(f"the longest answer must be a whole number of tokens, not {self.max_tokens!r}")
        if self.min_score is not None:
            if not (isinstance(self.min_score, int | float) and 0 <= self.min_score <= 1):
                raise InputError(f"min_score must be a number from 0 to 1, not {self.min_score!r}")
            if self.always_answer:
                raise InputError("always_answer and min_score contradict each other; give only one of them")
