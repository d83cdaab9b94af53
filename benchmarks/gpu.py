"""Every GPU check, from local files alone. With --rehearse it runs a few steps of each, on any device."""

import argparse
import contextlib
import io
import json
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
from allennlp.models.archival import load_archive

from benchmarks import paper_claims
from benchmarks.inputs import spread, write_squad
from benchmarks.processes import BIN, print_header, print_row
from benchmarks.steps import RANDOM_VECTORS
from benchmarks.stock import train_stock
from benchmarks.transformer_training import distilbert_rate
from mc_plugins import Reader
from mc_plugins.compat.device import default_device
from mc_plugins.locations import CONFIGS
from mc_plugins.predictors.archive_network import ArchiveNetwork
from mc_plugins.training.configs import read_config
from mc_plugins.training.launch import launch
from mc_reader.datasets.dataset import read_dataset
from mc_reader.datasets.example import Example
from mc_reader.locations import SHIPPED_READER

_MAX_SCORE_DIFFERENCE = 0.01
_PARTS = ("rates", "claims", "quick")
_PART, _ASKED = "part.json", "dev.json"
_OFFLINE_CONFIGS = sorted(path.stem for path in CONFIGS.glob("*.jsonnet") if not path.stem.startswith("transformer"))
_TABLE = "model.text_field_embedder.token_embedders.tokens.pretrained_file"
_SHIPPED_PIECES = dict.fromkeys(
    (_TABLE, "dataset_reader.word_pieces", "validation_dataset_reader.word_pieces"), str(SHIPPED_READER)
)


def train(config: str, folder: Path, overrides: dict[str, Any]) -> list[dict[str, float]]:
    """Each epoch's metrics."""
    on_the_sample = read_config(config)
    local = _SHIPPED_PIECES if "word_pieces" in on_the_sample["dataset_reader"] else RANDOM_VECTORS
    if "network" in on_the_sample["model"]:
        local = {key.replace("model.", "model.network.", 1): value for key, value in local.items()}
    params = read_config(config, local | overrides)
    params.pop("folds", None)  # Cross-validation would only repeat the same steps.
    epochs = params["trainer"]["num_epochs"]
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        try:
            launch(params, folder)
        finally:  # A run's own hook would write the traceback to these streams, which nobody reads.
            sys.excepthook = sys.__excepthook__
    return [json.loads((folder / f"metrics_epoch_{epoch}.json").read_text()) for epoch in range(epochs)]


def score_difference(folder: Path, examples: list[Example]) -> tuple[int, float]:
    """How many answers are the same on the GPU and the CPU, and how far their scores are apart."""
    results = []
    for device in (default_device(), -1):
        archive = load_archive(folder, cuda_device=device)
        results.append(
            Reader(ArchiveNetwork(archive.model, archive.validation_dataset_reader)).answer_examples(examples)
        )
    pairs = list(zip(*results, strict=True))
    return sum(a["answer"] == b["answer"] for a, b in pairs), max(abs(a["score"] - b["score"]) for a, b in pairs)


def rates(args: argparse.Namespace, work: Path, part: list[Example], asked: list[Example]) -> bool:
    """Whether each config's scores on the GPU are those on the CPU."""
    device = torch.cuda.get_device_name() if default_device() >= 0 else "the CPU"
    stock = len(part) / train_stock(BIN, work / _PART, work / "stock")
    distilbert = distilbert_rate(part, *((1, 4) if args.rehearse else (40, 64)))

    print_header(f"Training on {device}", "Questions/s", "Against stock BiDAF", "Same answers on the CPU", "Score gap")
    for name, rate in (("Stock BiDAF", stock), ("DistilBERT", distilbert)):
        print_row(name, f"{rate:,.0f}", f"{rate / stock:.1f}x", "", "")
    agree = True
    for config in args.configs:
        overrides = {"train_data_path": str(work / _PART), "trainer.num_epochs": 1 if args.rehearse else 2}
        overrides["validation_data_path"] = str(work / _ASKED)
        if config == "fast_cnn":
            untaught = {"dataset_reader.teacher": None, "model.distillation": None}
            overrides |= {"dataset_reader.teacher.model": args.teacher} if args.teacher else untaught
        last = train(
            config,
            work / config,
            overrides | {"data_loader.batch_size": args.batch_size, "data_loader.short_epochs": 0},
        )[-1]
        rate = last["training_questions"] / last["training_seconds"]
        same, gap = score_difference(work / config, asked)
        agree &= gap <= _MAX_SCORE_DIFFERENCE
        print_row(f"`{config}`", f"{rate:,.0f}", f"{rate / stock:.1f}x", f"{same} of {len(asked)}", f"{gap:.1e}")
    return agree


def quick(args: argparse.Namespace, work: Path) -> None:
    train_file, dev = (work / _PART, work / _ASKED) if args.rehearse else (args.train, args.dev)
    changes = {"train_data_path": f"{train_file}#fit", "test_data_path": str(dev)}
    changes |= {"data_loader.batch_size": args.quick_batch_size}
    began = time.perf_counter()
    epochs = train("quick_cnn", work / "quick", changes)
    whole, f1 = time.perf_counter() - began, json.loads((work / "quick/metrics.json").read_text())["test_f1"]
    print_header("Config", "Seconds of training", "With reading the data and scoring", "Dev F1")
    print_row(
        "`quick_cnn`", f"{sum(each['training_seconds'] for each in epochs):.1f}", f"{whole:.0f}", f"{100 * f1:.1f}"
    )


def main(args: argparse.Namespace, work: Path) -> bool:
    os.environ.pop("MC_DATA", None)
    part = spread(read_dataset(args.train).examples, 20 if args.rehearse else 6000)
    asked = spread(read_dataset(args.dev).examples, 10 if args.rehearse else 200)
    write_squad(work / _PART, part)
    write_squad(work / _ASKED, asked)
    agree = "rates" not in args.parts or rates(args, work, part, asked)
    if "claims" in args.parts:
        paper_claims.measure(str(work / _PART), 1 if args.rehearse else 40)
    if "quick" in args.parts:
        quick(args, work)
    return agree


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", required=True, help="SQuAD's training file")
    parser.add_argument("--dev", required=True, help="SQuAD's dev file")
    parser.add_argument("--teacher", help="a folder with a QA model; without one, fast_cnn trains with no teacher")
    parser.add_argument("--parts", nargs="+", choices=_PARTS, default=_PARTS)
    parser.add_argument("--configs", nargs="+", default=_OFFLINE_CONFIGS, help="for the part `rates`")
    parser.add_argument("--batch-size", type=int, default=100, help="for the part `rates`")
    parser.add_argument("--quick-batch-size", type=int, default=128, help="for the part `quick`")
    parser.add_argument("--rehearse", action="store_true")
    arguments = parser.parse_args()
    if not (arguments.rehearse or default_device() >= 0):
        parser.error("there is no GPU that torch can use; add --rehearse to try the command on the CPU")
    with tempfile.TemporaryDirectory() as scratch:
        raise SystemExit(0 if main(arguments, Path(scratch)) else "The GPU's and the CPU's scores differ.")
