"""Records of runs that never ran."""

import gzip
import json

from mc_plugins.training.digest import digest_of
from tests import runs

DEV = runs.DEV[:21]
"""What a short run is scored on."""


def write_record(path, examples=DEV, right=10, model=None, **more):
    """The first `right` questions, by id, have their gold answer. The others have the whole passage, and score 0."""
    correct = sorted(example.id for example in examples)[:right]
    questions = [_question(example, example.id in correct) for example in examples]
    f1 = len(correct) / max(len(examples), 1)
    epoch = {"training_seconds": 60, "training_questions": 100, "training_loss": 3.0, "validation_f1": f1}
    record = {
        "format_version": 1,
        "config": {"model": {"name": str(path)} | (model or {}), "trainer": {}, "test_data_path": "dev.json"},
        "hardware": "a CPU",
        "parameters": 1000,
        "epochs": [epoch, epoch],
        "metrics": {"test_f1": f1, "test_em": f1} if examples else {},
        "questions": {column: [each[column] for each in questions] for column in (questions or [{}])[0]},
        "dev_digest": digest_of(examples),
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(json.dumps(record | more).encode()))
    return path


def _question(example, right):
    gold = example.answers[0]
    start, end = (gold.start, gold.end) if right else (0, len(example.passage))
    return {
        "id": example.id,
        "article": len(example.passage),
        "type": example.question.split()[0].lower(),
        "gold_words": len(gold.text.split()),
        "start": start,
        "end": end,
        "words": len(example.passage[start:end].split()),
        "crossed": int(not right),
        "score": 0.5,
        "em": int(right),
        "f1": float(right),
    }
