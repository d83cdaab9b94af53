"""The JSON that the routes take and give, beside the reader's own results. The API's description is made from it."""

from typing import Any, NotRequired, TypedDict


class Asking(TypedDict, total=False):
    top_k: int
    """How many answers to give. `/ask` and `/ask-file` give up to 20."""
    always_answer: bool
    """Give the best span, and never "no answer"."""
    min_score: float
    """Give "no answer" below this score."""
    accurate: bool
    """Whether a transformer decides. True needs a server that was started with `--accurate`."""


class Question(Asking):
    question: str
    id: NotRequired[str | float | None]
    """It is given back in the result."""


class PassageQuestion(Question):
    passage: str
    """The text that holds the answer. `context` may stand for this key."""


class Fault(TypedDict):
    error: str
    id: NotRequired[Any]
    """In a list: that of the faulty request."""


class Text(TypedDict):
    text: str
    """An answer's `start` and `end` count in it."""


class ExtractedText(Text):
    notices: list[str]
    """What of the file was left out, such as scanned pages."""


class Folder(TypedDict):
    name: str
    files: int
    """How many are searched."""
    faults: list[str]
    """Why each of the others could not be read."""


class Sources(TypedDict):
    folder: Folder | None
    suffixes: list[str]
    """Of the kinds of file that are read."""
    max_bytes: int
    """Of a body."""


class Health(TypedDict):
    status: str
