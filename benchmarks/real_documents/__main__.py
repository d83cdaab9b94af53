"""Asks real documents questions in people's own words, and counts the right answers and the failures by cause."""

import argparse
import json
import shlex
import subprocess
from collections import Counter
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from benchmarks.processes import print_header, print_row
from benchmarks.real_documents.marking import DECLINED, RIGHT, Question, holds_answer, questions, verdict
from mc_reader.commands.asking import add_asking_arguments, load_reader

_INVENTED = Path(__file__).with_name("business")


def ask_program(program: str, folder: Path, asked: list[Question]) -> list[dict[str, Any]]:
    command = [*shlex.split(program), "answer", "--json", str(folder), *(f"--question={q.question}" for q in asked)]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout.splitlines()
    return [json.loads(line) for line in lines] or [{"answer": "", "unread": True}] * len(asked)


def ask_collection(args: argparse.Namespace, reader: Any, folder: Path, asked: list[Question]) -> list[dict[str, Any]]:
    from mc_reader import Collection
    from mc_reader.documents.extraction import read_document

    collection = Collection.open(folder, reader=reader)
    text = cache(lambda name: read_document(folder / name).text)
    return [
        {"answer": "", "unread": True}
        if each.file and not ((folder / each.file).exists() and holds_answer(text(each.file), each))
        else collection.ask(each.question, always_answer=args.always_answer, min_score=args.min_score)
        for each in asked
    ]


def main(args: argparse.Namespace) -> None:
    reader = None if args.program else load_reader(args)
    counts: dict[str, Counter[str]] = {}
    for name, group in groupby(questions(args.half), lambda each: each.folder):
        if args.only and name not in args.only:
            continue
        folder, asked = _INVENTED if name == _INVENTED.name else args.documents / name, list(group)
        results = (
            ask_program(args.program, folder, asked) if reader is None else ask_collection(args, reader, folder, asked)
        )
        counts[name] = Counter()
        for each, result in zip(asked, results, strict=True):
            found = "not read" if "unread" in result else verdict(result, each)
            counts[name].update([found, "answerable" if each.answers else "unanswerable"])
            if args.failures and found not in (RIGHT, DECLINED):
                print(f"{each.question} {each.answers}\n    {found}: {json.dumps(result, ensure_ascii=False)[:400]}")
    counts["all"] = sum(counts.values(), Counter())
    print_header(f"Folder ({args.half} half)", "Right", "Unanswerable ones declined")
    for name, count in counts.items():
        print_row(name, f"{count[RIGHT]} of {count['answerable']}", f"{count[DECLINED]} of {count['unanswerable']}")
    print_header("Failure", "Questions")
    for cause, number in counts["all"].most_common():
        if cause not in (RIGHT, DECLINED, "answerable", "unanswerable"):
            print_row(cause, number)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.real_documents", description=__doc__)
    parser.add_argument("documents", type=Path, help="the folder that benchmarks.real_documents.sources filled")
    parser.add_argument("--half", choices=("tune", "report"), default="tune", help="choose settings on tune alone")
    parser.add_argument("--only", nargs="+", metavar="FOLDER", help="ask only these of the folders")
    parser.add_argument("--failures", action="store_true", help="show each failure")
    parser.add_argument("--program", metavar="COMMAND", help="ask another version's mc-reader, with its defaults")
    add_asking_arguments(parser)
    main(parser.parse_args())
