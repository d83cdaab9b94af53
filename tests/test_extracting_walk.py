"""docs/extracting.md, run as it is printed."""

import re
import shlex
from pathlib import Path

from fixtures.make_invoices import FIELDS, write_invoices
from mc_reader import Reader, extract
from mc_reader.documents.office.sheets import sheets
from mc_reader.extracting.writers import writer_for
from tests import runs

PAGE = (runs.ROOT / "docs/extracting.md").read_text(encoding="utf-8")


def exact_match(reader, truth):
    rows = list(extract(truth, FIELDS, reader))
    return sum(row[name] == truth[row["file"]][name] for row in rows for name in FIELDS) / (len(truth) * len(FIELDS))


def test_sixty_corrected_cells_teach_the_reader_four_layouts(mc_reader, allennlp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    truth, unseen = write_invoices(Path("sample"), 12), write_invoices(Path("new"), 40, seed=1)
    script = "".join(re.findall(r"(?s)```sh\n(.*?)```", PAGE)).replace("\\\n", "")
    extracting, checking, training, exporting = map(shlex.split, script.splitlines())

    mc_reader(*extracting[1:])
    header, *cells = (row for _, row in next(sheets(Path("invoices.xlsx").read_bytes())).rows)
    rows = [dict.fromkeys(header) | dict(zip(header, row, strict=False)) | truth[row[0]] for row in cells]
    with Path("corrected.xlsx").open("wb") as file:
        writer_for("corrected.xlsx")(rows, FIELDS, file)

    assert "60 questions on 12 passages: 4 unanswerable, 0 repaired, 0 skipped" in allennlp(*checking[1:])
    monkeypatch.setenv(*training[0].split("="))
    printed = allennlp(*training[2:], "-o", '{"folds": 2}')  # Two trials take a quarter of the time of five.
    allennlp(*exporting[1:])

    metrics, before, after = runs.metrics(Path("runs/invoices")), Reader.load(), Reader.load("invoice-reader")
    assert metrics["before_questions"] == metrics["after_questions"] == 60
    assert metrics["before_f1"] + 0.1 < metrics["after_f1"]
    assert re.search(rf"After +60 .* {100 * metrics['after_f1']:.1f} ", printed)
    assert after.network.calibration != before.network.calibration
    assert exact_match(before, unseen) < 0.6
    assert exact_match(after, unseen) > 0.95


def test_the_python_example_prints_a_line_for_each_invoice(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    truth = write_invoices(Path("sample"), 2)
    exec(*re.findall(r"(?s)```python\n(.*?)```", PAGE), {})
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == list(truth)
