"""`allennlp write-questions`."""

import argparse
import json
import math
import random
import sys
from collections.abc import Iterator
from dataclasses import replace

import torch
from allennlp.commands import Subcommand
from overrides import overrides

from mc_plugins.compat.device import default_device
from mc_plugins.distillation import prompts
from mc_plugins.distillation.question_writer import QuestionWriter
from mc_plugins.training.precision import has_bf16
from mc_reader.atomic import replacing
from mc_reader.commands.output import check_can_write, check_not_an_input
from mc_reader.datasets.dataset import Dataset
from mc_reader.datasets.example import Example
from mc_reader.datasets.splits import read_splits
from mc_reader.datasets.squad_output import to_squad
from mc_reader.documents.extraction import read_document
from mc_reader.documents.folders import Listing, list_files
from mc_reader.errors import InputError
from mc_reader.files import printable
from mc_reader.garbage_collection import garbage_collection_paused


@Subcommand.register("write-questions")
class WriteQuestions(Subcommand):
    requires_plugins = False

    @overrides(check_signature=False)
    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        summary = "Write questions about documents, for a teacher to answer in training."
        subparser = parser.add_parser(self.name, description=summary, help=summary)
        add = subparser.add_argument
        add("documents", nargs="*", help="files and folders to ask about")
        add("--like", action="append", required=True, metavar="FILE", help="labelled questions to learn the manner of")
        add("--their-passages", action="store_true", help="ask about the passages of those files too")
        add("--output", required=True, help="a SQuAD JSON file without answers")
        add("--questions", type=int, default=20_000, help="how many to write, before repeats are dropped")
        add("--examples", type=int, default=20_000, help="how many labelled questions the writer learns from first")
        add("--model", default="google/flan-t5-small", help="a text-to-text model, by name or folder")
        add("--seed", type=int, default=0)
        add("--include-package", action="append", default=[], help=argparse.SUPPRESS)
        subparser.set_defaults(func=_write_questions)
        return subparser


def _write_questions(args: argparse.Namespace) -> None:
    if min(args.questions, args.examples) < 1:
        raise InputError("--questions and --examples must be at least 1")
    listing = list_files(args.documents)
    check_not_an_input(args.output, *listing.files, *args.like)
    check_can_write(args.output)
    chance = random.Random(args.seed)
    with garbage_collection_paused():
        files = [dataset.examples for dataset in read_splits(args.like)]
        pairs = [[prompts.demonstration(each, at) for each in file if each.answers] for at, file in enumerate(files)]
        if not all(pairs):
            raise InputError(f"{args.like[pairs.index([])]}: has no question with an answer to learn from")
        theirs = [each for file in files for each in prompts.passages_of_examples(file)] if args.their_passages else []
        passages = [*_passages(listing), *theirs]
        # By the root of its size, so that a small file's manner is heard beside a large one's.
        drawn = prompts.prompts(passages, [math.sqrt(len(each)) for each in pairs], args.questions, chance)
    if not drawn:
        raise InputError("there is no sentence to ask about: name documents with prose, or add --their-passages")
    torch.manual_seed(args.seed)
    device = torch.device("cpu" if default_device() < 0 else f"cuda:{default_device()}")
    writer = QuestionWriter(args.model, device, has_bf16(device))
    writer.learn([pair for file in pairs for pair in file], args.examples, chance)
    questions = writer.write([prompt.text for prompt in drawn])
    with garbage_collection_paused(), replacing(args.output) as output:
        asked = sorted({(prompt.passage, text) for prompt, text in zip(drawn, questions, strict=True) if text})
        examples = [replace(passages[at], id=str(number), question=text) for number, (at, text) in enumerate(asked)]
        output.write(json.dumps(to_squad(Dataset(examples)), ensure_ascii=False).encode())
    print(f"{args.output}: {len(asked):,} questions on {len({at for at, _ in asked}):,} passages")


def _passages(listing: Listing) -> Iterator[Example]:
    if listing.faults:
        raise listing.faults[0]
    for notice in listing.notices():
        print(notice, file=sys.stderr)
    for path in listing.files:
        document = read_document(path)
        for notice in document.notices:
            print(printable(f"{path}: {notice}"), file=sys.stderr)
        yield from prompts.passages_of_document(document)
