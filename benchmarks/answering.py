"""An exported reader against transformer readers, from raw text to answer text."""

import argparse
import io
import json
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.inputs import em_and_f1, spread, whole_articles, write_requests
from benchmarks.matrix_rate import machine_rate, network_rate
from benchmarks.peers import DISTILBERT, at_its_best
from benchmarks.processes import BIN, print_header, print_row, timed
from benchmarks.stock import stock_rate
from mc_plugins import Reader
from mc_plugins.analysis.plots import drawing
from mc_reader.datasets.dataset import read_dataset
from mc_reader.datasets.example import Example
from mc_reader.locations import SHIPPED_READER
from mc_reader.reading.options import Options

STOCK_BIDAF_F1 = 77.9
"""On all of dev, as published. Training it would take more than a day on two cores."""


def rate(answer: Callable[[Sequence[Example]], Any], examples: Sequence[Example]) -> tuple[float, Any]:
    began = time.perf_counter()
    answers = answer(examples)
    return len(examples) / (time.perf_counter() - began), answers


def waits_in_turns(readers: Sequence[Reader], examples: Sequence[Example]) -> list[list[float]]:
    """Each reader's milliseconds for each question. They take turns, as a machine's speed drifts within seconds."""
    waits: list[list[float]] = [[] for _ in readers]
    for turn in batched(examples, 20):
        for reader, own in zip(readers, waits, strict=True):
            own += [1000 / rate(reader.answer_examples, [example])[0] for example in turn]
    return waits


def answers_of(reader: Reader, examples: Sequence[Example]) -> list[str]:
    return [result["answer"] for result in reader.answer_examples(examples, Options(always_answer=True))]


def plot(points: dict[str, tuple[float, float]]) -> bytes:
    with drawing(image := io.BytesIO(), 6.4, 2.8) as figure:
        axes = figure.subplots()
        for name, point in points.items():
            axes.plot(*point, "o", markersize=8)
            axes.annotate(name, point, (8, -3), textcoords="offset points")
        axes.set(xscale="log", xlim=(10, 2000), ymargin=0.15, xlabel="Questions/s (log scale)", ylabel="F1")
        axes.xaxis.set_major_formatter("{x:,.0f}")
    return image.getvalue()


def main(args: argparse.Namespace, work: Path) -> None:
    dev = read_dataset(args.dev).examples
    part = spread(dev, args.peer_questions)
    command = BIN / "mc-reader", "answer", "--always-answer", "--model", args.model

    def whole_process(examples: Sequence[Example]) -> tuple[float, float, list[str]]:
        run = timed(*command, "--input", write_requests(work / "in.jsonl", examples), "--output", work / "out.jsonl")
        lines = (work / "out.jsonl").read_text().splitlines()
        return len(examples) / run.seconds, run.megabytes, [json.loads(line)["answer"] for line in lines]

    peers = {
        name: at_its_best(name, work / f"peer{n}", spread(part, 32)) for n, name in enumerate((DISTILBERT, *args.peer))
    }
    print_header("System", "Questions/s", f"F1 on the peers' {len(part):,} questions")
    peer_rates, points = {}, {}
    for name, peer in peers.items():
        peer_rates[name], answers = rate(partial(answers_of, peer), part)
        points[f"{Path(name).name}, int8"] = peer_rates[name], em_and_f1(answers, part)[1]
    if args.accurate:
        accurate = Reader.load(args.model, accurate=True)
        speed, answers = rate(partial(answers_of, accurate), part)
        points["mc-reader --accurate"] = speed, em_and_f1(answers, part)[1]
        speed, results = rate(accurate.answer_examples, part)
        print_row(
            "--accurate, free to decline", f"{speed:,.1f}", f"{em_and_f1((r['answer'] for r in results), part)[1]:.1f}"
        )
    if args.stock:
        points["stock BiDAF (published F1)"] = stock_rate(args.stock / "bin", part, work), STOCK_BIDAF_F1
    ours, megabytes, answers = whole_process(dev)
    by_id = {example.id: answer for example, answer in zip(dev, answers, strict=True)}
    points["mc-reader"] = ours, em_and_f1((by_id[example.id] for example in part), part)[1]
    for name, (speed, f1) in points.items():
        print_row(name, f"{speed:,.1f}", f"{f1:.1f}")
    if args.plot:
        args.plot.write_bytes(plot(points))

    def compare(measure: str, ours: float, peer: float, unit: str = "/s") -> None:
        ratio = ours / peer if unit == "/s" else peer / ours
        print_row(measure, f"{ours:,.2f}{unit}", f"{peer:,.2f}{unit}", f"{ratio:.1f}x")

    print_header("Measure", "mc-reader", "DistilBERT int8", "Ratio")
    compare("All of dev, whole process", ours, peer_rates[DISTILBERT])
    distinct = [replace(example, passage=f"{example.passage} [{index}]") for index, example in enumerate(dev)]
    compare("The same, every passage distinct", whole_process(distinct)[0], peer_rates[DISTILBERT])
    reader, peer = Reader.load(args.model), peers[DISTILBERT]
    waits = [np.percentile(each, [50, 99]) for each in waits_in_turns((reader, peer), dev[:: len(dev) // 300])]
    for name, pair in zip(("median", "99th percentile"), zip(*waits, strict=True), strict=True):
        compare(f"One question at a time, {name}", *pair, unit=" ms")
    articles = whole_articles(dev)[:: len(dev) // 10]
    compare(
        "A whole article for each question, searched first by both",
        rate(reader.answer_examples, articles)[0],
        rate(peer.answer_examples, articles)[0],
    )
    cold = min(timed(*command, "-q", dev[0].question, "--passage", dev[0].passage).seconds for _ in range(3))
    torch_import = min(timed(sys.executable, "-c", "import torch").seconds for _ in range(3))
    print_row("Cold process to first answer", f"{cold:.2f} s", f"`import torch`: {torch_import:.2f} s", "")
    print_row("Peak memory on dev", f"{megabytes:.0f} MB", "", "")
    network, machine = network_rate(args.model, part, work), machine_rate()
    print_row(
        "The network on one core",
        f"{network:.0f} GFLOP/s",
        f"A large product: {machine:.0f}",
        f"{network / machine:.0%}",
    )
    print_row("Dev EM / F1", "{:.1f} / {:.1f}".format(*em_and_f1(answers, dev)), "", "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", required=True, help="SQuAD's dev file")
    parser.add_argument("--model", type=Path, default=SHIPPED_READER)
    parser.add_argument("--peer", action="append", default=[], help="one more Hugging Face QA model")
    parser.add_argument("--accurate", action="store_true", help="also time the reader with its checker")
    parser.add_argument("--plot", type=Path, help="write F1 against speed to this PNG file")
    parser.add_argument("--peer-questions", type=int, default=1000)
    parser.add_argument("--stock", type=Path, help="a virtual environment with stock AllenNLP, to time its BiDAF")
    with tempfile.TemporaryDirectory() as folder:
        main(parser.parse_args(), Path(folder))
