"""Starts a run, and leaves nothing behind if it cannot start."""

import re
import shutil
import traceback
from pathlib import Path
from typing import Any

from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from torch.multiprocessing import ProcessRaisedException

from mc_plugins.errors import TrainingError
from mc_reader.errors import InputError

_FIRST_FILES = {"config.json", "meta.json"}
_SETUP_FILE = re.compile(r"vocabulary|out(_worker\d+)?\.log")
_WORKER_MESSAGE = re.compile(r"^[\w.]*(?:InputError|TrainingError|ConfigurationError|OSError): (.*)\Z", re.MULTILINE)


def launch(params: Params, folder: Path, recover: bool = False, force: bool = False, **options: Any) -> None:
    """`options` go to AllenNLP's `train_model`."""
    names = {path.name for path in folder.iterdir()} if folder.exists() else set()
    if force and names and not names >= _FIRST_FILES:
        raise InputError(f"{folder}: this is not the folder of a run, so --force will not delete it")
    only_setup = names >= _FIRST_FILES and all(_SETUP_FILE.fullmatch(name) for name in names - _FIRST_FILES)
    if recover and folder.exists() and (only_setup or not names):
        recover, force = False, True  # It was stopped before it had trained anything.
    try:
        train_model(params, folder, recover=recover, force=force, **options)
    except Exception as error:
        building = any(frame.name == "from_params" for frame in traceback.extract_tb(error.__traceback__))
        if building and not recover:
            shutil.rmtree(folder, ignore_errors=True)
        if building and isinstance(error, TypeError | ValueError | KeyError) and not isinstance(error, InputError):
            raise ConfigurationError(f"the config has a wrong value: {error}") from error
        if isinstance(error, ProcessRaisedException) and (message := _WORKER_MESSAGE.search(str(error).strip())):
            raise TrainingError(f"worker {error.error_index}: {message[1]}") from error
        raise
