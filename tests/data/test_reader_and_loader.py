import json
from unittest.mock import Mock

import pytest
import torch
from allennlp.common import Params
from allennlp.data import Batch, DataLoader, DatasetReader, Vocabulary
from hypothesis import given
from hypothesis import strategies as st

from mc_plugins.data import sources
from mc_plugins.data.batch_plan import BatchPlan
from mc_plugins.data.loader import BucketedLoader
from mc_plugins.data.rows import NO_ANSWER, UNLABELLED
from mc_plugins.locations import SAMPLE
from mc_reader.datasets.splits import read_split
from mc_reader.locations import SHIPPED_READER
from tests.runs import CASES, DEV

DEV_FILE = str(SAMPLE / "dev.json")


def reader(**options):
    return DatasetReader.from_params(Params({"type": "mc_squad", **options}).duplicate())


def labelled_text(instance):
    first, last = (instance[name].sequence_index for name in ("span_start", "span_end"))
    tokens = instance["passage"].source
    return tokens.text[tokens.starts[first] : tokens.ends[last]] if first >= 0 else first


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"word_pieces": str(SHIPPED_READER)},
        {"window_size": 24, "window_overlap": 6},
        {"window_size": 8, "window_overlap": 1, "max_windows": 2},
        {"excerpt_size": 25, "distractor_share": 1.0},
        {"excerpt_size": 25, "heading_share": 1.0, "variant_share": 1.0},
    ],
)
def test_each_question_has_its_whole_answer_in_exactly_one_row(options):
    labels = [(each["metadata"].metadata.example.id, labelled_text(each)) for each in reader(**options).read(DEV_FILE)]
    assert [label for label in labels if label[1] != UNLABELLED] == [(each.id, each.answers[0].text) for each in DEV]


def test_negatives_come_from_the_right_articles():
    article = {example.passage: example.article for example in DEV}
    asked = {example.id: example for example in DEV}
    answered = {(example.passage, example.question) for example in DEV}
    kinds = set()
    for instance in reader(distractor_share=1.0, unrelated_share=1.0).read(DEV_FILE):
        row, label = instance["metadata"].metadata, labelled_text(instance)
        example, text = asked[row.example.id.split()[0]], row.window.tokens.text
        kinds.add(label if isinstance(label, int) else "answer")
        assert (article[text] != example.article) == (label == NO_ANSWER)
        assert label not in (NO_ANSWER, UNLABELLED) or (text, example.question) not in answered
        assert label != UNLABELLED or example.answers[0].text not in text
    assert kinds == {"answer", NO_ANSWER, UNLABELLED}


def test_unanswerable_and_skipped_questions_get_their_own_labels():
    assert NO_ANSWER in map(labelled_text, reader().read(CASES / "datasets/squad2_impossible.json"))
    assert UNLABELLED in map(labelled_text, reader().read(CASES / "datasets/answer_absent.json"))


def test_the_holdout_is_a_twentieth_of_the_articles_whatever_their_order(tmp_path):
    path = SAMPLE / "train.json"
    fit, holdout, whole = (read_split(f"{path}{part}").examples for part in ("#fit", "#holdout", ""))
    held_out = {example.article for example in holdout}
    assert len(held_out) == 2 and held_out.isdisjoint(example.article for example in fit)
    assert sorted(example.id for example in fit + holdout) == sorted(example.id for example in whole)
    (tmp_path / "reversed.json").write_text(json.dumps({"data": json.loads(path.read_text())["data"][::-1]}))
    assert {example.article for example in read_split(f"{tmp_path}/reversed.json#holdout").examples} == held_out


@pytest.mark.parametrize(
    "indexers",
    [
        {"tokens": "mc_words", "token_characters": "mc_characters"},
        {"tokens": "mc_words", "own": "single_id", "bytes": {"type": "characters", "min_padding_length": 3}},
        {"tokens": "single_id"},
    ],
)
def test_the_tuned_loader_gives_the_stock_tensors(indexers):
    loader = BucketedLoader(reader(token_indexers=indexers), DEV_FILE, batch_size=16, shuffle=True)
    vocab = Vocabulary.from_instances(loader.iter_instances())
    loader.index_with(vocab)
    instances = {each["metadata"].metadata.example.id: each for each in reader(token_indexers=indexers).read(DEV_FILE)}
    for batch in loader:
        stock = Batch([instances.pop(row.example.id) for row in batch.pop("metadata")])
        stock.index_instances(vocab)
        expected = stock.as_tensor_dict()
        del expected["metadata"]
        torch.testing.assert_close(batch, expected)
        assert len({tensor.shape[1] for part in batch["passage"].values() for tensor in part.values()}) == 1
    assert not instances


def test_the_stock_loader_can_read_in_worker_processes():
    loader = DataLoader.from_params(Params({"batch_size": 50, "num_workers": 1}), reader=reader(), data_path=DEV_FILE)
    loader.index_with(Vocabulary())
    assert [row.example.id for batch in loader for row in batch["metadata"]] == [example.id for example in DEV]


def test_short_epochs_go_on_where_the_last_one_ended_and_can_be_resumed():
    loader = BucketedLoader(reader(), DEV_FILE, batch_size=30, shuffle=True, max_batches=3)
    loader.index_with(Vocabulary())

    def epoch():
        return [[row.example.id for row in batch["metadata"]] for batch in loader]

    first, second, third = epoch(), epoch(), epoch()
    assert sorted(name for batch in first + second for name in batch) == sorted(example.id for example in DEV)
    assert third != first
    loader.seek(1, 2)
    assert epoch() == second[2:]


def test_short_epochs_have_excerpts_and_no_distractors_and_later_ones_all():
    loader = BucketedLoader(reader(distractor_share=1.0), DEV_FILE, 30, shuffle=True, short_epochs=2, short_size=25)
    loader.index_with(Vocabulary())

    def epoch():
        return [(row.example.id, row.source, len(row.window.tokens)) for batch in loader for row in batch["metadata"]]

    *short, full = epoch(), epoch(), epoch()
    for rows in short:
        assert sorted(name for name, _, _ in rows) == sorted(example.id for example in DEV)
        assert max(length for _, _, length in rows) <= 25 < max(length for _, _, length in full)
    assert {source for _, source, _ in full} == {0, 1}
    loader.seek(1, 0)
    assert [epoch(), epoch()] == [short[1], full]


def test_short_epochs_read_the_file_once_and_leave_the_full_ones_as_they_are(monkeypatch):
    def ids(**options):
        loader = BucketedLoader(reader(unrelated_share=1.0), DEV_FILE, 30, shuffle=True, **options)
        loader.index_with(Vocabulary())
        return [sorted(row.example.id for batch in loader for row in batch["metadata"]) for _ in range(2)]

    expected, read = ids(), Mock(wraps=sources.read_splits)
    monkeypatch.setattr(sources, "read_splits", read)
    assert ids(short_epochs=1) == expected
    assert read.call_count == 1


@given(st.lists(st.integers(1, 60), min_size=12, max_size=80), st.integers(3, 9), st.integers(1, 3), st.integers(0, 3))
def test_a_plan_has_each_unit_once_within_its_limits(lengths, batch_size, workers, data_pass):
    batches = BatchPlan(lengths, [1] * len(lengths), range(len(lengths)), batch_size, 200, 0, workers).batches(
        data_pass
    )
    assert sorted(unit for batch in batches for unit in batch) == list(range(len(lengths)))
    assert len(batches) % workers == 0
    assert all(len(batch) <= batch_size and len(batch) * max(lengths[u] for u in batch) <= 200 for batch in batches)


def test_among_passages_of_one_length_questions_of_one_length_share_a_batch():
    asked = [8, 16, 24] * 8
    batches = BatchPlan([40] * 24, [1] * 24, range(24), 4, 1000, 0, question_lengths=asked).batches(1)
    assert sorted([asked[unit] for unit in batch] for batch in batches) == [
        [size] * 4 for size in (8, 8, 16, 16, 24, 24)
    ]
