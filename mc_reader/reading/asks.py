"""What is read, and what is found."""

from collections.abc import Sequence
from dataclasses import dataclass

from mc_reader.text.passage import Passage
from mc_reader.text.steps import Steps


@dataclass(frozen=True, slots=True, kw_only=True)
class Ask:
    """A question, and the passages that compete for its answer."""

    question: str
    passages: Sequence[Passage]
    priors: Sequence[float | Steps] | None = None
    """What is added to the scores of each passage's spans, by where they start."""
    end_priors: Sequence[float | Steps] | None = None
    """The same, by their last character."""
    odds: float | None = None
    """For passages that were retrieved from a larger text: the log odds that it has an answer, going by its words."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Found:
    """An answer in the passage with the index `source`. "No answer" is an empty `text` from 0 to 0."""

    text: str = ""
    start: int = 0
    end: int = 0
    """Both count in the text that the passage was made of."""
    score: float
    source: int = 0
