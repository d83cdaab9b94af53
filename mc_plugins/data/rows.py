"""What an instance stands for: one question, read against one window."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from mc_reader.datasets.dataset import Dataset
from mc_reader.datasets.example import Example
from mc_reader.text.windows import Window

if TYPE_CHECKING:
    from mc_plugins.distillation.lesson import StoredLesson

NO_ANSWER = -1
"""The span label of a question that has no answer. Only one of its windows has it."""
UNLABELLED = -2
"""The span label of a question's other windows, and of a question that was skipped or has no label."""


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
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
    home: bool = True
    """The window holds the answer or, where none is known, is the one most like the question."""
    labelled: bool = True
    """False for a file whose questions only a teacher answers."""
    file: str = ""
    """The name of the question's file, where there are several."""
    reworded: bool = False
    lesson: "StoredLesson | None" = None
    """Only a home window has one."""

    def same_question(self, other: "Row") -> bool:
        return self.windows > 1 and self.example.id == other.example.id

    def to_json(self) -> dict[str, Any]:
        return {"id": self.example.id, "question": self.example.question}


def dataset_of(rows: Collection[Row]) -> Dataset:
    """Of one row for each question."""
    return Dataset([row.example for row in rows], version_2=any(row.version_2 for row in rows))
