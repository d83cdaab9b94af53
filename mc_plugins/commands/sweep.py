"""`allennlp sweep`."""

import argparse
from pathlib import Path

from allennlp.commands import Subcommand
from overrides import overrides

from mc_reader.errors import InputError


@Subcommand.register("sweep")
class SweepCommand(Subcommand):
    @overrides(check_signature=False)
    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        summary = "Search over a config's settings. Run it again to go on after a stop."
        subparser = parser.add_parser(self.name, description=summary, help=summary)
        subparser.add_argument("param_path", help="a config file, or the name of an installed config")
        subparser.add_argument("space", help="a Jsonnet file that gives the values of each key to vary")
        subparser.add_argument("-s", "--serialization-dir", type=Path, help="(default: runs/CONFIG-SPACE)")
        subparser.add_argument("-o", "--overrides", default="", help="changes to the config for all runs, as JSON")
        subparser.add_argument("--trials", type=int, help="sample this many points (default: the whole grid)")
        subparser.add_argument("--seeds", type=int, default=1, help="runs for each point")
        subparser.add_argument("--minutes", type=float, help="start no trial after this time")
        subparser.add_argument(
            "--prune",
            action=argparse.BooleanOptionalAction,
            help="stop a run that is behind the median after an epoch (default: when sampling, not on a grid)",
        )
        subparser.set_defaults(func=_sweep)
        return subparser


def _sweep(args: argparse.Namespace) -> None:
    from mc_plugins.analysis.search_space import SearchSpace
    from mc_plugins.analysis.sweep import BEST_CONFIG, Sweep
    from mc_plugins.training.configs import read_config
    from mc_plugins.training.inputs import sample_notice

    if any(amount is not None and amount <= 0 for amount in (args.trials, args.seeds, args.minutes)):
        raise InputError("--trials, --seeds and --minutes must be above 0")
    config = read_config(args.param_path, args.overrides)
    folder = args.serialization_dir or Path("runs", f"{Path(args.param_path).stem}-{Path(args.space).stem}")
    print(f"{sample_notice(config.params)}\nSweeping in {folder}".strip())
    sweep = Sweep(config, SearchSpace(args.space), folder, args.seeds, args.include_package)
    sweep.run(args.trials, args.minutes and 60 * args.minutes, bool(args.trials) if args.prune is None else args.prune)
    if not sweep.results():
        raise InputError("no trial was completed")
    for trial in sweep.results():
        print(f"holdout F1 {100 * trial.value:5.1f}  {trial.user_attrs['name']}")
    print(f"The best config is {folder / BEST_CONFIG}. To compare the runs: allennlp report {folder} --output DIR")
