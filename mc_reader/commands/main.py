"""The `mc-reader` command. It imports neither torch nor AllenNLP."""

import argparse
import sys

from mc_reader.commands import subcommands
from mc_reader.commands.discovery import modules_of
from mc_reader.commands.failures import one_message


class _PrintVersion(argparse.Action):
    """argparse's own action would have every command look the version up."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import packages_distributions, version

        name = packages_distributions()["mc_reader"][0]
        print(name, version(name))
        parser.exit()


def run() -> None:
    parser = argparse.ArgumentParser(prog="mc-reader", description="Find the span of a text that answers a question.")
    parser.add_argument("--version", action=_PrintVersion, nargs=0, help="show the installed version and exit")
    commands = parser.add_subparsers(dest="command", required=True)
    for command in modules_of(subcommands):
        command.add_to(commands)
    args, unplaced = parser.parse_known_args()
    if unplaced:  # Files on both sides of an option, which only a subcommand's own parser can take.
        words = sys.argv[1:]
        words.remove(args.command)
        args = commands.choices[args.command].parse_intermixed_args(words)
    with one_message("mc-reader"):
        args.run(args)
