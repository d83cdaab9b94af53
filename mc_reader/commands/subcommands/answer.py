"""`mc-reader answer`."""

import argparse
import os
from functools import partial

from mc_reader.commands.asking import add_asking_arguments, asking_options, load_reader
from mc_reader.commands.output import check_not_an_input, write_answers
from mc_reader.datasets.request_files import requests_in
from mc_reader.files import STANDARD_INPUT, printable


def add_to(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("answer", help="answer questions")
    add_asking_arguments(parser)
    parser.add_argument("files", nargs="*", metavar="FILE", help="documents, or folders of them")
    asked = parser.add_mutually_exclusive_group(required=True)
    asked.add_argument("--question", "-q", action="append", help="a question; may be given several times")
    asked.add_argument("--input", metavar="FILE", help="requests as JSON lines (- for standard input), or a data set")
    parser.add_argument("--passage", metavar="TEXT", help="the text to ask, in place of files")
    parser.add_argument("--output", metavar="FILE", help="a file for the results of --input, as JSON lines")
    parser.add_argument("--top-k", type=int, default=1, metavar="N", help="how many answers to give (default: 1)")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each question")
    parser.set_defaults(run=partial(_answer, parser))


def _answer(parser: argparse.ArgumentParser, args: argparse.Namespace) -> None:
    if args.input and (args.files or args.passage is not None):
        parser.error("--input holds its own passages, so give no files and no --passage with it")
    if args.question and (bool(args.files) == (args.passage is not None) or args.output):
        parser.error("--question needs either files or --passage, and prints its answers")
    if args.passage and (args.passage == STANDARD_INPUT or os.path.isfile(args.passage)):  # noqa: PTH113  Of any length.
        parser.error(printable(f"--passage takes the text itself. To read {args.passage}, give it without --passage"))
    options = asking_options(args)
    reader = load_reader(args)
    if args.question:
        from mc_reader.commands.ask_files import ask_files, ask_passage

        (ask_files if args.files else ask_passage)(reader, options, args)
    else:
        check_not_an_input(args.output, args.input)
        show = None if args.output else lambda index, request, line: line
        write_answers(partial(reader.answer_examples, options=options), requests_in(args.input), args.output, show)
