"""The invented training documents."""

import re
from itertools import islice

from benchmarks.inputs import write_squad
from mc_plugins.invented.examples import examples
from mc_plugins.invented.lexicon import SUBJECTS
from mc_reader.datasets.dataset import read_dataset


def test_every_question_is_read_back_with_its_answer_inside_one_cell_or_block(tmp_path):
    made = list(islice(examples(3), 600))
    dataset = read_dataset(write_squad(tmp_path / "invented.json", made))
    assert made == list(islice(examples(3), 600)) != list(islice(examples(4), 600))
    assert not (dataset.repaired or dataset.skipped)
    assert [(each.answers, each.passages) for each in dataset.examples] == [(e.answers, e.passages) for e in made]
    assert 0.05 < sum(each.unanswerable for each in made) / len(made) < 0.25
    for each in made:
        assert not set("<@%") & set(each.question.split())
        for answer in each.answers:
            assert any(part.holds(answer.start, answer.end) for passage in each.passages for part in passage.parts)


def test_every_wording_has_its_thing_and_every_sentence_one_value():
    for each in (each for subject in SUBJECTS for each in subject.properties):
        assert all(question.count("%") == 1 and "@" not in question for question in each.questions), each
        assert all(sentence.count("%") == sentence.count("@") == 1 for sentence in each.sentences), each


def test_a_column_name_is_marked_in_the_row_that_has_the_value():
    named = [
        (each, found[1])
        for each in islice(examples(3), 600)
        if each.answers
        and (
            found := re.match(
                r"the .+? of .+? is (.+?)(?:, the |\.?\n|\.?$)", each.passage[each.answers[0].start - 4 :]
            )
        )
        and found[0].startswith(f"the {each.answers[0].text} of")
    ]
    assert len(named) > 5
    assert all(cell.lower() in each.question.lower() for each, cell in named)
