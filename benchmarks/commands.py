"""Times each command and Python call, on your own folders of documents and data sets. The commands count whole."""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.inputs import requests, write_requests
from benchmarks.processes import BIN, print_header, print_row, timed
from mc_reader import Collection, Reader
from mc_reader.datasets.dataset import read_dataset

_QUESTIONS = "What does it cost?", "Who is responsible for the release?", "When was the format introduced?"


def command(name: str, size: str, *arguments: object) -> None:
    """`name` starts with the program and its subcommand."""
    program, subcommand = name.split()[:2]
    run = timed(BIN / program, subcommand.rstrip(","), *arguments, MC_DATA="")
    print_row(name, size, f"{run.seconds:.1f}", f"{run.megabytes:,.0f}")


def call[T](name: str, size: str, work: Callable[[], T]) -> T:
    began = time.perf_counter()
    result = work()
    print_row(name, size, f"{time.perf_counter() - began:.3f}", "")
    return result


def on_a_folder(folder: Path, work: Path) -> None:
    files = [path for path in folder.rglob("*") if path.is_file()]
    size = f"{len(files):,} files, {sum(path.stat().st_size for path in files) / 1e6:.1f} MB"
    asking = "--question", _QUESTIONS[0], "--always-answer", folder
    fields = [f"--field=field{number}={question}" for number, question in enumerate(_QUESTIONS)]
    command("mc-reader answer, with no index", size, *asking)
    command("mc-reader extract, three fields", size, *fields, "--output", work / "sheet.xlsx", folder)
    command("mc-reader index", size, folder)
    command("mc-reader answer, with the index", size, *asking)
    collection = call("Collection.open", size, partial(Collection.open, folder))
    call("Collection.ask, three times", size, lambda: list(map(collection.ask, _QUESTIONS)))
    largest, reader = max(files, key=lambda path: path.stat().st_size), Reader.load()
    call(
        "Reader.answer, a file",
        f"{largest.stat().st_size / 1e6:.1f} MB",
        partial(reader.answer, _QUESTIONS[0], largest),
    )


def on_a_data_set(path: Path, work: Path) -> None:
    examples = read_dataset(path).examples
    size, asked = f"{len(examples):,} questions", write_requests(work / "requests.jsonl", examples)
    reader, questions = Reader.load(), [each.question for each in examples]
    passages = [each.passage for each in examples]
    call("Reader.answer_batch", size, partial(reader.answer_batch, requests(examples)))
    call("Reader as a pipeline", size, partial(reader, question=questions, context=passages))
    call("Reader.search, of all passages", size, partial(reader.search, questions, passages))
    command("mc-reader answer --input", size, "--input", asked, "--output", work / "answers.jsonl")
    command("mc-reader evaluate", size, path)
    command("allennlp check-data", size, path)
    run = work / "run"
    archive, data = run / "model.tar.gz", {"train_data_path": f"{path}#fit", "test_data_path": f"{path}#holdout"}
    command("allennlp train quick_cnn", size, "quick_cnn", "-s", run, "-o", json.dumps(data))
    command("allennlp evaluate", size, archive, path)
    command("allennlp predict", size, archive, asked, "--silent", "--output-file", work / "answers.jsonl")
    command("allennlp export", size, archive, work / "exported")
    command("allennlp profile", size, run, "--data", path)
    command("allennlp report", size, run, "--data", f"{path}#holdout", "--output", work / "report")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.commands", description=__doc__)
    parser.add_argument("--folders", nargs="+", type=Path, default=[])
    parser.add_argument("--data", nargs="+", type=Path, default=[])
    args = parser.parse_args()
    print_header("Command or call", "Input", "Seconds", "Peak MB")
    for measure, inputs in ((on_a_folder, args.folders), (on_a_data_set, args.data)):
        for each in inputs:
            with tempfile.TemporaryDirectory() as scratch:
                os.environ["MC_READER_CACHE"] = str(Path(scratch, "cache"))
                measure(each.absolute(), Path(scratch))
