"""Changes to the options of AllenNLP's own commands."""

import argparse
from typing import Any

from mc_plugins.compat.device import default_device


def option(parser: argparse.ArgumentParser, name: str, **changes: Any) -> None:
    vars(next(action for action in parser._actions if action.dest == name)).update(changes)


def use_gpu_by_default(parser: argparse.ArgumentParser) -> None:
    """argparse converts a default that is text only for the command that runs, so no other one wakes the GPU."""
    summary = "the GPU's id, or -1 for the CPU (default: a GPU if torch can use one)"
    option(parser, "cuda_device", default="auto", type=device, help=summary)


def device(text: str) -> int:
    return default_device() if text == "auto" else int(text)
