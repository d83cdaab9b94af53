"""The papers' speed claims: CNN against BiLSTM (Yan), and per-batch against fixed lengths (Yang)."""

import argparse
from typing import Any

import torch

from benchmarks.processes import print_header, print_row
from benchmarks.steps import RANDOM_VECTORS, training_rate

_YANG_LENGTHS = {"passage": 600, "question": 30}


def fixed_lengths(batch: dict[str, Any]) -> dict[str, Any]:
    for name, length in _YANG_LENGTHS.items():
        for indexed in batch[name].values():
            tokens = indexed["tokens"]
            padding = [0, 0] * (tokens.dim() - 2) + [0, max(length - tokens.shape[1], 0)]
            indexed["tokens"] = torch.nn.functional.pad(tokens, padding)
    return batch


def measure(data: str, steps: int) -> None:
    print_header("Claim", "Model", "Questions/s", "Paper", "Measured")
    common = RANDOM_VECTORS | {"train_data_path": data}
    yan = {name: training_rate(name, common, steps) for name in ("cnn_bidaf", "cnn_lstm_bidaf", "lstm_bidaf")}
    for (name, rate), claim in zip(yan.items(), ("1x", "2x", "4x"), strict=True):
        print_row("Time against the CNN", f"`{name}`", f"{rate:,.0f}", claim, f"{yan['cnn_bidaf'] / rate:.1f}x")
    steps = max(steps // 4, 1)
    # Muon's time for a step does not depend on the lengths, and the paper has no such cost.
    common |= {"trainer.optimizer": "mc_adamw"}
    unsorted = common | {"data_loader": {"batch_size": 32, "shuffle": True}}
    fixed = training_rate("char_cnn", unsorted, steps, fixed_lengths)
    bucketed = common | {"data_loader.share_passages": False, "data_loader.batch_size": 32}
    for name, rate, claim in (
        ("fixed lengths", fixed, "0%"),
        ("per-batch lengths", training_rate("char_cnn", unsorted, steps), "29%"),
        ("bucketed batches", training_rate("char_cnn", bucketed, 4 * steps), ""),
    ):
        print_row("Time saved", f"`char_cnn`, {name}", f"{rate:,.0f}", claim, f"{1 - fixed / rate:.0%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="a SQuAD file")
    parser.add_argument("--steps", type=int, default=12)
    arguments = parser.parse_args()
    measure(arguments.data, arguments.steps)
