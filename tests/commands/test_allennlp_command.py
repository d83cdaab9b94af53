import json
import re
import subprocess

import pytest

from mc_plugins.locations import CONFIGS, SAMPLE
from tests import runs
from tests.runs import BIN, CASES, DEV, TABLE, json_lines


def test_the_first_command_learns_the_sample_and_says_little(tmp_path):
    command = [BIN / "allennlp", "train", CONFIGS / "cnn_bidaf.jsonnet", "--include-package", "mc_plugins"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    (folder,) = (tmp_path / "runs").iterdir()
    lines = done.stdout.splitlines()
    assert "bundled sample" in lines[0] and lines[0] == lines[-1]
    assert lines[-2] == f"The model is runs/{folder.name}/model.tar.gz"
    assert len(lines) == 5 + len(re.findall(r"^Epoch \d/\d: loss", done.stdout, re.MULTILINE))
    assert "Epoch 1: " in done.stderr and "batch/s" in done.stderr
    assert "model.phrase_layer.num_filters = 25" in (folder / "out.log").read_text()
    assert runs.metrics(folder)["test_f1"] > 0.8


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"train_data_path": "missing.json"}, "missing.json: cannot be read: No such file"),
        ({"model.phrase_layer.filters": 3}, "Extra parameters passed to PipelinedCnn: {'filters': 3}"),
        ({"trainer.epochs": 3}, "no setting named 'epochs'"),
        ({"trainer.nothing.here": 3}, "unused keys"),
        ({"model.phrase_layer.type": "pipelined"}, "Did you mean 'pipelined_cnn'?"),
        ({"model.phrase_layer.num_filters": 0}, "num_filters must be at least 1"),
        ({"model.phrase_layer.num_filters": "many"}, "Expected num_filters to be a int"),
        ({"data_loader.batch_size": -1}, "batch_size must be at least 1"),
        ({"model.question_layer": "gate"}, "question_layer gives 100 values a token, but phrase_layer 200"),
        ({f"{TABLE}.pretrained_file": str(CASES / "vectors/glove_plain.txt")}, "5 wide, but embedding_dim is 100"),
        ({f"{TABLE}.pretrained_file": "missing.txt"}, "missing.txt: cannot be read"),
    ],
)
def test_a_mistake_gives_one_message_and_leaves_no_folder(overrides, message, allennlp, tmp_path):
    with pytest.raises(SystemExit, match=re.escape(message)):
        allennlp(
            "train", "cnn_bidaf", "-s", tmp_path / "run", "-o", json.dumps(runs.SHORT | runs.RANDOM_VECTORS | overrides)
        )
    assert not (tmp_path / "run").exists()


def test_a_wrong_config_or_archive_is_named(allennlp, tmp_path):
    (tmp_path / "broken.jsonnet").write_text("{model: ")
    for arguments, message in (
        (("train", "cnn"), "The installed configs are .*char_cnn, cnn_bidaf"),
        (("train", tmp_path / "broken.jsonnet"), "broken.jsonnet:1"),
        (("evaluate", "missing.tar.gz", "data.json"), "missing.tar.gz: the archive cannot be loaded: there is no such"),
    ):
        with pytest.raises(SystemExit, match=message):
            allennlp(*arguments)


def test_predict_answers_the_good_lines_and_names_the_bad(trained, allennlp, tmp_path, capsys):
    good = {"id": 7, "question": DEV[0].question, "context": DEV[0].passage}
    lines = [json.dumps(good), "{broken", "", json.dumps(good | {"id": "b", "question": ""}), json.dumps(good)]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    archive = trained("cnn_bidaf") / "model.tar.gz"
    with pytest.raises(SystemExit, match="2 of 4 requests were not answered"):
        allennlp("predict", archive, tmp_path / "in.jsonl", "--output-file", tmp_path / "out.jsonl")
    first, broken, blank, last = json_lines((tmp_path / "out.jsonl").read_text())
    assert first["id"] == 7 and first["best_span_str"] == last["answer"] != ""
    assert "line 2" in broken["error"] and blank["id"] == "b" and "line 4: the question is blank" in blank["error"]
    assert capsys.readouterr().out.count("prediction: ") == 4
    with pytest.raises(SystemExit, match="would overwrite it"):
        allennlp("predict", archive, tmp_path / "in.jsonl", "--output-file", tmp_path / "in.jsonl")


def test_evaluate_takes_the_holdout_path_and_the_stock_flags(trained, allennlp, tmp_path):
    folder = trained("cnn_bidaf")
    holdout = json.loads((folder / "config.json").read_text())["validation_data_path"]
    files = "--output-file", tmp_path / "metrics.json", "--predictions-output-file", tmp_path / "answers.jsonl"
    printed = json.loads(allennlp("evaluate", folder / "model.tar.gz", holdout, *files))
    assert printed == json.loads((tmp_path / "metrics.json").read_text())
    assert printed["f1"] == runs.metrics(folder)["best_validation_f1"]
    assert sum(len(line["best_span_str"]) for line in json_lines((tmp_path / "answers.jsonl").read_text())) == 21


def test_check_data_lists_repairs_and_writes_a_clean_file(allennlp, tmp_path):
    printed = allennlp(
        "check-data", CASES / "datasets/start_off_by_one_or_two.json", "--output", tmp_path / "clean.json"
    )
    repaired = json.loads((tmp_path / "clean.json").read_text())["repaired"]
    assert repaired and all(f"repaired {name!r}" in printed for name in repaired)
    assert "0 repaired, 0 skipped" in allennlp("check-data", tmp_path / "clean.json")


def test_the_stock_loader_and_tensorboard_work(tmp_path):
    overrides = {
        "data_loader": {"batch_size": 8, "shuffle": True},
        "trainer.callbacks": [{"type": "tensorboard", "summary_interval": 2}],
    }
    config = runs.read_config("cnn_bidaf", {k: v for k, v in runs.SHORT.items() if "loader" not in k} | overrides)
    runs.launch(config, tmp_path / "run")
    for split in ("train", "validation"):
        (events,) = (tmp_path / "run" / "log" / split).iterdir()
        assert b"f1" in events.read_bytes() and b"loss" in events.read_bytes()


def test_export_checks_itself_and_keeps_out_of_a_used_folder(trained, allennlp, tmp_path):
    archive = trained("finetune") / "model.tar.gz"
    assert "180 of 180 answers are the same" in allennlp("export", archive, tmp_path / "reader")
    with pytest.raises(SystemExit, match="not empty"):
        allennlp("export", archive, tmp_path / "reader")
    assert {path.name for path in tmp_path.iterdir()} == {"reader"}


def test_an_int8_export_is_smaller_and_refused_if_it_costs_too_much(trained, allennlp, tmp_path, monkeypatch):
    archive, data = trained("finetune") / "model.tar.gz", f"{SAMPLE}/dev.json#holdout"
    monkeypatch.setattr("mc_plugins.export.checked.MAX_F1_COST", -100)
    with pytest.raises(SystemExit, match="int8 costs more"):
        allennlp("export", archive, tmp_path / "reader", "--int8", "--data", data)
    assert not list(tmp_path.iterdir())
    monkeypatch.setattr("mc_plugins.export.checked.MAX_F1_COST", 5)
    allennlp("export", archive, tmp_path / "reader", "--int8", "--data", data)
    assert (tmp_path / "reader/scorer.onnx").stat().st_size < (runs.SHIPPED_READER / "scorer.onnx").stat().st_size / 2


def test_a_dry_run_builds_everything_and_trains_nothing(allennlp, tmp_path):
    allennlp("train", "cnn_bidaf", "-s", tmp_path / "dry", "--dry-run")
    assert (tmp_path / "dry/vocabulary").is_dir() and not (tmp_path / "dry/best.th").exists()
