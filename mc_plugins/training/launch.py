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

from mc_plugins.errors import InputError, TrainingError

_FIRST_FILES = {"config.json", "meta.json"}
_WORKER_MESSAGE = re.compile(r"^[\w.]*(?:InputError|TrainingError|ConfigurationError|OSError): (.*)\Z", re.MULTILINE)


def launch(params: Params, folder: Path, recover: bool = False, force: bool = False, **options: Any) -> None:
    """`options` go to AllenNLP's `train_model`."""
    names = {path.name for path in folder.iterdir()} if folder.exists() else set()
    is_run = names >= _FIRST_FILES
    if force and names and not is_run:
        raise InputError(f"{folder}: this is not the folder of a run, so --force will not delete it")
    has_weights = any(name.endswith(".th") and not name.startswith("training_state") for name in names)
    if recover and folder.exists() and (is_run or not names) and not (has_weights or "model.tar.gz" in names):
        recover, force = False, True  # It was stopped before its first checkpoint.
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
