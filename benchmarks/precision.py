"""Training on a CPU in bf16 against fp32."""

import argparse

from benchmarks.processes import print_header, print_row
from benchmarks.steps import RANDOM_VECTORS, training_rate

_CONFIGS = ("self_attention", "gru_baseline", "lstm_bidaf", "cnn_bidaf")


def measure(data: str, steps: int) -> None:
    print_header("Config", "fp32, questions/s", "bf16", "Ratio")
    common = RANDOM_VECTORS | {"train_data_path": data}
    for name in _CONFIGS:
        full, half = (training_rate(name, common | {"trainer.precision": each}, steps) for each in ("fp32", "bf16"))
        print_row(f"`{name}`", f"{full:,.0f}", f"{half:,.0f}", f"{half / full:.1f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="a SQuAD file")
    parser.add_argument("--steps", type=int, default=20)
    arguments = parser.parse_args()
    measure(arguments.data, arguments.steps)
