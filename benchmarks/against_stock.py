"""The papers' models against stock AllenNLP BiDAF, through the `allennlp` command of each stack."""

import argparse
import json
import tempfile
from datetime import datetime
from pathlib import Path

from benchmarks.inputs import spread, write_requests, write_squad
from benchmarks.processes import BIN, Timed, print_header, print_row, timed
from benchmarks.stock import predict_seconds, train_stock
from mc_reader.datasets.dataset import read_dataset


def train(config: str, folder: Path, data: Path, vectors: Path, **overrides: object) -> tuple[Timed, dict]:
    changes = json.dumps({"train_data_path": str(data), "trainer.num_epochs": 1, **overrides})
    run = timed(BIN / "allennlp", "train", config, "-s", folder, "-o", changes, MC_VECTORS=vectors, MC_DATA="")
    return run, json.loads((folder / "metrics.json").read_text())


def compare(measure: str, ours: float, stock: float, unit: str = "/s") -> None:
    ratio = f"{ours / stock:.1f}x" if unit == "/s" else f"{ours / stock:.2f} of it"
    print_row(measure, f"{ours:,.1f}{unit}", f"{stock:,.1f}{unit}", ratio)


def main(args: argparse.Namespace, work: Path) -> None:
    print_header("Measure", "mc-plugins", "Stock BiDAF", "Ratio")
    stock, ours = args.stock / "bin" / "allennlp", BIN / "allennlp"
    part = spread(read_dataset(args.train).examples, args.questions)
    part_file = write_squad(work / "part.json", part)
    stock_rate = len(part) / train_stock(stock.parent, part_file, work / "stock", spacy=True)

    run, cnn = train("cnn_bidaf", work / "cnn", args.train, args.vectors, **{"data_loader.max_batches": 400})
    compare("`cnn_bidaf` training, questions", cnn["training_questions"] / cnn["training_seconds"], stock_rate)
    _, gru = train("self_attention", work / "gru", part_file, args.vectors, **{"data_loader.short_epochs": 0})
    compare("`self_attention` training, questions", gru["training_questions"] / gru["training_seconds"], stock_rate)
    line = next(line for line in (work / "cnn/out.log").read_text().splitlines() if "Beginning training" in line)
    first_batch = datetime.strptime(line[:23], "%Y-%m-%d %H:%M:%S,%f").timestamp() - run.began
    print_row("Command's start to the first batch", f"{first_batch:.1f} s", "", "")
    print_row("Peak memory of that run", f"{run.megabytes:,.0f} MB", "", "")
    print_row("Loading's share of a step", f"{cnn['training_loading_seconds'] / cnn['training_seconds']:.1%}", "", "")

    dev = read_dataset(args.dev).examples
    dev_file = write_squad(work / "dev.json", dev)
    in_order = write_requests(work / "requests.jsonl", dev)
    one = write_requests(work / "one.jsonl", dev[:1])
    our_archive, stock_archive = work / "cnn/model.tar.gz", work / "stock/model.tar.gz"
    quietly = "--silent", "--output-file", work / "answers.jsonl"
    compare(
        "`allennlp evaluate` on dev, questions",
        len(dev) / timed(ours, "evaluate", our_archive, dev_file).seconds,
        len(dev) / timed(stock, "evaluate", stock_archive, dev_file).seconds,
    )
    compare(
        "`allennlp predict` on dev, questions",
        len(dev) / timed(ours, "predict", our_archive, in_order, *quietly).seconds,
        len(dev) / predict_seconds(stock.parent, stock_archive, dev, work),
    )
    starts = [
        min(timed(program, "predict", archive, one, *quietly).seconds for _ in range(2))
        for program, archive in ((ours, our_archive), (stock, stock_archive))
    ]
    compare("`allennlp predict` of one question", *starts, unit=" s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stock", type=Path, required=True, help="a virtual environment with the stock stack")
    for name in ("train", "dev", "vectors"):
        parser.add_argument(f"--{name}", type=Path, required=True)
    parser.add_argument("--questions", type=int, default=1300, help="how many the slow models train on")
    with tempfile.TemporaryDirectory() as folder:
        main(parser.parse_args(), Path(folder))
