import errno
import json
import os
import shutil
import tarfile
from pathlib import Path

import pytest
from allennlp.common.checks import ConfigurationError
from allennlp.models.archival import load_archive

from mc_plugins.locations import SAMPLE
from mc_plugins.training import launch as launch_module
from mc_plugins.training.locks import LOCK, locked
from mc_plugins.training.run_folder import DIGESTS
from mc_plugins.training.trainer import ReaderTrainer
from mc_reader.errors import InputError
from tests import runs

TINY = runs.RANDOM_VECTORS | {
    "train_data_path": str(SAMPLE / "dev.json"),
    "dataset_reader.max_instances": 8,
    "trainer.num_epochs": 1,
}
MISTYPED = {"model.phrase_layer.num_filter": 9}
OTHER = {"pytorch_seed": 1}
USERS_FILES = ("notes.txt", "labels.json", "reader/reader.json", "log/diary.txt", "metrics_on_news.json", "my_best.th")


class Killed(BaseException):
    pass


def train(folder, overrides=None, **options):
    return runs.train("cnn_bidaf", folder, TINY | (overrides or {}), **options)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != LOCK)
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return train(tmp_path_factory.mktemp("original") / "run", {"trainer.callbacks": ["tensorboard"]})


@pytest.fixture
def finished(original, tmp_path):
    folder = shutil.copytree(original, tmp_path / "run")
    for name in USERS_FILES:
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(SAMPLE / "dev.json", folder / name)
    return folder


@pytest.mark.parametrize("has_digests", [True, False])
def test_force_replaces_all_of_the_run_and_nothing_of_the_users(finished, has_digests, tmp_path):
    if not has_digests:
        (finished / DIGESTS).unlink()
    (finished / "model_state_e9_b0.th").write_text("of a longer run")
    overrides = OTHER | {"train_data_path": str(finished / "labels.json")}
    fresh = train(tmp_path / "fresh", overrides)
    assert runs.same_weights(fresh, train(finished, overrides, force=True))
    assert contents(finished).keys() == contents(fresh).keys() | set(USERS_FILES)


@pytest.mark.parametrize("mistake", [MISTYPED, {"train_data_path": "missing.json"}, {"trainer.epochs": 2}])
def test_force_with_a_mistake_changes_nothing(finished, mistake):
    before = contents(finished)
    with pytest.raises((ConfigurationError, InputError, OSError)):
        train(finished, mistake, force=True)
    assert contents(finished) == before


def test_force_with_a_dry_run_changes_nothing(finished):
    before = contents(finished)
    assert contents(train(finished, OTHER, force=True, dry_run=True)) == before


@pytest.mark.parametrize("failure", [RuntimeError("out of memory"), KeyboardInterrupt()])
def test_a_new_run_that_ends_at_its_first_step_leaves_the_earlier_one(finished, failure, monkeypatch):
    def step(*_):
        raise failure

    before = contents(finished)
    monkeypatch.setattr(ReaderTrainer, "_step", step)
    with pytest.raises(type(failure)):
        train(finished, force=True)
    assert contents(finished) == before


def test_a_kill_at_any_move_loses_no_file(finished, monkeypatch):
    def fail(*_, **__):
        raise ConfigurationError("mistyped")

    monkeypatch.setattr(launch_module, "train_model", fail)
    before, rename, config = contents(finished), Path.rename, runs.short_config("cnn_bidaf", TINY)
    for allowed in range(100):
        left = iter(range(allowed))

        def rename_until_killed(path, target, left=left):
            if next(left, None) is None:
                raise Killed
            return rename(path, target)

        with monkeypatch.context() as patches, pytest.raises((Killed, ConfigurationError)) as ending:
            patches.setattr(Path, "rename", rename_until_killed)
            runs.launch(config, finished, force=True)
        with pytest.raises(InputError, match="already exists"):
            runs.launch(config, finished)
        assert contents(finished) == before
        if ending.type is ConfigurationError:
            break
    assert 20 < allowed < 99


def test_force_refuses_to_replace_what_the_new_run_reads(finished):
    before = contents(finished)
    with pytest.raises(InputError, match="would replace this file"):
        train(finished, {"vocabulary": {"type": "from_files", "directory": str(finished / "vocabulary")}}, force=True)
    assert contents(finished) == before


@pytest.mark.parametrize("flag", ["force", "recover"])
def test_an_unpacked_archive_is_no_run(original, tmp_path, flag):
    with tarfile.open(original / "model.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="not the folder of a run"):
        train(tmp_path, **{flag: True})
    assert contents(tmp_path) == before


def test_a_run_that_cannot_start_leaves_no_folder(tmp_path):
    with pytest.raises(ConfigurationError):
        train(tmp_path / "run", MISTYPED)
    assert not list(tmp_path.iterdir())


def test_a_late_failure_to_build_something_keeps_the_checkpoints(tmp_path, monkeypatch):
    def from_params(*_):
        raise ValueError("a part that is built at the end")

    monkeypatch.setattr(ReaderTrainer, "save_best", from_params)
    with pytest.raises(ConfigurationError):
        train(tmp_path / "run")
    assert (tmp_path / "run/model_state_e1_b0.th").exists()


def test_nobody_enters_a_live_run(tmp_path, monkeypatch):
    step, refused = ReaderTrainer._step, []

    def step_with_visitors(trainer, batches):
        for options in ({}, {"force": True}, {"recover": True}):
            with pytest.raises(InputError, match="another process is training there") as refusal:
                train(tmp_path, **options)
            refused.append(refusal)
        return step(trainer, batches)

    monkeypatch.setattr(ReaderTrainer, "_step", step_with_visitors)
    assert load_archive(train(tmp_path) / "model.tar.gz").model and len(refused) == 3


def test_nobody_enters_a_live_sweep(tmp_path, allennlp):
    (tmp_path / "space.json").write_text(json.dumps({"trainer.optimizer.lr": [0.1]}))
    with locked(tmp_path / "sweep"), pytest.raises(SystemExit, match="another process is training there"):
        allennlp("sweep", "cnn_bidaf", tmp_path / "space.json", "-s", tmp_path / "sweep")


@pytest.mark.parametrize("changed", ["train.json", "vectors.txt"])
def test_recovery_refuses_inputs_that_have_changed(changed, tmp_path):
    shutil.copy(SAMPLE / "dev.json", tmp_path / "train.json")
    (tmp_path / "vectors.txt").write_text("".join(word + " 0.5" * 100 + "\n" for word in ("the", "of")))
    inputs = {"train_data_path": f"{tmp_path}/train.json", f"{runs.TABLE}.pretrained_file": f"{tmp_path}/vectors.txt"}
    folder, text = train(tmp_path / "run", inputs), (tmp_path / changed).read_text()
    (tmp_path / changed).write_text(text.replace("the", "thy"))
    with pytest.raises(InputError, match=f"{changed}: it has changed"):
        train(folder, inputs, recover=True)
    (tmp_path / changed).write_text(text)
    train(folder, inputs, recover=True)


def test_recovery_does_not_train_a_finished_run_anew(finished):
    for checkpoint in finished.glob("*_state_*"):
        checkpoint.unlink()
    with pytest.raises(InputError, match="has finished"):
        train(finished, recover=True)


def test_a_failure_while_archiving_keeps_the_earlier_archive(finished, monkeypatch):
    def add(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = (finished / "model.tar.gz").read_bytes()
    monkeypatch.setattr(tarfile.TarFile, "add", add)
    with pytest.raises(OSError, match="No space"):
        train(finished, {"trainer.callbacks": ["tensorboard"]}, recover=True)
    assert (finished / "model.tar.gz").read_bytes() == before


def test_a_sweep_and_its_runs_need_no_links_and_refuse_changed_data(tmp_path, monkeypatch, allennlp):
    def refuse(*_, **__):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)
    monkeypatch.setattr(os, "symlink", refuse)
    data = shutil.copy(SAMPLE / "dev.json", tmp_path / "holdout.json")
    (tmp_path / "space.json").write_text(json.dumps({"trainer.optimizer.lr": [0.01]}))
    overrides = json.dumps(runs.SHORT | TINY | {"validation_data_path": str(data)})
    command = "sweep", "cnn_bidaf", tmp_path / "space.json", "-s", tmp_path / "sweep", "-o", overrides
    assert "holdout F1" in allennlp(*command)
    data.write_text(data.read_text().replace("the", "thy"))
    with pytest.raises(SystemExit, match=r"holdout\.json: it has changed"):
        allennlp(*command)
