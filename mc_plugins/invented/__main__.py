"""Writes invented documents and their questions as a training file."""

import argparse
import json
from itertools import islice
from pathlib import Path

from mc_plugins.invented.examples import examples
from mc_reader.datasets.dataset import Dataset
from mc_reader.datasets.squad_output import to_squad

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m mc_plugins.invented", description=__doc__)
    parser.add_argument("output", type=Path, help="a SQuAD JSON file")
    parser.add_argument("--questions", type=int, default=40_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    dataset = Dataset(list(islice(examples(args.seed), args.questions)), version_2=True)
    args.output.write_text(json.dumps(to_squad(dataset)), encoding="utf-8")
