"""Starts a run. One that cannot start leaves its folder as it was."""

import json
import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.training import util as training_util
from torch.multiprocessing import ProcessRaisedException

from mc_plugins.errors import TrainingError
from mc_plugins.training.input_digests import check_unchanged, input_digests, named_paths
from mc_plugins.training.locks import LOCK, locked, names_in
from mc_plugins.training.run_folder import DIGESTS, RunFolder
from mc_reader.errors import InputError

_WORKER_MESSAGE = re.compile(r"^[\w.]*(?:InputError|TrainingError|ConfigurationError|OSError): (.*)\Z", re.MULTILINE)


def launch(params: Params, folder: Path, recover: bool = False, force: bool = False, **options: Any) -> None:
    """`options` go to AllenNLP's `train_model`."""
    run = RunFolder(folder)
    if recover and force:
        raise InputError("--recover goes on with a run and --force replaces it: give one of them")
    if recover and not folder.exists():
        raise InputError(f"{folder}: there is no such folder, so there is nothing to recover")
    if names_in(folder) and not run.is_a_runs():
        raise InputError(f"{folder}: this is not the folder of a run, and it is not empty. Give -s a new folder.")
    with locked(folder):
        run.undo_a_broken_move()
        digests = input_digests(params.params, folder)
        if recover:
            _check_recoverable(run, params, digests)
        else:
            run.settle()
            if run.own_files() and not force:
                choices = "Add --recover to go on with its run, or --force to replace it."
                raise InputError(f"{folder}: it already exists and is not empty. {choices}")
        going_on = recover and run.has_checkpoint()
        try:
            if not going_on:
                _make_room(run, params)
                (folder / DIGESTS).write_text(json.dumps(digests))
            _train(params, run, recover=going_on, **options)
        finally:
            if run.settle():
                print(f"The new run has no weights, so {folder} keeps the earlier one.")
            if not names_in(folder):
                with suppress(OSError):  # Windows does not delete an open file.
                    (folder / LOCK).unlink()
                    folder.rmdir()


def _check_recoverable(run: RunFolder, params: Params, digests: dict[str, str]) -> None:
    if not run.has_weights():  # It will start again, and loses nothing.
        return
    if run.is_finished() and not run.has_checkpoint():
        raise InputError(f"{run.path}: its run has finished, and has no checkpoint to go on from")
    training_util.create_serialization_dir(params, run.path, recover=True, force=False)  # Compares the configs.
    if (run.path / DIGESTS).exists():
        check_unchanged(json.loads((run.path / DIGESTS).read_text()), digests, run.path)


def _make_room(run: RunFolder, params: Params) -> None:
    own = [path.resolve() for path in run.own_files()]
    for key, path in named_paths(params.params):
        if key != "type" and any(map(path.resolve().is_relative_to, own)):
            raise InputError(f"{path}: the new run would replace this file, which is its {key}. Give -s a new folder.")
    if run.has_weights():
        run.set_aside()
    else:
        run.clear()


def _train(params: Params, run: RunFolder, **options: Any) -> None:
    try:
        with _folder_taken_as_it_is():
            train_model(params, run.path, **options)
    except Exception as error:
        building = any(frame.name == "from_params" for frame in traceback.extract_tb(error.__traceback__))
        if building and not run.has_weights():
            run.clear()
        if building and isinstance(error, TypeError | ValueError | KeyError) and not isinstance(error, InputError):
            raise ConfigurationError(f"the config has a wrong value: {error}") from error
        if isinstance(error, ProcessRaisedException) and (message := _WORKER_MESSAGE.search(str(error).strip())):
            raise TrainingError(f"worker {error.error_index}: {message[1]}") from error
        raise


@contextmanager
def _folder_taken_as_it_is() -> Iterator[None]:
    """Stock code refuses a folder that holds anything, or deletes all of it."""
    stock = training_util.create_serialization_dir
    training_util.create_serialization_dir = lambda *_: None
    try:
        yield
    finally:
        training_util.create_serialization_dir = stock
