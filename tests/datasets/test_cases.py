"""Every file under fixtures/cases gives the result that expected.json states."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest

from mc_plugins.data.vector_files import read_vectors
from mc_reader.datasets.dataset import read_dataset
from mc_reader.datasets.requests import read_requests
from mc_reader.datasets.squad_output import to_squad
from mc_reader.errors import InputError

CASES = Path(__file__).parents[2] / "fixtures" / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))
ERRORS = {
    "truncated.json": "truncated.json: line 22, column 27: not valid JSON",
    "empty.json": "empty.json: the file is empty",
    "truncated_last_line.txt": "truncated_last_line.txt: line 8: 3 values where 5 are expected",
    "empty_passage.jsonl": "empty_passage.jsonl: line 1: the passage is empty",
    "blank_question.jsonl": "blank_question.jsonl: line 1: the question is blank",
}


def good(folder):
    return [name for name in EXPECTED[folder] if name not in ERRORS]


def bad(folder):
    return [name for name in EXPECTED[folder] if name in ERRORS]


def kept_questions(dataset):
    return [
        {
            "question": example.question,
            "answers": [{"text": span.text, "start": span.start} for span in example.answers],
        }
        for example in dataset.examples
        if not example.skipped
    ]


@pytest.mark.parametrize("name", good("datasets"))
def test_dataset_gives_its_questions_repairs_and_skips(name):
    dataset = read_dataset(CASES / "datasets" / name)
    found = {"questions": kept_questions(dataset), "repaired": len(dataset.repaired), "skipped": len(dataset.skipped)}
    assert found == EXPECTED["datasets"][name]
    assert len({example.id for example in dataset.examples}) == len(found["questions"]) + found["skipped"]
    assert dataset.version_2 == (name == "squad2_impossible.json")


@pytest.mark.parametrize("name", [name for name in good("datasets") if not name.endswith(".gz")])
def test_dataset_reads_the_same_gzipped_and_under_any_name(name, tmp_path):
    source = CASES / "datasets" / name
    (tmp_path / "LABELS.DAT").write_bytes(gzip.compress(source.read_bytes()))
    assert read_dataset(tmp_path / "LABELS.DAT") == read_dataset(source)


@pytest.mark.parametrize("name", good("datasets"))
def test_squad_output_reads_back_with_nothing_left_to_repair(name, tmp_path):
    dataset = read_dataset(CASES / "datasets" / name)
    output = to_squad(dataset)
    (tmp_path / "clean.json").write_text(json.dumps(output))
    clean = read_dataset(tmp_path / "clean.json")
    assert kept_questions(clean) == EXPECTED["datasets"][name]["questions"]
    assert [example.id for example in clean.examples] == [e.id for e in dataset.examples if not e.skipped]
    assert (clean.repaired, clean.skipped, clean.version_2) == ([], [], dataset.version_2)
    assert output["repaired"] == [note.id for note in dataset.repaired]
    assert output["skipped"] == [example.id for example in dataset.examples if example.skipped]


@pytest.mark.parametrize("name", bad("datasets"))
def test_broken_dataset_is_refused_with_file_and_place(name):
    with pytest.raises(InputError, match=ERRORS[name]):
        read_dataset(CASES / "datasets" / name)


@pytest.mark.parametrize("name", good("vectors"))
def test_vector_file_gives_its_words_and_values(name):
    expected = EXPECTED["vectors"][name]
    vectors = read_vectors(CASES / "vectors" / name)
    assert vectors.table.shape == (expected["words"], expected["dimension"])
    assert vectors.table.dtype == np.float32
    np.testing.assert_array_equal(vectors.table[vectors.words.index(expected["word"])], np.float32(expected["vector"]))


@pytest.mark.parametrize("name", bad("vectors"))
def test_broken_vector_file_is_refused_with_file_and_line(name):
    with pytest.raises(InputError, match=ERRORS[name]):
        read_vectors(CASES / "vectors" / name)


@pytest.mark.parametrize("name", good("predict"))
def test_request_text_is_kept_whole_and_verbatim(name):
    path = CASES / "predict" / name
    written = [json.loads(line) for line in path.read_bytes().splitlines()]
    examples = [request for _, request in read_requests(path)]
    assert [(example.passage, example.question) for example in examples] == [
        (record.get("passage") or record["context"], record["question"]) for record in written
    ]


@pytest.mark.parametrize("name", bad("predict"))
def test_unusable_request_is_reported_with_file_line_and_cause(name):
    [(number, error)] = read_requests(CASES / "predict" / name)
    assert number == 1
    assert isinstance(error, InputError)
    assert str(error).endswith(ERRORS[name])
