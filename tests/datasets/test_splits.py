import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mc_reader.datasets.splits import read_split, read_splits
from mc_reader.errors import InputError


def question(title, passage, number, answer="mill"):
    return {"title": title, "context": f"A mill in {passage}.", "question": f"What {number}?", "answer": answer}


def write(path, records):
    path.write_text(json.dumps(records))
    return str(path)


def articles(sizes):
    return [question(f"Town {a}", f"{a} {n // 3}", n) for a, size in enumerate(sizes) for n in range(size)]


@pytest.mark.parametrize("sizes", [(60, 3), (3, 60)])
def test_of_two_unequal_articles_the_small_one_is_held_out(sizes, tmp_path):
    file = write(tmp_path / "train.json", articles(sizes))
    assert [len(read_split(file + part).examples) for part in ("#fit", "#holdout")] == [60, 3]


@given(st.lists(st.integers(1, 80), min_size=1, max_size=25).filter(lambda sizes: sum(sizes) > 1))
def test_most_questions_are_trained_on_and_some_are_held_out(sizes):
    with tempfile.TemporaryDirectory() as folder:
        file = write(Path(folder, "train.json"), articles(sizes))
        fit, holdout = ({each.id for each in read_split(file + part).examples} for part in ("#fit", "#holdout"))
    assert len(fit | holdout) == len(fit) + len(holdout) == sum(sizes)
    assert 1 <= len(holdout) <= max(sum(sizes) / 5, 1)


def test_texts_that_nobody_has_labelled_yet_do_not_make_up_the_holdout(tmp_path):
    unlabelled = [question(f"New {n}", f"new {n}", n, answer="") for n in range(200)]
    file = write(tmp_path / "train.json", articles([2] * 10) + unlabelled)
    assert [example.skipped for example in read_split(f"{file}#holdout").examples] == [False, False]
    with pytest.raises(InputError, match="two usable questions, and it has 0"):
        read_split(write(tmp_path / "new.json", unlabelled) + "#fit")


def test_an_article_is_held_out_of_all_files_or_of_none(tmp_path):
    first = write(tmp_path / "first.json", articles([3] * 60))
    same_titles = [question(f"town_{a}", f"{a} other", 0) for a in range(100)]
    same_passages = [question(None, f"{a} 0", 7) for a in range(60)]
    files = [first, write(tmp_path / "titles.json", same_titles), write(tmp_path / "passages.json", same_passages)]
    fit, holdout = (
        [{int(each.passage.split()[3]) for each in dataset.examples} for dataset in read_splits([f + p for f in files])]
        for p in ("#fit", "#holdout")
    )
    assert set().union(*fit).isdisjoint(set().union(*holdout))
    assert [len(towns) for towns in holdout] == [3, 5, 3]
    assert holdout[0] == {int(each.article.split()[1]) for each in read_split(f"{first}#holdout").examples}
