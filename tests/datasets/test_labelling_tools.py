"""Exports of labelling tools and spreadsheets. The layouts follow each tool's own source or docs."""

import csv
import json
import zipfile
from pathlib import Path

import pytest

from mc_reader.datasets.dataset import read_dataset
from mc_reader.errors import InputError

LABELS = Path(__file__).parents[2] / "fixtures/cases/labels"
CAFE = [("Who opened the café?", ["Ada Fenn"]), ("When was the café opened?", ["1921"])]
EXPECTED = {
    "ls_min_two_labellers.json": [("Who built the mill?", ["Ada Fenn", "Fenn"]), ("Who built the mill?", [])],
    "answer_inside_a_word.csv": [("When was the mill built?", ["1821"])],
}
TEXT, WHO, WHEN = "The mill was built by Ada Fenn in 1821.", "Who built it?", "When was it built?"
ADA, FENN, YEAR = {"start": 22, "end": 30}, {"start": 26, "end": 30}, {"start": 34, "end": 38}
ASKED = {"text": TEXT, "question": WHO}
SKIPPED = None


def labels(path):
    return [
        (example.question, SKIPPED if example.skipped else [span.text for span in example.answers])
        for example in read_dataset(path).examples
    ]


@pytest.mark.parametrize("case", json.loads((LABELS / "expected.json").read_text()), ids=lambda case: case["file"])
def test_each_export_gives_its_questions_and_answers(case):
    usable = [pair for pair in labels(LABELS / case["file"]) if pair[1] is not SKIPPED]
    assert usable == EXPECTED.get(case["file"], [*CAFE, ("What is the gate made of?", ["oak"])])
    assert len(usable) == case["questions"]
    assert not read_dataset(LABELS / case["file"]).repaired


def test_an_answer_inside_a_word_is_listed():
    assert [note.reason for note in read_dataset(LABELS / "answer_inside_a_word.csv").skipped] == [
        f"the answer {text!r} is only part of a word or number in the passage" for text in ("no", "2")
    ]


def prodigy(verdict, *spans, **more):
    return {"text": TEXT, "meta": {"question": WHO}, "_task_hash": 5, "spans": list(spans), "answer": verdict} | more


def argilla(responses, status="completed"):
    return {"id": "r", "fields": ASKED, "responses": responses, "status": status, "suggestions": {"answer": "mill"}}


def studio(*annotations, data=ASKED):
    return {"id": 1, "data": data, "annotations": [{"result": list(results)} for results in annotations]}


def result(name, **value):
    return {"from_name": name, "value": value}


CASES = {
    "doccano, not looked at": ([ASKED | {"id": 1, "label": [], "Comments": []}], [(WHO, SKIPPED)]),
    "doccano, no answer": ([ASKED | {"label": [[0, 3, "No answer"]]}], [(WHO, [])]),
    "doccano, with relations": (
        [ASKED | {"entities": [{"id": 9, "label": "A", "start_offset": 22, "end_offset": 30}], "relations": []}],
        [(WHO, ["Ada Fenn"])],
    ),
    "doccano, typed": ([ASKED | {"label": ["Ada Fenn"], "Comments": []}], [(WHO, ["Ada Fenn"])]),
    "doccano, emoji": ([{"text": "🎉🎉 a b c", "label": [[5, 6, WHO]]}], [(WHO, ["a"])]),
    "doccano, no question": ([{"text": TEXT, "label": [[22, 30, "ANSWER"]]}], [("", SKIPPED)]),
    "Prodigy, rejected": ([prodigy("reject", ADA), prodigy("ignore", ADA, _task_hash=6)], [(WHO, SKIPPED)] * 2),
    "Prodigy, nothing marked": ([prodigy("accept")], [(WHO, [])]),
    "Prodigy, three people": (
        [prodigy("accept", ADA), prodigy("reject", YEAR), prodigy("accept", FENN)],
        [(WHO, ["Ada Fenn", "Fenn"])],
    ),
    "Prodigy, typed question": ([prodigy("accept", YEAR, meta={}, user_input=WHEN)], [(WHEN, ["1821"])]),
    "Prodigy, emoji": ([prodigy("accept", {"start": 5, "end": 6}, text="🎉🎉 a b c")], [(WHO, ["b"])]),
    "not Prodigy": ([{"text": "They accept it.", "question": WHO, "answer": "accept"}], [(WHO, ["accept"])]),
    "Argilla, spans": (
        [argilla({"found": [{"value": [ADA], "user_id": "a"}, {"value": [FENN], "user_id": "b"}]})],
        [(WHO, ["Ada Fenn", "Fenn"])],
    ),
    "Argilla, a comment too": (
        [argilla({"note": [{"value": "mill", "user_id": "a"}], "answer": [{"value": "Fenn", "user_id": "a"}]})],
        [(WHO, ["Fenn"])],
    ),
    "Argilla, nothing marked": ([argilla({"found": [{"value": [], "user_id": "a"}]})], [(WHO, [])]),
    "Argilla, a draft": ([argilla({"answer": [{"value": "Ada", "user_id": "a"}]}, "pending")], [(WHO, SKIPPED)]),
    "Argilla, only suggested": ([argilla({}, "pending")], [(WHO, SKIPPED)]),
    "Argilla, flat": (
        [ASKED | {"_server_id": "s", "a.responses": [[ADA], [YEAR]], "a.responses.status": ["submitted", "discarded"]}],
        [(WHO, ["Ada Fenn"])],
    ),
    "Argilla 1": (
        [argilla([{"values": {"answer": {"value": "Ada Fenn"}}, "status": "submitted"}])],
        [(WHO, ["Ada Fenn"])],
    ),
    "Label Studio, a comment on the span": (
        [studio([result("answer", **ADA, text="Ada Fenn"), result("note", **ADA, text=["mill"])])],
        [(WHO, ["Ada Fenn"])],
    ),
    "Label Studio, one typed question": (
        [studio([result("question", text=[WHEN]), result("answer", **YEAR, labels=["Answer"])], data={"text": TEXT})],
        [(WHEN, ["1821"])],
    ),
    "Label Studio, labels as questions": (
        [studio([result("l", **ADA, labels=[WHO]), result("l", **YEAR, labels=[WHEN])], data={"text": TEXT})],
        [(WHO, ["Ada Fenn"]), (WHEN, ["1821"])],
    ),
    "Label Studio, typed answer": ([studio([result("answer", text=["Ada Fenn"])])], [(WHO, ["Ada Fenn"])]),
    "Label Studio, nothing marked": ([studio([])], [(WHO, [])]),
    "Label Studio, a choice": ([studio([result("c", choices=["Unanswerable"])])], [(WHO, [])]),
    "Label Studio, another choice": ([studio([result("c", choices=["Bad question"])])], [(WHO, SKIPPED)]),
    "Label Studio, not done": ([studio()], [(WHO, SKIPPED)]),
    "JSON-MIN, not done": ([ASKED | {"id": 1, "annotation_id": None}], [(WHO, SKIPPED)]),
    "JSON-MIN, typed questions": (
        [{"id": 1, "text": TEXT, "answer": [ADA, YEAR], "question": [WHO, WHEN], "annotation_id": 4}],
        [(WHO, ["Ada Fenn"]), (WHEN, ["1821"])],
    ),
}


@pytest.mark.parametrize(("records", "expected"), CASES.values(), ids=CASES)
def test_only_what_people_submitted_is_a_label(records, expected, tmp_path):
    (tmp_path / "export").write_text("".join(json.dumps(record) + "\n" for record in records))
    assert labels(tmp_path / "export") == expected


def test_a_span_that_cuts_a_word_is_listed(tmp_path):
    (tmp_path / "export").write_text(json.dumps(ASKED | {"label": [[22, 29, "A"]]}))
    assert "'Ada Fen' cuts a word" in read_dataset(tmp_path / "export").repaired[0].reason


def test_label_studios_table_has_a_row_for_each_annotation(tmp_path):
    rows = [[1, 7, json.dumps([ADA]), WHO], [1, 8, json.dumps([FENN]), WHO], [2, 9, "", WHEN], [3, "", "", WHEN]]
    with (tmp_path / "export.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["text", "id", "annotation_id", "label", "question"], *([TEXT, *r] for r in rows)])
    assert labels(tmp_path / "export.csv") == [(WHO, ["Ada Fenn", "Fenn"]), (WHEN, []), (WHEN, SKIPPED)]


def test_questions_that_json_min_has_parted_from_their_spans_are_refused(tmp_path):
    record = {"text": TEXT, "answer": [ADA, FENN, YEAR], "question": [WHO, WHEN], "annotation_id": 4}
    (tmp_path / "export").write_text(json.dumps(record))
    with pytest.raises(InputError, match=r"line 1: .* export the project as JSON"):
        read_dataset(tmp_path / "export")


def test_doccanos_zip_joins_the_files_of_its_labellers(tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for name, spans in (("ann", [[22, 30, "A"]]), ("ben", []), ("cy", [[26, 30, "A"]])):
            archive.writestr(f"{name}.jsonl", json.dumps(ASKED | {"id": 1, "label": spans, "Comments": []}))
    assert labels(tmp_path / "export.zip") == [(WHO, ["Ada Fenn", "Fenn"])]
