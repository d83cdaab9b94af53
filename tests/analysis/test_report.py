import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

from mc_plugins.analysis import plots
from mc_plugins.analysis.differences import PairedBootstrap
from mc_plugins.analysis.examples import example_sections
from mc_plugins.analysis.runs import load_systems
from mc_plugins.locations import SAMPLE
from mc_plugins.training.trainer import ReaderTrainer
from mc_reader.datasets.dataset import read_dataset
from mc_reader.files import read_bytes
from tests import runs
from tests.analysis.records import DEV, write_record
from tests.runs import ROOT


@pytest.fixture
def report(allennlp, tmp_path):
    """The figures by name, and the page."""

    def write(*arguments):
        allennlp("report", *arguments, "--output", tmp_path / "out", "--force")
        figures = json.loads((tmp_path / "out/figures.json").read_text())
        return {each["name"]: each for each in figures}, (tmp_path / "out/index.html").read_text()

    return write


@pytest.fixture
def no_curves(monkeypatch):
    """They take most of a report's time."""
    monkeypatch.setattr("mc_plugins.analysis.report._curves", lambda _: [])


def test_the_bootstrap_resamples_articles_not_questions():
    articles = np.arange(40).repeat(100)
    scores = np.random.default_rng(0).normal(size=40)[articles]
    found = PairedBootstrap([np.zeros(4000), scores], articles).against(0)[1]
    assert found["low"] < found["mean"] == scores.mean() < found["high"]
    assert found["high"] - found["low"] == pytest.approx(2 * 1.96 * scores.std() / 40**0.5, rel=0.1)


def test_a_dev_set_of_one_article_does_not_make_a_difference_certain():
    scores = np.random.default_rng(0).normal(size=400)
    found = PairedBootstrap([np.zeros(400), scores], np.zeros(400)).against(0)[1]
    assert found["high"] - found["low"] == pytest.approx(2 * 1.96 * scores.std() / 400**0.5, rel=0.1)


def test_a_report_has_the_runs_figures_examples_and_heat_maps(trained, allennlp, tmp_path):
    folders = [trained("cnn_bidaf"), trained("self_attention")]
    allennlp("report", *folders, "--output", tmp_path / "out", "--question", DEV[3].id)
    first, second = figures = json.loads((tmp_path / "out/figures.json").read_text())
    for found, folder in zip(figures, folders, strict=True):
        assert found["dev"]["f1"] == 100 * runs.metrics(folder)["test_f1"]
        assert found["examples"] == 96
        for groups in (found["by_type"].values(), found["by_answer_words"].values()):
            assert sum(g["questions"] * g["f1"] for g in groups) / 21 == pytest.approx(found["dev"]["f1"], abs=0.01)
    assert second["difference"]["f1"]["mean"] == pytest.approx(second["dev"]["f1"] - first["dev"]["f1"], abs=0.01)
    assert f"{first['dev']['f1']:.1f} / " in (tmp_path / "out/tables.md").read_text()
    page = (tmp_path / "out/index.html").read_text()
    for title in ("Loss by epoch", "Relevancy", "Attention to the question", "Self-attention"):
        assert f'aria-label="{title}' in page
    marked = re.findall(r"<text [^>]*#17833b[^>]*>(.*?)</text>", page.partition('aria-label="Attention to')[0])
    assert marked == DEV[3].answers[0].text.split()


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


@pytest.mark.usefixtures("no_curves")
class TestBaseline:
    def test_an_ablation_is_compared_with_its_unchanged_run(self, report):
        figures, _ = report(ROOT / "results/ablations/yan")
        assert figures["no_relevancy_filter"]["difference"]["f1"]["mean"] == pytest.approx(-21.6, abs=0.05)

    def test_so_is_a_sweep_of_one(self, report, tmp_path):
        for name in ("model=deeper-0a1b-seed0", "model=unchanged-9f9f-seed0"):
            write_record(tmp_path / "sweep" / name / "record.json.gz")
        assert {each["baseline"] for each in report(tmp_path / "sweep")[0].values()} == {"model=unchanged-9f9f"}

    def test_it_is_the_first_run_given_unless_another_is_chosen_by_name_or_path(self, report, tmp_path):
        files = write_record(tmp_path / "wide.json.gz", right=14), write_record(tmp_path / "unchanged.json.gz", right=7)
        assert report(*files)[0]["unchanged"]["difference"]["f1"]["mean"] == pytest.approx(-100 / 3)
        for chosen in ("unchanged", files[1]):
            assert report(*files, "--baseline", chosen)[0]["wide"]["difference"]["f1"]["mean"] == pytest.approx(100 / 3)
        with pytest.raises(SystemExit, match="narrow is not one of the runs, which are wide, unchanged"):
            report(*files, "--baseline", "narrow")

    def test_runs_of_one_name_are_told_apart_by_their_folders(self, report, tmp_path):
        files = [write_record(tmp_path / folder / "cnn/record.json.gz") for folder in ("old", "new")]
        assert list(report(*files)[0]) == ["old/cnn", "new/cnn"]


@pytest.mark.usefixtures("no_curves")
class TestDevSets:
    def test_runs_on_other_questions_are_compared_apart(self, report, tmp_path):
        for name, examples, right in (("a", DEV, 7), ("b", DEV[:10], 5), ("c", DEV, 14), ("d", DEV[:10], 6)):
            write_record(tmp_path / f"runs/{name}.json.gz", examples, right)
        write_record(tmp_path / "runs/e.json.gz", [])
        figures, page = report(tmp_path / "runs")
        assert {name: each["baseline"] for name, each in figures.items()} == dict(zip("abcde", "ababe", strict=True))
        assert figures["d"]["difference"]["f1"]["mean"] == pytest.approx(10)
        titles = ["dev.json, 21 questions", "dev.json, 10 questions", "Not scored on a dev set"]
        assert re.findall("<h2>(.*)</h2>", page) == titles
        assert re.findall("(?m)^# (.*)", (tmp_path / "out/tables.md").read_text()) == titles

    def test_so_are_runs_on_other_passages_under_the_same_ids(self, report, tmp_path):
        longer = [replace(each, passage=f"{each.passage} It rains.") for each in DEV]
        files = write_record(tmp_path / "plain.json.gz"), write_record(tmp_path / "longer.json.gz", longer)
        assert report(*files)[0]["longer"]["difference"] is None
        with pytest.raises(SystemExit, match="not the questions that the runs were scored on"):
            report(files[1], "--data", SAMPLE / "dev.json")

    def test_the_order_of_the_questions_and_a_missing_digest_play_no_part(self, report, tmp_path):
        files = write_record(tmp_path / "a.json.gz"), write_record(tmp_path / "b.json.gz", DEV[::-1], dev_digest=None)
        figures, _ = report(*files)
        assert figures["b"]["difference"]["f1"] == {"mean": 0, "low": 0, "high": 0}


def test_a_teachers_minutes_are_part_of_the_cost(report, no_curves, tmp_path):
    for name, seconds in (("timed", 1800), ("untimed", None)):
        write_record(tmp_path / f"runs/{name}.json.gz", model={"distillation": {}}, teacher_seconds=seconds)
    report(tmp_path / "runs")
    rows = re.findall(r"\| (\w+) \| 1,000 \| 200 \| 2.0 \| (.*?) \|", (tmp_path / "out/tables.md").read_text())
    assert rows == [("timed", "30.0"), ("untimed", "not recorded")]


def test_markup_in_a_passage_stays_text(report, no_curves, tmp_path):
    (tmp_path / "dev.json").write_text((SAMPLE / "dev.json").read_text().replace("is a small town", "<script>x</b>$$"))
    record = write_record(tmp_path / "run.json.gz", read_dataset(tmp_path / "dev.json").examples[:21])
    _, page = report(record, "--data", tmp_path / "dev.json", "--question", DEV[0].id)
    assert "&lt;script&gt;x&lt;/b&gt;" in page and page.count("<script") == 1
    plot = plots.heat_map(np.eye(2), ["<b>", "$x$"], ["</svg>", "&"], range(1), square=True)
    assert all(f">{text}</text>" in plot for text in ("&lt;b&gt;", "$x$", "&lt;/svg&gt;", "&amp;"))


def test_a_run_with_no_errors_is_told_so(report, no_curves, tmp_path):
    _, page = report(write_record(tmp_path / "perfect.json.gz", right=21), "--data", SAMPLE / "dev.json")
    assert "no errors to show" in page and "Give the dev file" not in page


def test_no_question_is_shown_twice_and_equal_answers_share_a_passage(tmp_path):
    twins = [*DEV, *(replace(each, id=f"{each.id}-again") for each in DEV)]
    systems = load_systems([write_record(tmp_path / f"{name}.json.gz", twins, right=19) for name in "ab"])
    sections = example_sections(systems, {each.id: each for each in twins}, [])
    shown = [example for examples in sections.values() for example in examples]
    assert len({example["question"] for example in shown}) == len(shown) > 3
    assert all([len(answer["runs"]) for answer in example["answers"]] == [2] for example in shown)


@pytest.mark.parametrize("losses", [(3.1, 3.4), (2.1, 4.9), (2.1, 13), (0.02, 900)])
def test_a_loss_axis_has_several_numbers(losses):
    plot = plots.by_epoch([{"curves": {"train_loss": losses, "holdout_loss": losses}}], "loss", "Loss")
    assert len(re.findall(r"<text [^>]*text-anchor: end[^>]*>[\d.,]+<", plot)) >= 2
