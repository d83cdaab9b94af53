"""Exports an archive, and keeps the result only if it answers as the archive does."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from allennlp.models import archival

from mc_plugins.export.folder import write_folder
from mc_plugins.locations import SAMPLE
from mc_plugins.predictors.archive_network import ArchiveNetwork
from mc_reader.datasets.splits import read_split
from mc_reader.datasets.squad_scores import score_example
from mc_reader.errors import InputError
from mc_reader.reading.reader import Reader

MAX_F1_COST = 0.3
_MAX_SCORE_DIFFERENCE = 0.01


@dataclass(frozen=True)
class Difference:
    questions: int
    same_answers: int
    largest_score_difference: float
    archive_f1: float
    exported_f1: float

    def __str__(self) -> str:
        return (
            f"{self.same_answers:,} of {self.questions:,} answers are the same; "
            f"scores differ by at most {self.largest_score_difference:.1e}; "
            f"F1 is {self.exported_f1:.2f} against the archive's {self.archive_f1:.2f}"
        )


def export(
    archive_file: str, folder: Path, int8: bool = False, data: str | None = None, overrides: str = ""
) -> Difference:
    """`data` holds the questions to compare on. Without it, they are the bundled sample's."""
    archive = archival.load_archive(archive_file, overrides=overrides)
    network = ArchiveNetwork(archive.model, archive.validation_dataset_reader)
    folder.absolute().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.absolute().parent, prefix=".export-") as name:
        draft = Path(name)
        write_folder(network, archive.config.as_dict(quiet=True)["model"], draft, int8)
        difference = _compare(Reader(network), Reader.load(draft), data or str(SAMPLE / "dev.json"))
        if int8 and difference.archive_f1 - difference.exported_f1 > MAX_F1_COST:
            raise InputError(f"int8 costs more than {MAX_F1_COST} F1, so nothing was written: {difference}")
        if not int8 and difference.largest_score_difference > _MAX_SCORE_DIFFERENCE:
            raise InputError(f"the export differs from the archive, so nothing was written: {difference}")
        folder.mkdir(exist_ok=True)
        for file in list(draft.iterdir()):
            file.replace(folder / file.name)
    return difference


def _compare(original: Reader, copy: Reader, data: str) -> Difference:
    dataset = read_split(data)
    examples = dataset.examples
    both = original.answer_examples(examples), copy.answer_examples(examples)
    f1 = [
        100 * fmean(score_example(r["answer"], e, dataset.version_2)[1] for r, e in zip(results, examples, strict=True))
        for results in both
    ]
    pairs = list(zip(*both, strict=True))
    same = sum((one["start"], one["end"]) == (other["start"], other["end"]) for one, other in pairs)
    return Difference(len(examples), same, max(abs(one["score"] - other["score"]) for one, other in pairs), *f1)
