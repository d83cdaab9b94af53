"""Trains the peer, stock BiDAF."""

import json
from pathlib import Path

from benchmarks.processes import timed

CONFIG = Path(__file__).with_name("stock_bidaf.jsonnet")


def train_stock(programs: Path, train_file: Path, folder: Path) -> float:
    """With the `python` and `allennlp` in `programs`. Gives the seconds of its one epoch, without loading."""
    blank = folder.with_name("blank_spacy")
    timed(programs / "python", "-c", "import spacy, sys; spacy.blank('en').to_disk(sys.argv[1])", blank)
    timed(programs / "allennlp", "train", CONFIG, "-s", folder, SPACY_FOLDER=blank, TRAIN_FILE=train_file)
    hours, minutes, seconds = json.loads((folder / "metrics.json").read_text())["training_duration"].split(":")
    return 3600 * int(hours) + 60 * int(minutes) + float(seconds)
