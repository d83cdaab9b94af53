"""The work that is done in worker processes. With its first arguments bound, each function is a `worker.Job`."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from mc_reader.documents.document import Document
from mc_reader.documents.extraction import read_document
from mc_reader.documents.kinds import KINDS
from mc_reader.errors import InputError
from mc_reader.files import decode, file_error
from mc_reader.limits import MAX_PASSAGE_CHARACTERS, check_limit
from mc_reader.reading.reader import Reader
from mc_reader.serving.messages import ExtractedText
from mc_reader.serving.questions import Asked, Questions, Settings, alone, answer_each, listed, one_value
from mc_reader.serving.replies import json_bytes

_ANSWERS_AT_ONCE = 20_000


def answer(settings: Settings, reader: Reader, body: Callable[[], bytes]) -> Iterator[bytes]:
    """A list's results are written a portion at a time, as they may be far larger than the list."""
    questions = Questions.parse(one_value(decode(body())), settings)
    entries = questions.entries
    if not questions.is_list:
        yield json_bytes(alone(*answer_each(reader.answer_examples, entries)))
        return
    step = max(len(entries) * _ANSWERS_AT_ONCE // max(questions.answers_wanted(), 1), 1)
    yield b"["
    for first in range(0, len(entries), step):
        outcomes = enumerate(answer_each(reader.answer_examples, entries[first : first + step]), first)
        yield b"," * bool(first) + b",".join(json_bytes(listed(outcome, index)) for index, outcome in outcomes)
    yield b"]"


def extract(name: str, _: Reader, body: Callable[[], bytes]) -> Iterator[bytes]:
    document = _with_text(name, body())
    yield json_bytes(ExtractedText(text=document.text, notices=document.notices))


def ask_file(name: str, asked: Asked, reader: Reader, body: Callable[[], bytes]) -> Iterator[bytes]:
    from mc_reader.collection.collection import Collection

    document = _with_text(name, body())
    check_limit(len(document.text), MAX_PASSAGE_CHARACTERS, f"{name}: the text", "characters")
    (result,) = Collection.of([document], reader).answer([asked.request.question], asked.options)
    yield json_bytes(result)


def warm_up(reader: Reader, _: Callable[[], bytes]) -> Iterator[bytes]:
    """Loads what reading a file and searching a long passage need."""
    for kind in KINDS:
        with suppress(InputError):  # These are no documents, and a kind's library may be missing.
            list(kind.blocks(b"-"))
    passage = "".join(f"Line {number} is here.\n\n" for number in range(200))
    yield json_bytes(reader.answer("Where is line 7?", passage))


def _with_text(name: str, content: bytes) -> Document:
    document = read_document(name, content)
    if not document.text:
        raise file_error(name, "; ".join(document.notices))
    return document
