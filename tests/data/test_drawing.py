"""Several files, and what each pass draws from them."""

import json
from collections import Counter
from dataclasses import replace

import pytest
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary

from benchmarks.inputs import write_squad
from mc_plugins.data.loader import BucketedLoader
from mc_plugins.data.phases import Phase
from mc_plugins.data.sources import read_sources
from mc_plugins.data.squad_reader import SquadReader
from mc_plugins.locations import SAMPLE
from mc_reader.datasets.example import Example, Span
from mc_reader.datasets.splits import read_split
from tests import runs
from tests.runs import DEV

DEV_FILE, TRAIN_FILE = str(SAMPLE / "dev.json"), str(SAMPLE / "train.json")


def epochs(count, path=DEV_FILE, loader=None, **reader):
    loader = BucketedLoader(SquadReader(**reader), path, 16, shuffle=True, **loader or {})
    loader.index_with(Vocabulary())
    batches = [list(loader) for _ in range(count)]
    assert {len(epoch) for epoch in batches} == {len(loader)}
    return [[row for batch in epoch for row in batch["metadata"]] for epoch in batches]


def test_on_untitled_data_negatives_are_found_and_never_hold_the_answer(tmp_path):
    texts = [
        f"The {thing} was built by {name} long ago." for thing in ("mill", "weir", "barn") for name in ("Ada", "Tom")
    ]
    examples = [
        Example(str(n), text, f"Who built it, number {n}?", (Span(text[22:25], 22),)) for n, text in enumerate(texts)
    ]
    lines = tmp_path / "untitled.jsonl"
    records = [
        {"id": e.id, "context": e.passage, "question": e.question, "answer": e.answers[0].text} for e in examples
    ]
    lines.write_text("\n".join(map(json.dumps, records)))
    rows = [
        row
        for epoch in epochs(3, str(lines), distractor_share=1, unrelated_share=1, retrieved_share=1)
        for row in epoch
    ]
    negatives = [row for row in rows if row.source or not row.example.answers]
    assert {row.example.id[2:] for row in negatives} == {"", "(of an unrelated passage)", "(of a retrieved passage)"}
    assert not any(examples[int(row.example.id[0])].answers[0].text in row.window.tokens.text for row in negatives)


@pytest.mark.parametrize("settings", [{"excerpt_size": 30}, {"retrieved_share": 0.5}, {"variant_share": 0.5}])
def test_each_epoch_draws_anew_and_a_second_run_draws_the_same(settings):
    def drawn():
        return [
            {(row.example.id, row.reworded, *row.window.tokens.starts) for row in rows}
            for rows in epochs(2, **settings)
        ]

    first, second = drawn()
    assert first != second and drawn() == [first, second]


def test_a_passage_that_is_shortened_to_have_no_answer_keeps_the_rest_and_never_the_answer():
    rows = [row for row in epochs(1, withheld_share=1)[0] if not row.example.answers]
    asked = {example.id: example for example in DEV}
    assert len(rows) > len(DEV) / 2
    for row in rows:
        tokens, example = row.window.tokens, asked[row.example.id.split()[0]]
        answer = example.answers[0]
        assert tokens.text == example.passage
        assert not ((answer.start < tokens.ends) & (tokens.starts < answer.end)).any()
        assert "".join(answer.text.split()) not in "".join(tokens.words())


def test_a_files_settings_replace_the_readers_and_a_phases(tmp_path):
    few = {"path": str(write_squad(tmp_path / "few.json", DEV[:10])), "settings": {"variant_share": 0}}
    for rows in epochs(2, [DEV_FILE, few], {"phases": [Phase(1, {"variant_share": 1.0})]}, variant_share=1):
        assert {(row.file, row.reworded) for row in rows} == {("dev", True), ("few", False)}
    with pytest.raises(ConfigurationError, match=r"few\.json: cannot set variants"):
        epochs(1, [few | {"settings": {"variants": 0}}])


def test_max_questions_spread_over_the_passages_and_a_higher_count_only_adds_some():
    few, more = (read_sources([{"path": TRAIN_FILE, "max_questions": count}])[0][1].examples for count in (20, 40))
    assert (len(few), len(more)) == (20, 40) and set(few) < set(more)
    assert len({each.passage for each in few}) > 10


def test_a_heading_is_read_and_is_no_answer():
    for row in epochs(1, heading_share=1)[0]:
        window, title = row.window, row.example.article.replace("_", " ").split()
        assert window.tokens.words()[: len(title) + 1] == [*title, "."] and not window.may_start[: len(title)].any()


def test_weights_set_how_often_a_files_questions_come_and_none_is_favoured(tmp_path):
    few = str(write_squad(tmp_path / "few.json", DEV[:10]))
    both = epochs(2, [{"path": DEV_FILE, "weight": 0.5}, {"path": few, "weight": 2.5}])
    assert Counter(row.file for row in both[0]) == {"dev": len(DEV) // 2, "few": 25}
    counts = Counter((row.file, row.example.id.split()[1]) for rows in both for row in rows)
    assert {(file, count) for (file, _), count in counts.items()} == {("dev", 1), ("few", 5)}


def test_unlabelled_questions_on_a_held_out_article_are_not_trained_on(tmp_path):
    asked = [replace(example, answers=()) for example in read_split(TRAIN_FILE).examples]
    unlabelled = {"path": str(write_squad(tmp_path / "asked.json", asked)), "labelled": False}
    (_, fit), (_, kept) = read_sources([f"{TRAIN_FILE}#fit", unlabelled])
    assert {each.passage for each in kept.examples} == {each.passage for each in fit.examples}
    retitled = [replace(each, article=each.article.upper(), passage=f"New. {each.passage}") for each in asked]
    write_squad(tmp_path / "asked.json", retitled)
    assert len(read_sources([f"{TRAIN_FILE}#fit", unlabelled])[1][1].examples) == len(fit.examples) < len(asked)
    with pytest.raises(ConfigurationError, match=r"needs a dataset_reader\.teacher"):
        epochs(1, [unlabelled])


def test_phases_come_in_order_and_a_mistyped_setting_is_named():
    phases = [Phase(1, {"excerpt_size": 25}), Phase(2, {"variant_share": 1.0})]
    found = epochs(4, loader={"phases": phases})
    assert [max(len(row.window.tokens) for row in rows) <= 25 for rows in found] == [True, False, False, False]
    assert [rows[0].reworded for rows in found] == [False, True, True, False]
    with pytest.raises(ConfigurationError, match="cannot set excerpt"):
        epochs(1, loader={"phases": [Phase(1, {"excerpt": 9})]})


def test_a_run_on_several_files_reports_each_of_them(tmp_path, capsys):
    asked = write_squad(tmp_path / "asked.json", [replace(example, answers=()) for example in DEV[:8]])
    files = [
        {"path": "MC_DATA:fit"},
        {"path": f"{DEV_FILE}#fit", "weight": 2, "taught": False},
        {"path": str(asked), "labelled": False},
    ]
    overrides = {"train_data_path": files, "dataset_reader.teacher.no_answer": True, "trainer.num_epochs": 1}
    runs.train("fast_cnn", tmp_path / "run", overrides | {"dataset_reader.max_instances": 20})
    printed = capsys.readouterr().out
    assert "    train: 20 questions; holdout F1" in printed and "    dev: 40 questions; holdout F1" in printed
    assert "    asked: 8 questions\n" in printed
