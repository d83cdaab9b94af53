"""Questions that a model writes, for a teacher to answer."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from benchmarks.inputs import write_squad
from mc_plugins.distillation import prompts
from mc_reader.datasets.dataset import read_dataset
from mc_reader.datasets.example import Example, Span
from mc_reader.datasets.splits import read_split
from mc_reader.documents.extraction import read_document
from tests.runs import DEV
from tests.teachers import write_question_writer

MILL = "Ada Fenn built the mill by the river. It was sold to the town in 1821."
NOTES = f"# A short history of the old water mill\n\n{MILL}\n\n# Staff\n\nNobody.\n"


def test_a_prompt_to_write_from_reads_as_the_one_that_was_learnt_from():
    example = Example("a", MILL, "When was it sold?", (Span("1821", MILL.index("1821")),))
    learnt, question = prompts.demonstration(example, 1)
    drawn = prompts.prompts(list(prompts.passages_of_examples([example])), [0, 1], 30, random.Random(0))
    assert question == example.question and learnt.endswith("About: It was sold to the town in 1821.")
    assert len(texts := {each.text for each in drawn}) == 2 and learnt in texts


def test_only_whole_sentences_under_the_headings_are_asked_about_and_a_tenth_next_door():
    passages = list(prompts.passages_of_document(read_document("notes.md", NOTES.encode())))
    drawn = prompts.prompts([*passages, replace(passages[1], article="another")], [1], 2000, random.Random(0))
    about = {each.text.partition("About: ")[2] for each in drawn}
    assert about == {"Ada Fenn built the mill by the river.", "It was sold to the town in 1821."}
    asked_of = Counter(each.passage for each in drawn)
    assert asked_of.keys() == {0, 1} and 60 < asked_of[1] < 140  # The first passage has one neighbour of two.


def test_the_command_learns_the_manner_and_asks_about_documents_but_not_about_the_holdout(allennlp, tmp_path):
    (tmp_path / "notes.md").write_text(NOTES)
    like = write_squad(tmp_path / "like.json", [replace(each, question="Who was the first") for each in DEV])
    options = "--like", f"{like}#fit", "--their-passages", "--questions", 600, "--examples", 1600
    model, output = write_question_writer(tmp_path / "model"), tmp_path / "written.json"
    said = allennlp("write-questions", tmp_path / "notes.md", *options, "--model", model, "--output", output)
    written = read_dataset(output, labelled=False).examples
    assert f"{len(written)} questions" in said and len({(each.passage, each.question) for each in written}) == len(
        written
    )
    assert Counter(each.question for each in written).most_common(1)[0][0] == "Who was the first"
    assert any(MILL in each.passage and each.passages for each in written)
    assert not {each.passage for each in written} & {each.passage for each in read_split(f"{like}#holdout").examples}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "no sentence to ask about"),
        (("--their-passages", "--questions", 0), "at least 1"),
        (("missing.txt",), "missing.txt"),
        (("--their-passages", "--model", "."), "text-to-text"),
        (("--their-passages", "--output", "like.json"), "would overwrite"),
    ],
)
def test_a_mistake_gets_a_message_and_no_file(allennlp, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    write_squad(tmp_path / "like.json", DEV)
    with pytest.raises(SystemExit, match=message):
        allennlp("write-questions", "--like", "like.json", "--output", "written.json", *arguments)
    assert not (tmp_path / "written.json").exists()
