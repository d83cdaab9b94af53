"""`allennlp evaluate`."""

import argparse
import json

from allennlp.commands import Subcommand, evaluate

from mc_plugins.commands.options import use_gpu_by_default
from mc_reader.commands.output import check_not_an_input


@Subcommand.register("evaluate", exist_ok=True)
class Evaluate(evaluate.Evaluate):
    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        subparser = super().add_subparser(parser)
        use_gpu_by_default(subparser)
        subparser.set_defaults(func=_evaluate)
        return subparser


def _evaluate(args: argparse.Namespace) -> None:
    for output in (args.output_file, args.predictions_output_file):
        check_not_an_input(output, args.archive_file, args.input_file)
    print(json.dumps(evaluate.evaluate_from_args(args), indent=2))
