"""What an instance stands for: one question, read against one window."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from mc_reader.datasets.example import Example
from mc_reader.text.windows import Window

if TYPE_CHECKING:
    from mc_plugins.distillation.lesson import Lesson

NO_ANSWER = -1
"""The span label of a question that has no answer. Only its first window has it."""
UNLABELLED = -2
"""The span label of a question's other windows, and of a question that was skipped."""


@dataclass(frozen=True, slots=True, eq=False)
class Row:
    """An instance's `metadata`."""

    example: Example
    window: Window
    windows: int = 1
    """How many rows the question has."""
    prior: float = 0.0
    source: int = 0
    """0 for the question's own passage."""
    gold: tuple[int, int] | None = None
    """Where the first gold answer's whole words start and end in the passage."""
    version_2: bool = False
    lesson: "Lesson | None" = None
    """Only the window with the answer has one."""

    def same_question(self, other: "Row") -> bool:
        return self.windows > 1 and self.example.id == other.example.id

    def to_json(self) -> dict[str, Any]:
        return {"id": self.example.id, "question": self.example.question}
