"""Batches that are made a part of the data at a time, and in other processes."""

import multiprocessing
from collections import Counter
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary

from mc_plugins.data import loader as loader_module
from mc_plugins.data.indexers import PieceIndexer
from mc_plugins.data.loader import BucketedLoader
from mc_plugins.data.preparing import CAN_FORK
from mc_plugins.data.squad_reader import SquadReader
from mc_plugins.distillation.batch_lessons import batch_lessons
from mc_plugins.distillation.teacher import Teacher
from mc_plugins.locations import SAMPLE
from mc_reader.locations import SHIPPED_READER
from tests import runs

pytestmark = pytest.mark.skipif(not CAN_FORK, reason="needs fork")
QUESTIONS = 100


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(loader_module, "_QUESTIONS_IN_A_PART", 32)


def loader(num_workers, **options):
    torch.manual_seed(0)
    reader = SquadReader({"tokens": PieceIndexer()}, str(SHIPPED_READER), max_instances=QUESTIONS, **options)
    made = BucketedLoader(reader, SAMPLE / "train.json", 2, shuffle=True, num_workers=num_workers)
    made.index_with(Vocabulary.empty())
    return made


def contents(batches):
    return [
        ([row.example.id for row in batch["metadata"]], batch["passage"]["tokens"]["tokens"].tolist())
        for batch in batches
    ]


def test_each_epoch_has_every_question_once_and_so_has_the_vocabulary():
    ahead = loader(2)
    epochs = [[name for names, _ in contents(ahead) for name in names] for _ in range(2)]
    alone = Counter(name for names, _ in contents(loader(0)) for name in names)
    assert len(alone) == QUESTIONS and all(Counter(epoch) == alone for epoch in epochs) and epochs[0] != epochs[1]
    assert Counter(each["metadata"].metadata.example.id for each in ahead.iter_instances()) == alone


def test_batches_depend_neither_on_the_number_of_processes_nor_on_where_a_run_was_resumed():
    drawn = {"excerpt_size": 20, "distractor_share": 0.3, "variant_share": 0.3}
    one, three = loader(1, **drawn), loader(3, **drawn)
    first, second = contents(one), contents(one)
    assert contents(three) == contents(loader(0, **drawn)) == first != second
    three.seek(1, 21)
    assert contents(three) == second[21:]
    next(iter(one))  # An iteration that is given up leaves nothing behind for the next.
    one.seek(0, 0)
    assert contents(one) == first


def test_a_run_draws_only_the_parts_that_it_trains_on(tmp_path, monkeypatch):
    units = Mock(wraps=loader_module._units)
    monkeypatch.setattr(loader_module, "_units", units)
    changes = {"data_loader.batch_size": 2, "data_loader.max_batches": 3, "data_loader.phases": []}
    runs.train("quick_cnn", tmp_path / "run", changes | {"dataset_reader.max_instances": QUESTIONS})
    assert [call.args[-2:] for call in units.call_args_list if call.args[-3]] == [(3, 0)]


def test_the_processes_end_with_their_loader():
    before, ahead = set(multiprocessing.active_children()), loader(2)
    list(ahead)
    started = set(multiprocessing.active_children()) - before
    ahead.close()
    assert len(started) == 2 and not any(each.is_alive() for each in started)


def test_lessons_arrive_as_the_model_would_have_lined_them_up(tmp_path):
    teacher = Teacher(str(runs.tiny_teacher()), cache=str(tmp_path), no_answer=True)
    here = {row.example.id: row for batch in loader(0, teacher=teacher) for row in batch["metadata"]}
    for batch in loader(2, teacher=teacher):
        sizes = *(batch[name]["tokens"]["tokens"].shape[1] for name in ("passage", "question")), 64
        expected = batch_lessons([here[row.example.id] for row in batch["metadata"]], *sizes)
        assert expected.read.any() and all(map(np.array_equal, batch_lessons(batch["metadata"], *sizes), expected))


def test_a_run_with_a_teacher_trains_on_them(tmp_path):
    changes = {"dataset_reader.max_instances": QUESTIONS, "data_loader.batch_size": 2, "data_loader.num_workers": 2}
    before = set(multiprocessing.active_children())
    metrics = runs.metrics(runs.train("fast_cnn", tmp_path / "run", changes))
    assert metrics["training_questions"] >= QUESTIONS and set(multiprocessing.active_children()) <= before


def test_a_negative_number_of_processes_is_refused():
    with pytest.raises(ConfigurationError, match="num_workers"):
        loader(-1)
