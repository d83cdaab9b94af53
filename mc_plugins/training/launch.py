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

_WORKER_MESSAGE = re.compile(r"^[\w.]*(?:InputError|TrainingError|ConfigurationError|OSError): (.*)\Z", re.MULTILINE)


def launch(params: Params, folder: Path, recover: bool = False, force: bool = False, **options: Any) -> None:
    """`options` go to AllenNLP's `train_model`."""
    is_run = (folder / "config.json").is_file() and (folder / "meta.json").is_file()
    is_used = folder.exists() and any(folder.iterdir())
    if force and is_used and not is_run:
        raise InputError(f"{folder}: this is not the folder of a run, so --force will not delete it")
    if recover and is_run and not any(folder.glob("model_state_*.th")) and not (folder / "best.th").exists():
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
