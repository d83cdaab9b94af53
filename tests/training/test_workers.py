import json
import socket
import subprocess
import sys

import pytest
import torch

from mc_plugins.locations import SAMPLE
from tests import runs
from tests.runs import BIN, DEV

SEEN_CALLBACK = """
import atexit, os, pathlib, torch
from allennlp.training.callbacks import TrainerCallback

@TrainerCallback.register("seen")
class Seen(TrainerCallback):
    def on_start(self, trainer, **_):
        file = pathlib.Path(f"threads-{torch.distributed.get_rank()}.txt")
        names = lambda: "".join(path.read_text() for path in pathlib.Path("/proc/self/task").glob("*/comm"))
        file.with_suffix(".start").write_text(names())
        atexit.register(lambda: file.write_text(names()))

    def on_batch(self, trainer, batches, outputs, metrics, epoch, number, **_):
        with open(f"seen-{epoch}-{torch.distributed.get_rank()}.txt", "a") as file:
            print(*(row.example.id for batch in batches for row in batch["metadata"]), file=file)
        if os.environ.get("DIE") and epoch == 1 and number == 2:
            os._exit(1)
"""
# 41 questions make 6 batches of up to 7; the holdout's windows make an odd number, and split questions among workers.
UNEVEN = (
    runs.SHORT
    | runs.RANDOM_VECTORS
    | {
        "train_data_path": str(SAMPLE / "dev.json"),
        "validation_data_path": str(SAMPLE / "dev.json"),
        "test_data_path": str(SAMPLE / "dev.json"),
        "dataset_reader.max_instances": 41,
        "data_loader.batch_size": 9,
        "validation_dataset_reader.max_instances": 53,
        "validation_dataset_reader.window_size": 40,
        "validation_dataset_reader.window_overlap": 6,
        "validation_data_loader.batch_size": 8,
        "model.dropout": 0.1,
        "trainer.optimizer.lr": 0.03,  # So that six steps teach it some answers.
        "trainer.callbacks": ["seen"],
    }
)


def start(folder, name, distributed, *arguments):
    (folder / "seen.py").write_text(SEEN_CALLBACK)
    overrides = json.dumps(UNEVEN | {"distributed": distributed})
    command = [BIN / "allennlp", "train", "cnn_bidaf", "-s", name, "-o", overrides, "--include-package", "seen"]
    return subprocess.Popen(
        [*command, *arguments], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def finish(*processes):
    try:
        for process in processes:
            output, _ = process.communicate(timeout=240)
            assert process.returncode == 0, output
    finally:
        for process in processes:
            process.kill()


@pytest.fixture(scope="module")
def two_workers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workers")
    finish(start(folder, "run", {"cuda_devices": [-1, -1]}))
    return folder


def test_each_question_is_seen_once_an_epoch(two_workers):
    for epoch in range(2):
        shares = [(two_workers / f"seen-{epoch}-{worker}.txt").read_text().split() for worker in range(2)]
        assert all(shares)
        assert sorted(shares[0] + shares[1]) == sorted(example.id for example in DEV[:41])


@pytest.mark.skipif(sys.platform != "linux", reason="reads the threads' names from /proc")
def test_the_threads_that_exchange_tensors_end_before_the_interpreter(two_workers):
    for worker in range(2):
        assert "pt_gloo" in (two_workers / f"threads-{worker}.start").read_text()
        assert "pt_gloo" not in (two_workers / f"threads-{worker}.txt").read_text()


def test_metrics_equal_one_process(two_workers, allennlp, tmp_path):
    evaluate = ("evaluate", two_workers / "run/model.tar.gz", SAMPLE / "dev.json")
    alone = json.loads(allennlp(*evaluate))
    # Validation comes before the temperature is fitted, and the test after.
    torch.save(torch.load(two_workers / "run/best.th") | {"temperature": torch.tensor(1.0)}, tmp_path / "unfitted.th")
    unfitted = json.loads(allennlp(*evaluate, "--weights-file", tmp_path / "unfitted.th"))
    together = runs.metrics(two_workers / "run")
    assert alone["f1"] > 0
    for name in ("em", "f1", "start_acc", "end_acc", "span_acc"):
        assert together[f"best_validation_{name}"] == unfitted[name]
        assert together[f"test_{name}"] == alone[name]
    assert together["best_validation_loss"] == pytest.approx(alone["loss"])


def test_two_nodes_give_the_weights_of_two_workers(two_workers, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        nodes = {"cuda_devices": [-1], "num_nodes": 2, "primary_port": free.getsockname()[1]}
    finish(*(start(tmp_path, f"node{rank}", nodes, "--node-rank", str(rank)) for rank in range(2)))
    assert runs.same_weights(tmp_path / "node0", two_workers / "run")
    assert runs.same_weights(tmp_path / "node1", two_workers / "run")


def test_workers_recover_to_the_same_weights(two_workers, tmp_path, monkeypatch):
    monkeypatch.setenv("DIE", "1")
    dying = start(tmp_path, "run", {"cuda_devices": [-1, -1]})
    dying.communicate(timeout=240)
    assert dying.returncode
    monkeypatch.delenv("DIE")
    finish(start(tmp_path, "run", {"cuda_devices": [-1, -1]}, "--recover"))
    assert runs.same_weights(tmp_path / "run", two_workers / "run")
