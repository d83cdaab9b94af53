"""Changes to the options of AllenNLP's own commands."""

import argparse
from typing import Any

import torch


def option(parser: argparse.ArgumentParser, name: str, **changes: Any) -> None:
    vars(next(action for action in parser._actions if action.dest == name)).update(changes)


def use_gpu_by_default(parser: argparse.ArgumentParser) -> None:
    default = 0 if torch.cuda.is_available() else -1
    option(parser, "cuda_device", default=default, help="the GPU's id, or -1 for the CPU (default: a GPU if any)")
