"""`mc-reader answer --question`: asks files, folders or a passage, and shows each answer in its sentence."""

import argparse
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from mc_reader.collection.collection import Collection
from mc_reader.commands.output import json_line
from mc_reader.datasets.requests import parse_requests
from mc_reader.errors import InputError
from mc_reader.files import printable
from mc_reader.reading.options import Options
from mc_reader.reading.reader import Reader
from mc_reader.text.sentences import sentence_around

_CLOSEST_CHARACTERS = 200


def ask_files(reader: Reader, options: Options, args: argparse.Namespace) -> None:
    collection = Collection.open(args.files, reader, progress=True, warn=partial(print, file=sys.stderr))
    if collection.is_empty:
        raise InputError(printable(f"no text was found in {', '.join(args.files)}"))
    _show(args, collection.answer(args.question, options, update=False))
    if collection.faults:
        raise InputError(f"{len(collection.faults)} of the files could not be read")


def ask_passage(reader: Reader, options: Options, args: argparse.Namespace) -> None:
    requests = [{"question": question, "passage": args.passage} for question in args.question]
    results: list[Any] = reader.answer_examples(parse_requests(requests), options)
    for answer in (answer for result in results for answer in (result, *result.get("answers", ())) if answer["answer"]):
        answer["sentence"] = args.passage[slice(*sentence_around(args.passage, answer["start"], answer["end"]))]
    _show(args, results)


def _show(args: argparse.Namespace, results: Sequence[Mapping[str, Any]]) -> None:
    for question, result in zip(args.question, results, strict=True):
        if args.json:
            sys.stdout.write(json_line({"id": None, "question": question, **result}))
            continue
        if len(results) > 1:
            print(printable(question))
        for answer in result.get("answers", [result]):
            print(*map(printable, _lines(answer)), sep="\n    ")


def _lines(answer: Mapping[str, Any]) -> Iterator[str]:
    place = f", {_place(answer)}" if "file" in answer else ""
    yield f"{answer['answer'] or 'No answer'} (score {answer['score']:.2f}{place})"
    if answer["answer"]:
        yield answer["sentence"]
    elif closest := answer.get("closest"):
        text = closest["passage"]
        yield f"The closest passage ({_place(closest)}):"
        yield text[:_CLOSEST_CHARACTERS] + ("..." if len(text) > _CLOSEST_CHARACTERS else "")


def _place(answer: Mapping[str, Any]) -> str:
    return f"{answer['file']}, {answer['place']}" + (f', under "{answer["heading"]}"' if answer["heading"] else "")
