import csv
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mc_reader as library
from mc_reader.datasets.dataset import read_dataset
from mc_reader.datasets.retyped import retyped_matches
from mc_reader.datasets.sheet_layout import guarded, unguarded
from mc_reader.documents.office.sheets import sheets
from mc_reader.errors import InputError
from mc_reader.extracting.writers import writer_for

FIELDS = {"builder": "Who built the mill?", "Year built": "When was the mill built?"}
FLAGS = [part for name, question in FIELDS.items() for part in ("--field", f"{name}={question}")]
HEADER = ["file", "builder", "builder_score", "builder_place", "Year built", "Year built_score", "Year built_place"]
FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "{=A1}", "<r><t>x</t></r>", "a;=B1", "'=A1", "http://example.com"]


@pytest.fixture(autouse=True)
def mills(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mills").mkdir()
    (tmp_path / "mills/a.txt").write_text("Notes\n\nThe mill was built by Zoë Fenn in 1821.\n")
    (tmp_path / "mills/b.md").write_text("# Orwick\n\nIt rains.\n\n## Mill\n\nTom Reed built the mill in 1790.\n")


def table(path):
    if path.suffix == ".xlsx":
        return [cells for _, cells in next(sheets(path.read_bytes())).rows]
    if path.suffix == ".jsonl":
        rows = [json.loads(line) for line in path.read_text().splitlines()]
        return [list(rows[0]), *(list(row.values()) for row in rows)]
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".jsonl"])
def test_each_document_gets_a_row_which_reads_back_as_labels(suffix, mc_reader, tmp_path):
    mc_reader("extract", *FLAGS, "mills", "--output", f"out{suffix}")
    header, *rows = table(tmp_path / f"out{suffix}")
    assert header == HEADER
    assert [[row[column] for column in (0, 1, 3, 4, 6)] for row in rows] == [
        ["mills/a.txt", "Zoë Fenn", "line 3", "1821", "line 3"],
        ["mills/b.md", "Tom Reed", "line 7", "1790", "line 7"],
    ]
    assert all(0.5 < float(row[2]) <= 1 for row in rows)
    labels = read_dataset(f"out{suffix}", fields=None if suffix == ".xlsx" else FIELDS)
    assert [(each.question, each.answers[0].text.split()[-1]) for each in labels.examples] == list(
        zip([*FIELDS.values()] * 2, ["Fenn", "1821", "Reed", "1790"], strict=True)
    )
    assert not labels.repaired


def test_the_library_gives_the_rows_that_the_command_prints(mc_reader):
    printed = list(csv.DictReader(mc_reader("extract", *FLAGS, "mills").splitlines()))
    assert printed == [{name: str(cell) for name, cell in row.items()} for row in library.extract("mills", FIELDS)]


def test_a_long_document_is_searched_and_a_label_may_lie_outside_what_was_found(tmp_path):
    filler = "".join(f"Field {number} lay fallow, and its hedge was cut back.\n\n" for number in range(400))
    (tmp_path / "long.txt").write_text(f"{filler}Ada Fenn built the mill.\n\n{filler}Signed, Quill Ostrander.\n")
    (row,) = library.extract("long.txt", FIELDS)
    assert (row["builder"], row["builder_place"]) == ("Ada Fenn", "line 801")
    (tmp_path / "sheet.csv").write_text("file,builder\nlong.txt,Quill Ostrander\n")
    (example,) = read_dataset("sheet.csv", fields={"builder": FIELDS["builder"]}).examples
    assert example.answers[0].text == "Quill Ostrander"
    assert "Ada Fenn" in example.passage and len(example.passage) < 3000


def test_an_unreadable_document_keeps_an_empty_row_and_fails_the_command(mc_reader, tmp_path, capsys):
    (tmp_path / "mills/0.pdf").write_bytes(b"%PDF-1.4 cut off")
    with pytest.raises(SystemExit, match="1 of the files and folders could not be read"):
        mc_reader("extract", *FLAGS, "mills", "--output", "out.csv")
    assert "error: mills/0.pdf" in capsys.readouterr().err
    assert [row[:3:2] == ["mills/0.pdf", ""] for row in table(tmp_path / "out.csv")[1:]] == [True, False, False]
    assert len(read_dataset("out.csv", fields=FIELDS).skipped) == 2


def test_the_output_may_lie_among_the_documents_but_not_be_one(mc_reader, tmp_path):
    for _ in range(2):
        mc_reader("extract", *FLAGS, "mills", "--output", "mills/out.csv")
        assert len(table(tmp_path / "mills/out.csv")) == 3
    (tmp_path / "mills/prices.csv").write_text("mill,price\nOrwick,3\n")
    with pytest.raises(SystemExit, match="would overwrite it"):
        mc_reader("extract", *FLAGS, "mills", "--output", "mills/prices.csv")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--field", "Who built it?"], "NAME=QUESTION"),
        (["--field", "a=Who?", "--field", "A=When?"], "two columns would be named 'a'"),
        (["--field", "file=Who?"], "two columns would be named 'file'"),
        ([*FLAGS, "--output", "out.doc"], "must end in one of .csv"),
        ([*FLAGS, "--output", "missing/out.csv"], "its folder does not exist"),
    ],
)
def test_a_mistake_is_named_before_any_work(arguments, message, mc_reader):
    with pytest.raises(SystemExit, match=message):
        mc_reader("extract", "mills", *arguments)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_text_never_becomes_a_formula(suffix, tmp_path):
    rows = [{"file": text, "a": text, "a_score": 0.5, "a_place": text} for text in FORMULAS]
    with (path := tmp_path / f"out{suffix}").open("wb") as file:
        writer_for(path.name)(rows, {"a": "=Who?"}, file)
    cells = [row[column] for row in table(path)[1:] for column in (0, 1, 3)]
    if suffix == ".xlsx":
        assert cells[::3] == FORMULAS
        with zipfile.ZipFile(path) as book:
            assert not any(tag in book.read(name) for name in book.namelist() for tag in (b"<f>", b"<f ", b"<hyperl"))
    else:
        assert not any(piece.startswith(tuple("=+-@")) for cell in cells for piece in cell.split(";"))


@given(st.text("=+-@'\"; \t1a."))
def test_a_guarded_cell_reads_back_as_it_was(text):
    assert unguarded(guarded(text)) == text


@pytest.mark.parametrize(
    ("saved", "found"),
    [
        ("1240.5", "1,240.50"),
        ("742", "00742"),
        ("5-Mar-24", "5 March 2024"),
        ("3/5/2024", "5 March 2024"),
        ("2024-07-01", "1.7.2024"),
        ("7.5", None),
        ("2/1/2025", None),
    ],
)
def test_a_value_that_a_spreadsheet_rewrote_is_found_unless_it_is_ambiguous(saved, found):
    text = "No. 00742 of 5 March 2024: pay 1,240.50 by 1.7.2024, on 1 Feb 2025 or on 2 Jan 2025. Tax 7.5%."
    assert [span.text for span in retyped_matches(saved, text)] == [found] * bool(found)


def test_corrections_are_read_in_their_context_and_an_emptied_cell_is_no_answer(tmp_path):
    (tmp_path / "bill.md").write_text("# Bill\n\n| Item | Amount |\n|---|---|\n| Oak | 12.50 |\n\nTotal: 12.50\n")
    (tmp_path / "sheet.csv").write_text("File;total;payer;due;notes\nbill.md;12,5;;soon;checked\ngone.md;1;;;\n")
    labels = read_dataset("sheet.csv", fields={"total": "What is the total?", "payer": "Who pays?", "due": "When?"})
    total, payer = labels.examples[:2]
    assert total.passage.startswith("Bill") and total.passage.count("12.50") == 2
    assert total.passage[: total.answers[0].end].endswith("Total: 12.50")
    assert payer.unanswerable
    assert [(note.id, note.reason) for note in labels.repaired + labels.skipped[:2]] == [
        ("bill.md#total", "the answer '12,5' is read as '12.50'"),
        ("bill.md#due", "the answer 'soon' is not in the document"),
        ("gone.md#total", "there is no such file"),
    ]


def test_a_sheet_without_its_questions_says_how_to_give_them(mc_reader):
    mc_reader("extract", *FLAGS, "mills", "--output", "out.csv")
    with pytest.raises(InputError, match="check-data SHEET --field 'builder=QUESTION' --field 'year_built=QUESTION'"):
        read_dataset("out.csv")


@pytest.mark.parametrize("earlier", ["mills/earlier.csv", "mills/earlier.tsv", "mills/earlier.xlsx"])
def test_an_earlier_sheet_of_another_name_is_no_document(mc_reader, earlier):
    mc_reader("extract", "mills", *FLAGS, "--output", earlier)
    assert [row["file"] for row in library.extract("mills", FIELDS)] == ["mills/a.txt", "mills/b.md"]
    assert len(mc_reader("extract", "mills", *FLAGS).splitlines()) == 3
