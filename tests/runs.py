"""Short runs on the bundled sample."""

import functools
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import torch

from mc_plugins.locations import CONFIGS, SAMPLE
from mc_plugins.modules.embedders.word_vectors import NO_VECTORS
from mc_plugins.training.configs import read_config
from mc_plugins.training.launch import launch
from mc_reader.datasets.dataset import read_dataset
from mc_reader.locations import SHIPPED_READER
from tests.teachers import write_teacher

ROOT = Path(__file__).parents[1]
CASES = ROOT / "fixtures" / "cases"
BIN = Path(sys.executable).parent
WITH_STOCK_PARTS = ["stock_bidaf", "stock_qanet", "transformer_bidaf", "transformer_qa"]
ALL_CONFIGS = sorted(path.stem for path in CONFIGS.glob("*.jsonnet") if path.stem not in WITH_STOCK_PARTS)
TABLE = "model.text_field_embedder.token_embedders.tokens"
DEV = read_dataset(SAMPLE / "dev.json").examples
SHORT = {
    "dataset_reader.max_instances": 48,
    "validation_dataset_reader.max_instances": 21,
    "data_loader.batch_size": 8,
    "trainer.num_epochs": 2,
}
RANDOM_VECTORS = {f"{TABLE}.pretrained_file": NO_VECTORS}
_WITHOUT_THE_HUB = dict.fromkeys(
    (f"{TABLE}.pretrained_file", "dataset_reader.word_pieces", "validation_dataset_reader.word_pieces"),
    str(SHIPPED_READER),
)


def short_config(name, overrides=None):
    if name == "finetune":
        overrides = {"folds": 0} | (overrides or {})
    if name != "fast_cnn":
        return read_config(name, SHORT | (overrides or {}))
    taught = {"dataset_reader.teacher.model": str(tiny_teacher()), "data_loader.short_epochs": 1}
    return read_config(name, SHORT | _WITHOUT_THE_HUB | taught | (overrides or {}))


@functools.cache
def tiny_teacher():
    return write_teacher(Path(os.environ["ALLENNLP_CACHE_ROOT"], "tiny"))


def train(name, folder, overrides=None, **options):
    launch(short_config(name, overrides), folder, **options)
    return folder


def metrics(folder):
    return json.loads((folder / "metrics.json").read_text())


def same_weights(one, other):
    first, second = (torch.load(folder / "best.th") for folder in (one, other))
    return first.keys() == second.keys() and all(torch.equal(first[name], second[name]) for name in first)


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def python(code, *arguments, **options):
    done = subprocess.run([sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def in_process(program, run, monkeypatch, capsys):
    def command(*arguments):
        monkeypatch.setattr(sys, "argv", [program, *map(str, arguments)])
        capsys.readouterr()
        handler = signal.getsignal(signal.SIGTERM)
        try:
            run()
        finally:
            signal.signal(signal.SIGTERM, handler)
        return capsys.readouterr().out

    return command
