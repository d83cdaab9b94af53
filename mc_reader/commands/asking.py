"""The arguments of every command that asks questions."""

import argparse

from mc_reader.reading.options import Options
from mc_reader.reading.reader import Reader


def add_asking_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", metavar="NAME", help="an exported reader, or a Hugging Face QA model (default: the shipped reader)"
    )
    parser.add_argument("--accurate", action="store_true", help="let a transformer decide: slower, and a download")
    parser.add_argument("--threads", type=int, help="how many cores to use (default: all, up to 8)")
    add_declining_arguments(parser)


def add_declining_arguments(parser: argparse.ArgumentParser) -> None:
    declining = parser.add_mutually_exclusive_group()
    declining.add_argument("--always-answer", action="store_true", help='give the best span, never "no answer"')
    declining.add_argument("--min-score", type=float, metavar="P", help='give "no answer" below this score')


def load_reader(args: argparse.Namespace) -> Reader:
    return Reader.load(args.model, args.threads, args.accurate)


def asking_options(args: argparse.Namespace) -> Options:
    return Options(top_k=getattr(args, "top_k", 1), always_answer=args.always_answer, min_score=args.min_score)
