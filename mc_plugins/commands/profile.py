"""`allennlp profile`."""

import argparse
import json
from pathlib import Path

from allennlp.commands import Subcommand
from overrides import overrides

from mc_plugins.commands.options import use_gpu_by_default
from mc_reader.atomic import replacing
from mc_reader.commands.output import check_not_an_input
from mc_reader.errors import InputError


@Subcommand.register("profile")
class Profile(Subcommand):
    @overrides(check_signature=False)
    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        summary = "Measure what answering costs, for each slot of a model, and add it to the run's record."
        subparser = parser.add_parser(self.name, description=summary, help=summary)
        subparser.add_argument("runs", nargs="+", type=Path, help="runs' folders, archives, or a sweep's folder")
        subparser.add_argument("--data", help="a labelled file to take questions from (default: the first run's dev)")
        subparser.add_argument("--questions", type=int, default=256, help="how many to ask")
        subparser.add_argument("--batch-size", type=int, default=32, help="how many to ask at a time")
        subparser.add_argument("--cuda-device", type=int)
        subparser.add_argument("--output", type=Path, help="a JSON file for the figures")
        use_gpu_by_default(subparser)
        subparser.set_defaults(func=_profile)
        return subparser


def _profile(args: argparse.Namespace) -> None:
    from mc_plugins.analysis.run_profiles import Profiler, add_to_record, archives
    from mc_plugins.analysis.tables import conditions, slot_table
    from mc_plugins.training.record import RECORD
    from mc_reader.datasets.scoreboard import aligned

    if min(args.questions, args.batch_size) < 1:
        raise InputError("--questions and --batch-size must be at least 1")
    runs = list(dict.fromkeys(archives(args.runs)))
    profiler = Profiler(runs, args.data, args.questions, args.batch_size, args.cuda_device)
    check_not_an_input(args.output, profiler.file, *runs, *(run.with_name(RECORD) for run in runs))
    profiles = {}
    for run in runs:
        found = profiles[str(run)] = profiler(run)
        print(f"{run}: {conditions(found)}\n{aligned(slot_table(found))}\n", flush=True)
        if record := add_to_record(run, found):
            print(f"Added to {record}, for `allennlp report`.\n")
    if args.output:
        with replacing(args.output) as file:
            file.write(json.dumps(profiles, indent=2).encode() + b"\n")
