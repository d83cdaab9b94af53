"""`mc-reader answer --question`: asks files, folders or a passage, and shows each answer in its sentence."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mc_reader.commands.output import json_line
from mc_reader.documents.document import Document
from mc_reader.documents.extraction import read_document
from mc_reader.documents.kinds import BY_SUFFIX
from mc_reader.errors import InputError
from mc_reader.reading.reader import Reader

_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+(?![a-z\s])|\n\s*\n")
_CONTEXT_CHARACTERS = 300


def ask(reader: Reader, args: argparse.Namespace) -> None:
    documents, failures = _read_files(args.files)
    texts = [document.text for document in documents] or [args.passage]
    for question, result in zip(args.question, reader.search(args.question, texts, args.top_k), strict=True):
        answers = [_located(dict(answer), texts, documents) for answer in result.get("answers", [result])]
        if args.json:
            ranked = {"answers": answers} if args.top_k > 1 else {}
            sys.stdout.write(json_line({"id": None, "question": question, **answers[0], **ranked}))
            continue
        if len(args.question) > 1:
            print(_printable(question))
        for answer in answers:
            place = f", {answer['file']}, {answer['place']}" if "file" in answer else ""
            print(_printable(f"{answer['answer'] or 'No answer'} (score {answer['score']:.2f}{place})"))
            if answer["answer"]:
                print(f"    {_printable(answer['sentence'])}")
    if failures:
        raise InputError(f"{failures} of the files could not be read")


def _read_files(names: list[str]) -> tuple[list[Document], int]:
    documents, failures = [], 0
    for path in dict.fromkeys(path for name in names for path in _expanded(name)):
        try:
            documents.append(read_document(path))
        except InputError as error:
            print(f"error: {error}", file=sys.stderr)
            failures += 1
    documents = [document for document in documents if document.text]
    if names and not documents:
        raise InputError(f"no text was found in {', '.join(names)}")
    return documents, failures


def _expanded(name: str) -> Iterator[str]:
    if not Path(name).is_dir():
        yield name
        return
    others = []
    for path in sorted(Path(name).rglob("*")):
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(name).parts):
            if path.suffix.lower() in BY_SUFFIX:
                yield str(path)
            else:
                others.append(path.name)
    if others:
        shown = ", ".join(others[:5]) + (", ..." if len(others) > 5 else "")
        print(
            _printable(f"{name}: left out {len(others)} that are not text, Markdown, HTML or PDF: {shown}"),
            file=sys.stderr,
        )


def _located(answer: dict[str, Any], texts: list[str], documents: list[Document]) -> dict[str, Any]:
    source, start, end = answer.pop("source"), answer["start"], answer["end"]
    if answer["answer"]:
        text = texts[source]
        begin, stop = max(start - _CONTEXT_CHARACTERS, 0), end + _CONTEXT_CHARACTERS
        begin = max(
            [begin, *(gap.end() for gap in _SENTENCE_BREAK.finditer(text, begin, start + 1) if gap.end() <= start)]
        )
        gap = _SENTENCE_BREAK.search(text, end, stop)
        answer["sentence"] = text[begin : gap.start() if gap else stop].strip()
        if documents:
            answer |= {"file": documents[source].name, "place": documents[source].place(start)}
    return answer


def _printable(text: str) -> str:
    """On one line, and without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "\ufffd", " ".join(text.split()))
