import json

import pytest

from tests import runs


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
