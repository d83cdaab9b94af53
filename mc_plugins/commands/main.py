"""The `allennlp` command: the stock one, with our subcommands and without tracebacks for mistakes."""

import gc
import logging
import os
import sys

from mc_plugins.errors import TrainingError
from mc_reader.commands.discovery import modules_of
from mc_reader.commands.failures import one_message
from mc_reader.garbage_collection import garbage_collection_paused


def run() -> None:
    with garbage_collection_paused():
        from allennlp.commands import main
        from allennlp.common.checks import ConfigurationError
        from allennlp.common.util import SigTermReceived, install_sigterm_handler

        from mc_plugins import commands
        from mc_plugins.training.allocator import keep_freed_memory

        modules_of(commands)  # Importing a subcommand registers it.
        gc.freeze()  # Nor need it walk torch's modules later, or at the exit.

    level = "DEBUG" if os.environ.get("ALLENNLP_DEBUG") else os.environ.get("ALLENNLP_LOG_LEVEL", "WARNING")
    logging.basicConfig(format="%(levelname)s: %(message)s", level=logging.getLevelNamesMapping().get(level))
    logging.raiseExceptions = False  # On a full disk, each line of the log would print a traceback.
    keep_freed_memory()
    install_sigterm_handler()
    with one_message("allennlp", TrainingError, ConfigurationError, ModuleNotFoundError):
        try:
            main(prog="allennlp")
        except SigTermReceived:
            sys.exit(143)
