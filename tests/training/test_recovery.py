import errno
import json
import os
import signal
import subprocess
import sys

import pytest
import torch

from mc_plugins.errors import TrainingError
from mc_plugins.training.trainer import ReaderTrainer
from mc_reader.errors import InputError
from tests import runs

STATEFUL = {
    "model.dropout": 0.2,
    "trainer.moving_average": {"decay": 0.9},
    "trainer.checkpointer.save_every_num_batches": 2,
    "trainer.num_gradient_accumulation_steps": 2,
    "trainer.optimizer.type": "mc_muon",
}


class Crash(BaseException):
    pass


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return runs.train("cnn_bidaf", tmp_path_factory.mktemp("unbroken") / "run", STATEFUL)


def fail_at_write(number, failure, monkeypatch):
    """Every file that a run needs is written through one fsync."""
    calls, real = iter(range(1, 1000)), os.fsync

    def fsync(descriptor):
        if next(calls) == number:
            raise failure
        real(descriptor)

    monkeypatch.setattr(os, "fsync", fsync)


def test_the_seed_decides_the_result(unbroken, tmp_path):
    assert runs.same_weights(unbroken, runs.train("cnn_bidaf", tmp_path / "same", STATEFUL))
    assert not runs.same_weights(unbroken, runs.train("cnn_bidaf", tmp_path / "other", STATEFUL | {"pytorch_seed": 1}))


# The writes: tokenizer and table; then, in each epoch, two checkpoints of two files and the best weights; the result.
@pytest.mark.parametrize("write", range(1, 14))
def test_a_crash_during_any_write_recovers_to_the_same_weights(write, unbroken, tmp_path, monkeypatch):
    fail_at_write(write, Crash(), monkeypatch)
    with pytest.raises(Crash):
        runs.train("cnn_bidaf", tmp_path / "run", STATEFUL)
    folder = runs.train("cnn_bidaf", tmp_path / "run", STATEFUL, recover=True)
    assert runs.same_weights(unbroken, folder)
    assert runs.metrics(folder)["test_loss"] == runs.metrics(unbroken)["test_loss"]


KILLED_IN_A_CHECKPOINT = """
import os, signal, sys
from mc_plugins.commands.main import run
calls, real = iter(range(1, 1000)), os.fsync
os.fsync = lambda descriptor: os.kill(os.getpid(), signal.SIGKILL) if next(calls) == 9 else real(descriptor)
run()
"""


def test_a_killed_process_recovers_to_the_same_weights(unbroken, tmp_path, allennlp):
    arguments = ["train", "cnn_bidaf", "-s", str(tmp_path / "run"), "-o", json.dumps(runs.SHORT | STATEFUL)]
    killed = subprocess.run([sys.executable, "-c", KILLED_IN_A_CHECKPOINT, *arguments], capture_output=True)
    assert killed.returncode == -signal.SIGKILL
    printed = allennlp(*arguments, "--recover")
    assert "Epoch 2/2" in printed and "Epoch 1/2" not in printed
    assert runs.same_weights(unbroken, tmp_path / "run")


def test_a_full_disk_is_named_and_leaves_the_last_checkpoint(unbroken, tmp_path, monkeypatch, allennlp):
    arguments = ["train", "cnn_bidaf", "-s", tmp_path / "run", "-o", json.dumps(runs.SHORT | STATEFUL)]
    fail_at_write(6, OSError(errno.ENOSPC, "No space left on device"), monkeypatch)
    with pytest.raises(SystemExit, match=r"model_state_e1_b0\.th: No space left on device"):
        allennlp(*arguments)
    assert [path.name for path in (tmp_path / "run").glob("*model_state*")] == ["model_state_e0_b2.th"]
    allennlp(*arguments, "--recover")
    assert runs.same_weights(unbroken, tmp_path / "run")


def test_a_non_finite_loss_names_its_batch_and_spoils_no_checkpoint(tmp_path, monkeypatch):
    real, spoiled = ReaderTrainer.batch_outputs, []

    def batch_outputs(trainer, batch, for_training):
        outputs = real(trainer, batch, for_training)
        if trainer._total_batches_completed == 2:
            spoiled.extend(row.example.id for row in batch["metadata"])
            outputs["loss"] = outputs["loss"] * torch.nan
        return outputs

    monkeypatch.setattr(ReaderTrainer, "batch_outputs", batch_outputs)
    with pytest.raises(TrainingError) as error:
        runs.train("cnn_bidaf", tmp_path / "run", {"trainer.checkpointer.save_every_num_batches": 2})
    assert f"the ids {', '.join(spoiled)}." in str(error.value)
    (checkpoint,) = (tmp_path / "run").glob("model_state*")
    assert all(tensor.isfinite().all() for tensor in torch.load(checkpoint).values())


def test_nothing_is_overwritten_unless_asked(unbroken, tmp_path, allennlp):
    with pytest.raises(SystemExit, match="already exists and is not empty"):
        allennlp("train", "cnn_bidaf", "-s", unbroken)
    assert (unbroken / "model.tar.gz").exists()
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not the folder of a run"):
        runs.train("cnn_bidaf", tmp_path, force=True)
    assert (tmp_path / "notes.txt").exists()


def test_recovering_before_the_first_checkpoint_keeps_the_users_own_files(unbroken, tmp_path, monkeypatch):
    fail_at_write(3, Crash(), monkeypatch)
    with pytest.raises(Crash):
        runs.train("cnn_bidaf", tmp_path / "run", STATEFUL)
    (tmp_path / "run/notes.txt").write_text("mine")
    assert runs.same_weights(unbroken, runs.train("cnn_bidaf", tmp_path / "run", STATEFUL, recover=True))
    assert (tmp_path / "run/notes.txt").exists()
