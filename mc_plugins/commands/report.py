"""`allennlp report`."""

import argparse
from pathlib import Path

from allennlp.commands import Subcommand

from mc_reader.commands.output import check_is_free


@Subcommand.register("report")
class Report(Subcommand):
    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        summary = "Compare runs in one HTML page."
        subparser = parser.add_parser(self.name, description=summary, help=summary)
        subparser.add_argument("runs", nargs="+", type=Path, help="runs' folders, records, or a sweep's folder")
        subparser.add_argument("--output", required=True, type=Path, help="the folder to write")
        subparser.add_argument(
            "--baseline",
            action="append",
            default=[],
            help="the name or path of the run that differences are against (default: the first, which in a folder "
            "is the one named 'unchanged')",
        )
        subparser.add_argument(
            "--data", action="append", default=[], help="a dev file, for examples (default: the one that a run used)"
        )
        subparser.add_argument("--question", action="append", default=[], help="a dev question's id, for heat maps")
        subparser.add_argument("-f", "--force", action="store_true", help="write into a folder that is not empty")
        subparser.set_defaults(func=_report)
        return subparser


def _report(args: argparse.Namespace) -> None:
    from mc_plugins.analysis.comparisons import comparisons
    from mc_plugins.analysis.report import write_report
    from mc_plugins.analysis.runs import load_systems

    check_is_free(args.output, args.force)
    write_report(comparisons(load_systems(args.runs), args.baseline), args.output, args.data, args.question)
    print(f"The report is {args.output / 'index.html'}")
