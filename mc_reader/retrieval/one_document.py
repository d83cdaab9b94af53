"""What is read of a single document whose fields are extracted."""

from collections.abc import Sequence
from pathlib import PurePath

from mc_reader.documents.document import Document
from mc_reader.retrieval.retriever import Effort, Retrieved, retrieve

_READ_WHOLE = 12_000
"""In characters, about four pages. A form's "To pay" shares no word with "What is the total?": no search finds it."""


def retrieve_in(document: Document, questions: Sequence[str], effort: Effort | None = None) -> list[Retrieved]:
    if len(document.text) <= _READ_WHOLE:
        return [Retrieved(passages=list(document.passages()), entries=[])] * len(questions)
    return retrieve(questions, [document.passages()], effort or Effort(), PurePath(document.name).stem)
