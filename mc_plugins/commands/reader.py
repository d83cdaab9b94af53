"""The `mc-reader` command. It imports neither torch nor AllenNLP."""

import argparse
from functools import partial

from mc_plugins.answering.reader import Reader, check_top_k
from mc_plugins.commands.failures import one_message
from mc_plugins.commands.output import check_not_an_input, write_answers
from mc_plugins.formats.request_files import requests_in


def run() -> None:
    parser = argparse.ArgumentParser(prog="mc-reader", description="Find the span of a text that answers a question.")
    model = argparse.ArgumentParser(add_help=False)
    model.add_argument("--model", metavar="DIR", help="an exported reader (default: the shipped one)")
    model.add_argument("--threads", type=int, help="how many cores to use (default: all, up to 8)")
    commands = parser.add_subparsers(dest="command", required=True)

    answer = commands.add_parser("answer", parents=[model], help="answer questions")
    answer.add_argument("files", nargs="*", metavar="FILE", help="text, Markdown, HTML or PDF files, or folders")
    asked = answer.add_mutually_exclusive_group(required=True)
    asked.add_argument("--question", "-q", action="append", help="a question; may be given several times")
    asked.add_argument("--input", metavar="FILE", help="requests as JSON lines (- for standard input), or a data set")
    answer.add_argument("--passage", metavar="TEXT", help="the text to ask, in place of files")
    answer.add_argument("--output", metavar="FILE", help="where the results of --input go (default: standard output)")
    answer.add_argument("--top-k", type=int, default=1, metavar="N", help="how many answers to give (default: 1)")
    answer.add_argument("--json", action="store_true", help="print a line of JSON for each question")

    serve = commands.add_parser("serve", parents=[model], help="run the HTTP API and its web page")
    serve.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this machine only)")
    serve.add_argument("--port", type=int, default=8000, help="(default: 8000)")

    args = parser.parse_args()
    if args.command == "answer":
        if args.input and (args.files or args.passage is not None):
            answer.error("--input holds its own passages, so give no files and no --passage with it")
        if args.question and (bool(args.files) == (args.passage is not None) or args.output):
            answer.error("--question needs either files or --passage, and prints its answers")
    with one_message("mc-reader"):
        (_serve if args.command == "serve" else _answer)(args)


def _answer(args: argparse.Namespace) -> None:
    check_top_k(args.top_k)
    reader = Reader.load(args.model, args.threads)
    if args.question:
        from mc_plugins.commands.ask_files import ask

        ask(reader, args)
    else:
        check_not_an_input(args.output, args.input)
        show = None if args.output else lambda index, request, line: line
        write_answers(partial(reader.answer_batch, top_k=args.top_k), requests_in(args.input), args.output, show)


def _serve(args: argparse.Namespace) -> None:
    from mc_plugins.serving.server import serve

    serve(Reader.load(args.model, args.threads), args.host, args.port)
