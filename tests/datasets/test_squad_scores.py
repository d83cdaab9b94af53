import gzip
import json
import os
from pathlib import Path

import pytest

from benchmarks.inputs import em_and_f1
from mc_reader.datasets.dataset import read_dataset
from mc_reader.datasets.example import Example
from mc_reader.datasets.squad_scores import score_answer, score_example


@pytest.mark.parametrize(
    ("prediction", "golds", "version_1", "version_2"),
    [
        ("The Old  Mill!", ["old mill"], (1, 1), (1, 1)),
        ("old old mill", ["weir", "old mill race"], (0, 2 / 3), (0, 2 / 3)),
        ("theatre", ["atre"], (0, 0), (0, 0)),
        ("the", ["."], (1, 0), (1, 1)),
        ("", [".", "mill"], (1, 0), (0, 0)),
        ("", [], (0, 0), (1, 1)),
        ("mill", [], (0, 0), (0, 0)),
    ],
)
def test_both_official_rules(prediction, golds, version_1, version_2):
    assert score_answer(prediction, golds) == pytest.approx(version_1)
    assert score_answer(prediction, golds, version_2=True) == pytest.approx(version_2)


def test_a_skipped_question_is_not_answered_by_no_answer():
    assert score_example("", Example("1", "", "Who?", skipped=True), version_2=True) == (0, 0)


@pytest.mark.skipif(
    "SQUAD_DEV" not in os.environ, reason="needs SQUAD_DEV and SQUAD_PREDICTIONS; see docs/architecture.md"
)
@pytest.mark.parametrize(
    ("system", "published"), [("logistic-regression", (40.142, 50.982)), ("match-lstm-ensemble", (67.635, 76.756))]
)
def test_published_predictions_get_their_published_scores(system, published):
    dev = read_dataset(os.environ["SQUAD_DEV"]).examples
    answers = json.loads(gzip.decompress(Path(os.environ["SQUAD_PREDICTIONS"], f"{system}.json.gz").read_bytes()))
    scores = em_and_f1((answers.get(example.id, "\0") for example in dev), dev)
    assert scores == pytest.approx(published, abs=5e-4)
