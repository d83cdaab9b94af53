import json

from mc_reader.datasets.dataset import read_dataset


def test_a_label_in_the_context_of_a_block_is_skipped_and_named(tmp_path):
    questions = [{"id": text, "question": "Who?", "answers": [{"text": text}]} for text in ("Owner", "Ada")]
    paragraph = {"context": "Owner: Ada", "qas": questions, "read_as": [{"start": 0, "end": 10, "parts": [[7, 10]]}]}
    (tmp_path / "labels.json").write_text(json.dumps({"data": [{"paragraphs": [paragraph]}]}))
    (note,) = read_dataset(tmp_path / "labels.json").skipped
    assert note.id == "Owner" and "not inside one block" in note.reason
