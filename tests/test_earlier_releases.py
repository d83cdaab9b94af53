"""Each release's folder holds a small `quick_cnn` that it trained on the sample, and the answers that it then gave."""

import gzip
import json

import pytest

import mc_plugins
import mc_reader
from mc_plugins.locations import SAMPLE
from tests import runs


@pytest.fixture(params=["0.1.0", "0.2.0"])
def release(request):
    return runs.ROOT / "fixtures" / "stored_models" / request.param


def recorded(release, name):
    return json.loads(gzip.decompress((release / "record.json.gz").read_bytes()))["metrics"][f"test_{name}"]


def assert_same_answers(reader, release):
    for stored in runs.json_lines((release / "answers.jsonl").read_text()):
        result = reader.answer(stored.pop("question"), stored.pop("passage"))
        # Those releases scored one span, to which the spans that overlap or repeat it now add.
        assert result["score"] > stored.pop("score") - 1e-3
        assert {key: result[key] for key in stored} == stored


def test_its_exported_reader_gives_the_same_answers(release):
    assert_same_answers(mc_reader.Reader.load(release / "exported"), release)


def test_its_archive_gives_the_same_answers_and_dev_score(release, allennlp):
    assert_same_answers(mc_plugins.Reader.load(release / "model.tar.gz"), release)
    metrics = json.loads(allennlp("evaluate", release / "model.tar.gz", SAMPLE / "dev.json"))
    assert metrics["f1"] == pytest.approx(recorded(release, "f1"))
    assert metrics["loss"] == pytest.approx(recorded(release, "loss"), rel=1e-3)


def test_its_record_goes_into_a_report(release, allennlp, tmp_path):
    allennlp("report", release / "record.json.gz", "--output", tmp_path)
    (figures,) = json.loads((tmp_path / "figures.json").read_text())
    assert figures["dev"]["f1"] == pytest.approx(100 * recorded(release, "f1"), abs=0.01)
