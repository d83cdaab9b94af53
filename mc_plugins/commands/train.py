"""`allennlp train`."""

import argparse
import json
import time
from itertools import count
from pathlib import Path

from allennlp.commands import Subcommand, train
from overrides import overrides

from mc_plugins.commands.options import option
from mc_reader.errors import InputError


@Subcommand.register("train", exist_ok=True)
class Train(train.Train):
    @overrides(check_signature=False)
    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        subparser = super().add_subparser(parser)
        option(subparser, "param_path", help="a config file, or the name of an installed config such as cnn_bidaf")
        option(subparser, "serialization_dir", required=False, help="the run's folder (default: a new one in runs/)")
        option(subparser, "force", help="replace the run in the folder; any other files there stay")
        subparser.set_defaults(func=_train)
        return subparser


def _train(args: argparse.Namespace) -> None:
    from mc_plugins.training.configs import read_config
    from mc_plugins.training.epoch_line import scores
    from mc_plugins.training.inputs import sample_notice
    from mc_plugins.training.launch import launch

    if args.recover and not args.serialization_dir:
        raise InputError("--recover needs the run's folder: add -s FOLDER")
    params = read_config(args.param_path, args.overrides)
    folder = Path(args.serialization_dir or _new_folder(Path(args.param_path).stem))
    notice = sample_notice(params.params)
    print(f"{notice}\nTraining in {folder}; the log is {folder / 'out.log'}".strip(), flush=True)
    if params.get("type", None) == "mc_run" and "validation_data_path" not in params and not params.get("folds", 0):
        print("There is no holdout, so the last epoch is kept, uncalibrated. Train on FILE#fit to have one.")
    names = ("recover", "force", "node_rank", "include_package", "dry_run", "file_friendly_logging")
    launch(params, folder, **{name: getattr(args, name) for name in names})
    if not args.dry_run:
        metrics = json.loads((folder / "metrics.json").read_text())
        if "test_f1" in metrics:
            print(f"Dev: {scores(metrics, 'test')}")
        print(f"The model is {folder / 'model.tar.gz'}\n{notice}".strip())


def _new_folder(name: str) -> Path:
    stem = f"runs/{name}-{time.strftime('%Y%m%d-%H%M%S')}"
    Path("runs").mkdir(exist_ok=True)
    for attempt in count(1):
        folder = Path(stem if attempt == 1 else f"{stem}-{attempt}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        break
    return folder
