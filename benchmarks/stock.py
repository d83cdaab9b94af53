"""Trains and times the peer, stock BiDAF."""

import json
from collections.abc import Sequence
from pathlib import Path

from benchmarks.inputs import write_requests, write_squad
from benchmarks.processes import timed
from mc_reader.datasets.example import Example

CONFIG = Path(__file__).with_name("stock_bidaf.jsonnet")


def train_stock(programs: Path, train_file: Path, folder: Path, spacy: bool = False) -> float:
    """With the `python` and `allennlp` in `programs`. Gives the seconds of its one epoch, without loading.

    That time leaves out tokenizing. An archive whose answers are timed needs `spacy`, the published tokenizer.
    """
    blank = folder.with_name("blank_spacy") if spacy else ""
    if spacy:
        timed(programs / "python", "-c", "import spacy, sys; spacy.blank('en').to_disk(sys.argv[1])", blank)
    timed(programs / "allennlp", "train", CONFIG, "-s", folder, SPACY_FOLDER=blank, TRAIN_FILE=train_file)
    hours, minutes, seconds = json.loads((folder / "metrics.json").read_text())["training_duration"].split(":")
    return 3600 * int(hours) + 60 * int(minutes) + float(seconds)


def predict_seconds(programs: Path, archive: Path, examples: Sequence[Example], work: Path) -> float:
    """The whole process. Stock `predict` batches lines as they come, so it gets them sorted by length."""
    requests = write_requests(work / "sorted.jsonl", sorted(examples, key=lambda example: len(example.passage)))
    options = "--silent", "--output-file", work / "answers.jsonl", "--batch-size", 40
    return timed(programs / "allennlp", "predict", archive, requests, *options).seconds


def stock_rate(programs: Path, examples: Sequence[Example], work: Path) -> float:
    """Questions answered a second, without start-up. The weights do not affect it, so they are hardly trained."""
    train_stock(programs, write_squad(work / "few.json", examples[:8]), work / "stock", spacy=True)
    whole, start_up = (
        predict_seconds(programs, work / "stock/model.tar.gz", part, work) for part in (examples, examples[:1])
    )
    return (len(examples) - 1) / (whole - start_up)
