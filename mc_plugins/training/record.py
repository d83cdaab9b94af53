"""A run's record: a small file with all that a report needs, and no passage text."""

import gzip
import json
import platform
import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

import torch

from mc_plugins.distillation.teacher import teacher_seconds
from mc_plugins.metrics.outcome import Outcome
from mc_plugins.training.digest import digest_of
from mc_plugins.training.trainer import ReaderTrainer
from mc_reader.atomic import replacing
from mc_reader.datasets.example import Example

RECORD = "record.json.gz"
_QUESTION_TYPES = re.compile(r"\b(how (?:many|much)|what year|what|which|whom?|whose|when|where|why|how)\b")


def write_record(
    folder: Path, trainer: ReaderTrainer, metrics: Mapping[str, Any], scored: Sequence[tuple[Example, Outcome]]
) -> None:
    config, model = json.loads((folder / "config.json").read_text(encoding="utf-8")), trainer.model
    if trainer.bf16:  # Whether "auto" means bf16 depends on the device.
        config["trainer"]["precision"] = "bf16"
    epochs = sorted(folder.glob("metrics_epoch_*.json"), key=lambda path: int(path.stem.rpartition("_")[2]))
    articles: dict[str, int] = {}
    questions = [_question(*pair, articles.setdefault(pair[0].article, len(articles))) for pair in scored]
    record = {
        "format_version": 1,
        "config": _without_folders(config),
        "hardware": hardware(next(model.parameters()).device),
        "parameters": _parameters(model),
        "teacher_seconds": teacher_seconds(folder),
        "dev_digest": digest_of(example for example, _ in scored) if scored else None,
        "epochs": [json.loads(path.read_text()) for path in epochs],
        "metrics": metrics,
        "questions": {column: [each[column] for each in questions] for column in (questions or [{}])[0]},
    }
    save_record(record, folder / RECORD)


def save_record(record: dict[str, Any], path: Path) -> None:
    with replacing(path) as file:
        file.write(gzip.compress(json.dumps(record, separators=(",", ":")).encode(), mtime=0))


def _parameters(model: torch.nn.Module) -> int:
    """The trained ones that answer. Those of `distillation` only map to a teacher's states."""
    named = model.named_parameters()
    return sum(each.numel() for name, each in named if each.requires_grad and not name.startswith("distillation."))


def hardware(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    threads, kernels = torch.get_num_threads(), torch.backends.cpu.get_cpu_capability()
    return f"{threads} thread{'s' * (threads > 1)} of an {platform.machine()} CPU with {kernels}"


def _question(example: Example, outcome: Outcome, article: int) -> dict[str, Any]:
    found = _QUESTION_TYPES.search(example.question.lower())
    kind = found[0] if found else "other"
    return {
        "id": example.id,
        "article": article,
        "type": {"whom": "who", "whose": "who", "what year": "when", "how much": "how many"}.get(kind, kind),
        "gold_words": len(example.answers[0].text.split()) if example.answers else 0,
        "start": outcome.start,
        "end": outcome.end,
        "words": len(example.passage[outcome.start : outcome.end].split()),
        "crossed": int(outcome.crossed),
        "score": round(outcome.score, 3),
        "em": int(outcome.em),
        "f1": round(outcome.f1, 4),
    }


def _without_folders(value: Any) -> Any:
    """A record is meant to be shared, and the folders of one machine are nobody else's business."""
    if isinstance(value, dict):
        return {key: _without_folders(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_folders, value))
    # A Windows path takes either slash, so it also gives the last part of any other system's.
    is_path = isinstance(value, str) and (value.startswith("/") or PureWindowsPath(value).is_absolute())
    return PureWindowsPath(value).name if is_path else value
