import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from mc_reader import Collection, InputError
from mc_reader.documents.extraction import read_document
from tests.runs import ROOT

MILL = "Who built the mill?"
SENTENCE = "The mill was built by Ada Fenn in 1821."
UNRELATED = [
    "What is the boiling point of ethanol?",
    "Who painted the Mona Lisa?",
    "How do I reset my password?",
    "When did the dinosaurs die out?",
    "Which planet has the most moons?",
    "What is the notice period for contractors?",
]


def test_an_answer_says_where_it_is(folder, reader):
    collection = Collection.open(folder, reader)
    result = collection.ask(MILL)
    assert (result["answer"], result["file"], result["place"]) == ("Ada Fenn", str(folder / "mill.md"), "line 6")
    assert (result["heading"], result["sentence"]) == ("Corvel > The mill", SENTENCE)
    assert collection.text(result["file"])[result["start"] : result["end"]] == "Ada Fenn"
    assert SENTENCE in result["passage"] and result["score"] > 0.6


def test_a_question_in_other_words_finds_its_passage(folder, reader):
    (folder / "more.txt").write_text("\n\n".join(f"Shed {n} is green. {'It stands empty. ' * 45}" for n in range(40)))
    (folder / "zz.txt").write_text("The physician purchased an automobile in 1931.")
    result = Collection.open(folder, reader).ask("When did the doctor buy a car?", always_answer=True)
    assert result["answer"] == "1931"


def test_a_files_name_tells_like_files_apart(folder, reader):
    for name, rent in (("harbour-office", 900), ("station-depot", 450)):
        (folder / f"{name}.txt").write_text(f"The rent is {rent} pounds a month.")
    results = Collection.open(folder, reader).ask_batch(
        ["What is the rent of the station depot?", "What is the rent of the harbour office?"]
    )
    assert [result["answer"][:3] for result in results] == ["450", "900"]


def test_unrelated_questions_get_no_answer_and_the_closest_passage(folder, reader):
    collection = Collection.open(folder, reader)
    for result in collection.ask_batch(UNRELATED):
        closest = result["closest"]
        assert (result["answer"], "file" in result) == ("", False) and result["score"] > 0.5
        assert collection.text(closest["file"])[closest["start"] : closest["end"]][-20:] in closest["passage"]
    assert all(
        result["answer"] and result["score"] < 0.2 for result in collection.ask_batch(UNRELATED, always_answer=True)
    )


def test_min_score_declines_and_names_the_passage_of_the_best_answer(folder, reader):
    collection = Collection.open(folder, reader)
    best = collection.ask(MILL)
    assert collection.ask(MILL, min_score=best["score"] - 0.01) == best
    assert collection.ask(MILL, min_score=best["score"] + 0.001)["closest"]["file"] == best["file"]


def test_a_score_depends_neither_on_copies_nor_much_on_other_text(folder, reader):
    (folder / "mill.md").write_text(SENTENCE)
    alone, among_others = (Collection.open(place, reader).ask(MILL)["score"] for place in (folder / "mill.md", folder))
    for number in range(150):
        (folder / f"copy{number}.md").write_text(SENTENCE)
    assert alone == pytest.approx(reader.answer(MILL, SENTENCE)["score"]) == pytest.approx(among_others, abs=0.15)
    assert Collection.open(folder, reader).ask(MILL)["score"] == pytest.approx(among_others, abs=0.1)
    assert Collection.open(sorted(folder.glob("copy*")), reader).ask(MILL)["score"] == pytest.approx(alone)


def test_the_n_best_are_distinct_and_their_scores_fall_and_sum_to_at_most_one(folder, reader):
    answers = Collection.open(folder, reader).ask("When did the railway arrive?", top_k=8, always_answer=True)[
        "answers"
    ]
    scores = [answer["score"] for answer in answers]
    assert len({answer["answer"] for answer in answers}) == 8
    assert scores == sorted(scores, reverse=True) and sum(scores) <= 1


def test_a_long_string_a_path_and_a_collection_give_one_answer_and_score(tmp_path, paragraphs, reader):
    text = "\n\n".join([*paragraphs[:9], SENTENCE, *paragraphs[9:]])
    (path := tmp_path / "a.txt").write_text(text)
    for question in (MILL, UNRELATED[0]):
        results = [
            reader.answer(question, text),
            reader.answer(question, path),
            reader.search([question], [text])[0],
            Collection.open(path, reader).ask(question),
            Collection.of([read_document("a.txt", text.encode())], reader).ask(question),
        ]
        assert len({(each["answer"], each["start"], round(each["score"], 4)) for each in results}) == 1
    assert reader.answer(MILL, path)["place"] == "line 19"


def test_threads_get_the_answers_of_a_batch(folder, reader):
    collection, questions = Collection.open(folder, reader), [MILL, "When was the mill built?", UNRELATED[0]] * 3
    with ThreadPoolExecutor(4) as pool:
        answers = [result["answer"] for result in pool.map(collection.ask, questions)]
    assert answers == [result["answer"] for result in collection.ask_batch(questions)] == ["Ada Fenn", "1821", ""] * 3


@pytest.mark.parametrize("question", ["Who is it?", "?", "水车是谁造的", 'mill AND (title:"x" OR *)', "mill " * 150])
def test_any_question_gets_a_result(question, folder, reader):
    assert Collection.open(folder, reader).ask(question, always_answer=True)["answer"]


def test_bad_input_is_named(folder, reader):
    collection = Collection.open(folder, reader)
    (folder.parent / "secret.txt").write_text("Outside.")
    for call, cause in (
        (lambda: collection.ask(" "), "question is blank"),
        (lambda: collection.ask(None), "question is blank"),
        (lambda: collection.ask_batch(MILL), "a list of questions"),
        (lambda: collection.text(f"{folder}/../secret.txt"), "not a file of the collection"),
        (lambda: Collection.open(folder / "missing", reader), "missing: cannot be read"),
        (lambda: Collection.open([], reader), "at least one"),
        (lambda: Collection.of([read_document("a.txt", b"One.")] * 2, reader), "two documents"),
    ):
        with pytest.raises(InputError, match=cause):
            call()


def test_the_command_prints_the_closest_passage(folder, mc_reader):
    printed = mc_reader("answer", "-q", MILL, "--min-score", "1", folder)
    assert printed.startswith("No answer") and f"{folder / 'mill.md'}, line" in printed and SENTENCE in printed
    assert json.loads(mc_reader("answer", "-q", UNRELATED[0], "--always-answer", "--json", folder))["answer"]


def test_the_manuals_example_runs(tmp_path, cache, monkeypatch):
    (tmp_path / "contracts").mkdir()
    (tmp_path / "contracts/lease.txt").write_text("The lease was signed by Ada Fenn. It ends in 2031.")
    monkeypatch.chdir(tmp_path)
    exec(re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/collections.md").read_text())[0], names := {})
    assert (names["result"]["answer"], names["results"][0]["answer"]) == ("Ada Fenn", "2031")


def test_a_files_text_may_be_asked_for_by_its_path(folder, reader):
    assert SENTENCE in Collection.open(folder, reader).text(folder / "mill.md")


def test_a_second_path_is_not_taken_for_the_reader(folder):
    with pytest.raises(InputError, match="as one list"):
        Collection.open(folder / "towns", folder / "mill.md")
