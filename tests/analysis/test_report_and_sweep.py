import json
import shutil

import numpy as np
import pytest

from mc_plugins.analysis.figures import paired_bootstrap
from mc_plugins.locations import SAMPLE
from mc_plugins.training.trainer import ReaderTrainer
from mc_reader.files import read_bytes
from tests import runs
from tests.runs import DEV


def test_the_bootstrap_resamples_articles_not_questions():
    articles = np.arange(40).repeat(100)
    differences = np.random.default_rng(0).normal(size=40)[articles]
    low, high = paired_bootstrap(differences, articles)
    assert low < differences.mean() < high
    assert high - low == pytest.approx(2 * 1.96 * differences.std() / 40**0.5, rel=0.1)


def test_a_report_has_the_runs_figures_examples_and_heat_maps(trained, allennlp, tmp_path):
    folders = [trained("cnn_bidaf"), trained("self_attention")]
    marked_up = (SAMPLE / "dev.json").read_text().replace("is a small town", "<script>x</b>$$")
    (tmp_path / "dev.json").write_text(marked_up)
    allennlp("report", *folders, "--output", tmp_path / "out", "--data", tmp_path / "dev.json", "--question", DEV[3].id)
    first, second = figures = json.loads((tmp_path / "out/figures.json").read_text())
    for found, folder in zip(figures, folders, strict=True):
        assert found["dev"]["f1"] == 100 * runs.metrics(folder)["test_f1"]
        assert found["examples"] == 96
        for groups in (found["by_type"].values(), found["by_answer_words"].values()):
            assert sum(g["questions"] * g["f1"] for g in groups) / 21 == pytest.approx(found["dev"]["f1"], abs=0.01)
    assert second["difference"]["f1"]["mean"] == pytest.approx(second["dev"]["f1"] - first["dev"]["f1"], abs=0.01)
    assert f"{first['dev']['f1']:.1f} / " in (tmp_path / "out/tables.md").read_text()
    page = (tmp_path / "out/index.html").read_text()
    assert "&lt;script&gt;x&lt;/b&gt;" in page and "<script" not in page and "http://" not in page
    assert all(
        f'alt="{title}' in page for title in ("Curves", "Relevancy", "Attention to the question", "Self-attention")
    )


def test_a_record_is_enough_for_a_report_and_holds_no_text_or_folders(trained, allennlp, tmp_path):
    record = shutil.copy(trained("cnn_bidaf") / "record.json.gz", tmp_path / "mine.json.gz")
    assert b"small town" not in read_bytes(record) and str(SAMPLE).encode() not in read_bytes(record)
    allennlp("report", record, "--output", tmp_path / "out")
    assert json.loads((tmp_path / "out/figures.json").read_text())[0]["name"] == "mine"
    with pytest.raises(SystemExit, match="not the record of a run"):
        allennlp("report", SAMPLE / "dev.json", "--output", tmp_path / "other")


def test_a_report_marks_a_run_that_was_in_bf16_without_its_config_saying_so(trained, allennlp, tmp_path, monkeypatch):
    train = ReaderTrainer.train

    def as_on_a_gpu(trainer):
        trainer.bf16 = True
        return train(trainer)

    folders = [trained("cnn_bidaf")]
    monkeypatch.setattr(ReaderTrainer, "train", as_on_a_gpu)
    folders.append(runs.train("cnn_bidaf", tmp_path / "auto"))
    allennlp("report", *folders, "--output", tmp_path / "out")
    figures = json.loads((tmp_path / "out/figures.json").read_text())
    assert [found["hardware"].endswith("in bf16") for found in figures] == [False, True]


@pytest.fixture
def sweep(allennlp, tmp_path):
    def run(space, *options):
        (tmp_path / "space.jsonnet").write_text(space)
        common = "-s", tmp_path / "sweep", "-o", json.dumps(runs.SHORT)
        return allennlp("sweep", "cnn_bidaf", tmp_path / "space.jsonnet", *common, *options)

    return run


def test_a_grid_runs_each_seed_once_within_its_time_and_writes_the_best_config(sweep, allennlp, tmp_path):
    space = "{'model.passage_filter': {choices: {with: 'relevancy', without: null}}}"
    assert sweep(space, "--seeds", 2, "--minutes", 1e-3).count("Epoch 1/2") == 2
    assert sweep(space, "--seeds", 2).count("Epoch 1/2") == 2
    assert "Epoch" not in sweep(space, "--seeds", 2)
    with pytest.raises(SystemExit, match="another config, space or number of seeds"):
        sweep(space)
    allennlp("report", tmp_path / "sweep", "--output", tmp_path / "out")
    figures = json.loads((tmp_path / "out/figures.json").read_text())
    assert [each["seeds"] for each in figures] == [2, 2]
    winner = max(figures, key=lambda each: each["holdout"]["f1"])["name"]
    best = json.loads((tmp_path / "sweep/best_config.json").read_text())
    assert (best["model"]["passage_filter"] is None) == ("without" in winner)


def test_an_interrupted_sample_goes_on_with_the_same_point(sweep, tmp_path, monkeypatch):
    space = "{'trainer.optimizer.lr': {low: 1e-4, high: 1e-2, log: true}}"

    def interrupt(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr("mc_plugins.training.run.write_record", interrupt)
        sweep(space, "--trials", 2)
    assert sweep(space, "--trials", 2).count("Epoch 1/2") == 1
    assert len(list((tmp_path / "sweep").glob("*/record.json.gz"))) == 2


def test_a_run_that_is_behind_is_pruned(sweep, tmp_path, monkeypatch):
    from mc_plugins.analysis.sweep import Pruning

    real, scores = Pruning.on_epoch, iter([0.5, 0.6, 0.5, 0.6, 0.1])
    monkeypatch.setattr(Pruning, "on_epoch", lambda *a, metrics, **k: real(*a, {"validation_f1": next(scores)}, **k))
    assert sweep("{'trainer.optimizer.lr': [1e-2, 2e-2, 0]}", "--prune").count("Pruned") == 1
    assert len(list((tmp_path / "sweep").glob("*/model.tar.gz"))) == 2
