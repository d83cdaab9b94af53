import json

import pytest

from mc_reader import Reader
from mc_reader.datasets.request_files import requests_in
from mc_reader.reading.streaming import answer_stream

MILL = {"passage": "Ada Fenn built the mill in 1821.", "question": "Who built the mill?"}


@pytest.mark.parametrize("name", ["id", "qid", "Question ID"])
def test_each_result_has_its_own_id_as_given_and_a_fault_stays_with_its_request(name, tmp_path):
    ids = [0, 7, "007", 2.5, None]
    records = [MILL | {name: identifier} for identifier in ids]
    records.insert(2, {name: 99, "passage": " ", "question": "Who?"})
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    batches = answer_stream(Reader.load().answer_examples, requests_in(tmp_path / "in.jsonl"), 4)
    results = [result for batch in batches for _, result in batch]
    fault = results.pop(2)
    assert fault["id"] == 99
    assert fault["error"].endswith("line 3: the passage is empty")
    assert [(repr(result["id"]), result["answer"]) for result in results] == [(repr(each), "Ada Fenn") for each in ids]
