"""Time and memory against the size of a document, and of a data set."""

import argparse
import json
import tempfile
from dataclasses import replace
from itertools import accumulate, cycle, takewhile
from pathlib import Path

from benchmarks.inputs import write_squad
from benchmarks.processes import BIN, print_header, print_row, timed
from mc_reader.datasets.dataset import read_dataset


def main(train: str, work: Path) -> None:
    examples = read_dataset(train).examples
    passages = list(dict.fromkeys(example.passage for example in examples))
    print_header("Command", "Input", "Seconds", "Peak MB")
    for words in (10_000, 100_000, 1_000_000):
        totals = accumulate(len(passage.split()) for passage in cycle(passages))
        chosen = zip(cycle(passages), takewhile(words.__ge__, totals))
        (work / "text.txt").write_text("\n\n".join(passage for passage, _ in chosen), encoding="utf-8")
        run = timed(BIN / "mc-reader", "answer", "--question", examples[0].question, work / "text.txt")
        print_row("`mc-reader answer`", f"{words:,} words", f"{run.seconds:.1f}", f"{run.megabytes:,.0f}")
    for times in (1, 10):
        copies = [
            replace(each, id=f"{each.id}-{copy}", passage=f"{each.passage} {copy}", article=f"{each.article}-{copy}")
            for copy in range(times)
            for each in examples
        ]
        path, size = write_squad(work / "data.json", copies), f"{len(copies):,} questions"
        one_step = json.dumps(
            {"train_data_path": str(path), "folds": 0, "trainer.num_epochs": 1, "data_loader.max_batches": 1}
        )
        for name, arguments in (
            ("`check-data`", ("check-data", path)),
            ("`train finetune`, one step", ("train", "finetune", "-s", work / f"run{times}", "-o", one_step)),
        ):
            run = timed(BIN / "allennlp", *arguments, MC_DATA="")
            print_row(name, size, f"{run.seconds:.1f}", f"{run.megabytes:,.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", help="SQuAD's training file")
    with tempfile.TemporaryDirectory() as folder:
        main(parser.parse_args().train, Path(folder))
