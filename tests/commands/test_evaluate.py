import json
import re
import shutil

import pytest

from mc_plugins.locations import SAMPLE
from mc_reader.datasets.dataset import read_dataset
from mc_reader.datasets.squad_scores import score_example
from tests.runs import CASES, DEV

MILL = "The mill was built by Ada Fenn in 1821."


def write(path, *labels):
    path.parent.mkdir(exist_ok=True)
    records = [{"id": n, "context": MILL, "question": asked, "answers": gold} for n, (asked, gold) in enumerate(labels)]
    path.write_text(json.dumps(records))


@pytest.fixture
def data(tmp_path):
    write(tmp_path / "data/plain.json", ("Who built the mill?", ["Ada Fenn"]), ("Who built the mill?", ["Ada"]))
    write(tmp_path / "data/mixed.json", ("When was the mill built?", ["1821"]), ("Who built the mill?", []), (" ", []))
    (tmp_path / "data/README.md").write_text("Two files.")
    return tmp_path / "data"


def cells(table):
    return [re.split(r"\s{2,}", line) for line in table.splitlines()]


def test_a_folder_gives_a_row_for_each_file_and_the_mean(data, mc_reader, tmp_path):
    outputs = "--predictions", tmp_path / "answers", "--output-file", tmp_path / "figures.json"
    assert cells(mc_reader("evaluate", data, "--always-answer", *outputs)) == [
        ["File", "Questions", "EM", "F1", "With answer", "EM", "F1", "Without", "Declined", "Skipped"],
        ["mixed", "3", "33.3", "33.3", "2", "50.0", "50.0", "1", "0.0", "1"],
        ["plain", "2", "50.0", "83.3"],
        ["Mean of 2", "5", "41.7", "58.3"],
    ]
    assert json.loads((tmp_path / "answers/mixed.json").read_text()) == {"0": "1821", "1": "Ada Fenn", "2": ""}
    assert json.loads((tmp_path / "figures.json").read_text())["mean"]["f1"] == pytest.approx(7 / 12)


def test_min_score_decides_what_is_declined(data, mc_reader):
    figures = json.loads(mc_reader("evaluate", data / "mixed.json", "--min-score", 1, "--json"))
    assert (figures["no_answer_em"], figures["has_answer_f1"]) == (1, 0)


def test_files_of_one_name_keep_their_own_rows_and_predictions(data, mc_reader, tmp_path):
    write(tmp_path / "other/plain.json", ("When was the mill built?", ["1821"]))
    printed = mc_reader("evaluate", data / "plain.json", tmp_path / "other", "--predictions", tmp_path / "answers")
    assert [row[:2] for row in cells(printed)[1:3]] == [["data/plain", "2"], ["other/plain", "1"]]
    assert {path.name for path in (tmp_path / "answers").iterdir()} == {"data-plain.json", "other-plain.json"}


def test_no_output_replaces_the_labels(data, mc_reader, allennlp):
    before, file, archive = (
        (data / "plain.json").read_text(),
        data / "plain.json",
        CASES.parent / "stored_models/archive-v1.tar.gz",
    )
    for command, arguments in (
        (mc_reader, (data, "--predictions", data)),
        (mc_reader, (f"{file}#holdout", "--output-file", file)),
        (allennlp, (archive, f"{file}#holdout", "--output-file", file)),
        (allennlp, (archive, f"{data}/mixed.json,{file}", "--predictions-output-file", f"{file},{data}/new")),
    ):
        with pytest.raises(SystemExit, match="would overwrite it"):
            command("evaluate", *arguments)
    assert file.read_text() == before


def test_an_archive_and_its_export_give_the_same_table(mc_reader, allennlp, tmp_path):
    stored, data = CASES.parent / "stored_models", tmp_path / "data"
    data.mkdir()
    flags = "--min-score", 0.05
    for path in (SAMPLE / "dev.json", CASES / "datasets/squad2_impossible.json", CASES / "datasets/answer_absent.json"):
        shutil.copy(path, data)
    long = [
        {"context": "\n".join(e.passage for e in DEV[::6]), "question": e.question, "answer": e.answers[0].text}
        for e in DEV[::6]
    ]
    (data / "long.json").write_text(json.dumps(long))
    outputs = "--predictions", tmp_path / "answers", "--output-file", tmp_path / "figures.json"
    printed = allennlp("evaluate", stored / "archive-v1.tar.gz", data, *outputs, *flags)
    assert printed == mc_reader("evaluate", "--model", stored / "exported-v1", data, *flags)
    answers, examples = (
        json.loads((tmp_path / "answers/dev.json").read_text()),
        read_dataset(data / "dev.json").examples,
    )
    f1 = sum(score_example(answers[each.id], each, False)[1] for each in examples) / len(examples)
    assert json.loads((tmp_path / "figures.json").read_text())["files"]["dev"]["f1"] == pytest.approx(f1)


def test_allennlps_own_evaluation_takes_one_output_for_several_files(data, allennlp, tmp_path):
    """`--auto-names` leads there, as any archive that is not ours does."""
    archive, files = CASES.parent / "stored_models/archive-v1.tar.gz", f"{data}/plain.json,{data}/mixed.json"
    printed = allennlp("evaluate", archive, files, "--auto-names", "PREDS", "--output-file", tmp_path / "all.json")
    assert {"plain_f1", "mixed_f1"} < json.loads(printed).keys()
    assert json.loads((tmp_path / "all.json").read_text()) == json.loads(printed)
