"""Cross-validation and calibration on few labels, and documents trained on as a reader sees them."""

import json
from dataclasses import replace

import numpy as np
import pytest

from fixtures.make_invoices import FIELDS, write_invoices
from mc_plugins import Reader
from mc_plugins.data.corpus import Corpus
from mc_plugins.data.rows import Row
from mc_plugins.training.calibration import calibrate, ranked
from mc_reader import InputError
from mc_reader.datasets.dataset import read_dataset
from mc_reader.datasets.example import Example, Span
from mc_reader.datasets.splits import folds
from mc_reader.datasets.squad_output import to_squad
from mc_reader.documents.extraction import read_document
from mc_reader.reading.ranking import Calibration
from mc_reader.text.windowed_text import WindowedText

NETWORK = Reader.load().network
OLD = Calibration(1.3, -4.6)


def scores(margins, right, answerable=True):
    """Questions whose best span is "Ada", by these margins over "Tom"."""
    (tokens,) = NETWORK.tokenizer(["Ada Tom"])
    (window,) = NETWORK.windowing(tokens)
    rows = [
        Row(
            example=Example(f"{answerable}{n}", tokens.text, "Who?", (gold,) * answerable),
            window=window,
            version_2=True,
        )
        for n, gold in enumerate(Span("Ada", 0) if each else Span("Tom", 4) for each in right)
    ]
    half = np.array([[margin / 2, 0.0] for margin in margins])
    return rows, half, half


def answers(batch, calibration):
    return [ranking.answers()[0] for _, ranking in ranked([batch], calibration)]


def test_sixty_labels_tame_a_model_that_is_too_sure():
    batch = scores([6.0] * 60, [n % 10 < 7 for n in range(60)])
    assert answers(batch, OLD)[0][1] > 0.95
    assert answers(batch, calibrate([batch], replace(OLD, null_score=None)))[0][1] == pytest.approx(0.7, abs=0.05)


def test_labels_that_are_all_right_do_not_make_it_certain():
    batch = scores([10.0] * 40, [True] * 40)
    assert 0.9 < answers(batch, calibrate([batch], replace(OLD, null_score=None)))[0][1] < 0.99


def test_a_few_labels_without_an_answer_move_the_threshold_between_the_two_kinds():
    with_answer, without = scores(np.linspace(8, 14, 50), [True] * 50), scores([-1.0, 0, 1, 2], [True] * 4, False)
    assert 2 < calibrate([with_answer, without], OLD).null_score < 8
    assert calibrate([with_answer], OLD).null_score < 8


def test_too_few_questions_are_not_calibrated_on():
    assert calibrate([scores([5.0] * 29, [True] * 29)], OLD) is None


@pytest.mark.parametrize("sizes", [[5] * 12, [60, 3], [50]])
def test_each_label_is_in_one_fold_and_no_fold_takes_most(sizes):
    examples = [
        Example(f"{a} {n}", f"text {a} {n // 5}", "Who?", article=str(a))
        for a, size in enumerate(sizes)
        for n in range(size)
    ]
    parts = folds(examples, 5)
    assert sorted(each.id for part in parts for each in part) == sorted(each.id for each in examples)
    assert max(map(len, parts)) <= 0.4 * len(examples)
    assert sum(len({each.passage for each in part}) for part in parts) == len({each.passage for each in examples})


def windows_of(windows):
    return [(window.tokens.words(), window.may_start.tolist(), window.may_end.tolist()) for window in windows]


def windows_read(path):
    passages = list(read_document(path).passages())
    pairs = zip(NETWORK.tokenizer([passage.text for passage in passages]), passages, strict=True)
    return windows_of(w for tokens, passage in pairs for w in WindowedText(tokens, NETWORK.windowing, passage).windows)


def windows_trained(path, blocks):
    (file,) = Corpus(str(path), NETWORK.tokenizer, NETWORK.windowing, None, None, blocks).files
    return [windows_of(row.window for row, _, _ in question.rows) for question in file.questions]


def test_a_sheets_documents_are_trained_on_as_the_reader_reads_them(tmp_path):
    truth = write_invoices(tmp_path / "invoices", 4)
    (tmp_path / "sheet").write_text(json.dumps([{"file": file, **values} for file, values in truth.items()]))
    clean = to_squad(read_dataset(tmp_path / "sheet", fields={"total": FIELDS["total"]}))
    (tmp_path / "train.json").write_text(json.dumps(clean))
    assert windows_trained(tmp_path / "train.json", blocks=False) == list(map(windows_read, truth))
    clean["data"][0]["paragraphs"][0]["context"] = "Edited."
    (tmp_path / "train.json").write_text(json.dumps(clean))
    with pytest.raises(InputError, match="'read_as' does not fit"):
        read_dataset(tmp_path / "train.json")


def test_so_is_a_labelled_text_of_several_lines(tmp_path):
    ((file, values),) = write_invoices(tmp_path, 1).items()
    label = {"context": read_document(file).text, "question": FIELDS["total"], "answer": values["total"]}
    (tmp_path / "train.json").write_text(json.dumps(label))
    assert windows_trained(tmp_path / "train.json", blocks=True) == [windows_read(file)]
