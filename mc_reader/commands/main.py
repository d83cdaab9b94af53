"""The `mc-reader` command. It imports neither torch nor AllenNLP."""

import argparse

from mc_reader.commands import subcommands
from mc_reader.commands.discovery import modules_of
from mc_reader.commands.failures import one_message


def run() -> None:
    parser = argparse.ArgumentParser(prog="mc-reader", description="Find the span of a text that answers a question.")
    commands = parser.add_subparsers(dest="command", required=True)
    for command in modules_of(subcommands):
        command.add_to(commands)
    args = parser.parse_args()
    with one_message("mc-reader"):
        args.run(args)
