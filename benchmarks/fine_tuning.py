"""What `finetune` gains from a few labels, on questions that it was not trained on.

python -m benchmarks.fine_tuning [FILE...] [--labels 60] [--always-answer] [-o OVERRIDES]

A file is split by passage. With no file, the labels are the fields of invented invoices.
"""

import argparse
import json
import random
import tempfile
from contextlib import redirect_stdout
from dataclasses import replace
from io import StringIO
from pathlib import Path

import numpy as np

from fixtures.make_invoices import FIELDS, write_invoices
from mc_plugins import Reader
from mc_plugins.training.configs import read_config
from mc_plugins.training.launch import launch
from mc_reader.datasets.dataset import Dataset, read_dataset
from mc_reader.datasets.scoreboard import figures_of, table
from mc_reader.datasets.squad_output import to_squad
from mc_reader.datasets.squad_scores import score_example
from mc_reader.reading.options import Options

_TESTED = 200


def invoices(folder: Path, labels: int, seed: int) -> Dataset:
    truth = write_invoices(folder / str(seed), labels // len(FIELDS), seed)
    (folder / "sheet").write_text(json.dumps([{"file": file, **values} for file, values in truth.items()]))
    return read_dataset(folder / "sheet", fields=FIELDS)


def split(path: str, labels: int, seed: int) -> tuple[Dataset, Dataset]:
    dataset = read_dataset(path)
    passages = sorted({example.passage for example in dataset.examples})
    random.Random(seed).shuffle(passages)
    order = {passage: place for place, passage in enumerate(passages)}
    examples = sorted(dataset.examples, key=lambda example: order[example.passage])
    seen = {example.passage for example in examples[:labels]}
    unseen = [example for example in examples if example.passage not in seen]
    return replace(dataset, examples=examples[:labels]), replace(dataset, examples=unseen[-_TESTED:])


def measure(reader: Reader, test: Dataset, options: Options) -> tuple[dict[str, float], float]:
    """The figures, and by how much the mean score exceeds F1."""
    results = reader.answer_examples(test.examples, options)
    right = [score_example(r["answer"], e, test.version_2)[1] for r, e in zip(results, test.examples, strict=True)]
    figures = figures_of(test, {result["id"]: result["answer"] for result in results})
    return figures, float(np.mean([result["score"] for result in results]) - np.mean(right))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--labels", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--always-answer", action="store_true", help="and so with no trials, which only calibrate")
    parser.add_argument("-o", "--overrides", type=json.loads, default={})
    args = parser.parse_args()
    for file in args.files or [None]:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            if file:
                train, test = split(file, args.labels, args.seed)
            else:
                train, test = invoices(folder, args.labels, args.seed), invoices(folder, _TESTED, 1000 + args.seed)
            (folder / "train.json").write_text(json.dumps(to_squad(train)))
            overrides = {"train_data_path": str(folder / "train.json")} | ({"folds": 0} if args.always_answer else {})
            with redirect_stdout(StringIO()):
                launch(read_config("finetune", overrides | args.overrides), folder / "run")
            options = Options(always_answer=args.always_answer)
            before, after = (measure(Reader.load(path), test, options) for path in (None, folder / "run/model.tar.gz"))
        print(table({"Before": before[0], "After": after[0]}, Path(file or "invoices").name))
        print(f"Mean score less F1: {100 * before[1]:+.0f} before, {100 * after[1]:+.0f} after\n", flush=True)


if __name__ == "__main__":
    main()
