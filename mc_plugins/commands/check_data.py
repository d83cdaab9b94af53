"""`allennlp check-data`."""

import argparse
import json
from pathlib import Path

from allennlp.commands import Subcommand
from overrides import overrides

from mc_reader.atomic import replacing
from mc_reader.commands.output import check_not_an_input
from mc_reader.datasets.dataset import read_dataset
from mc_reader.datasets.sheet_layout import parse_fields
from mc_reader.datasets.squad_output import to_squad


@Subcommand.register("check-data")
class CheckData(Subcommand):
    requires_plugins = False

    @overrides(check_signature=False)
    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        summary = "Read labelled questions, and list what was repaired or skipped."
        subparser = parser.add_parser(self.name, description=summary, help=summary)
        subparser.add_argument("file", help="a data set in any supported layout")
        subparser.add_argument("--output", help="write the usable questions to this file, as SQuAD JSON")
        subparser.add_argument(
            "--field",
            action="append",
            metavar="NAME=QUESTION",
            help="for a corrected sheet, as `mc-reader extract` had it",
        )
        subparser.add_argument("--include-package", action="append", default=[], help=argparse.SUPPRESS)
        subparser.set_defaults(func=_check_data)
        return subparser


def _check_data(args: argparse.Namespace) -> None:
    check_not_an_input(args.output, args.file)
    dataset = read_dataset(args.file, fields=args.field and parse_fields(args.field))
    for kind, notes in (("repaired", dataset.repaired), ("skipped", dataset.skipped)):
        for note in notes:
            print(f"{kind} {note.id!r}: {note.reason}")
    print(f"{args.file}: {dataset.summary()}")
    if args.output:
        Path(args.output).parent.mkdir(parents=True, exist_ok=True)
        with replacing(args.output) as file:
            file.write(json.dumps(to_squad(dataset), ensure_ascii=False).encode())
