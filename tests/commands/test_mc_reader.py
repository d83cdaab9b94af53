import json
import re
import signal
import subprocess

import pytest

from mc_reader import Reader
from mc_reader.datasets.dataset import read_dataset
from tests.runs import BIN, CASES, json_lines

QUESTION, SENTENCE = "Who built the mill?", "The mill was built by Ada Fenn in 1821."


def write_pdf(path, *pages):
    import matplotlib
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    with matplotlib.rc_context({"pdf.use14corefonts": True}), PdfPages(path) as pdf:
        for text in pages:
            (figure := Figure()).text(0.1, 0.5, text)
            pdf.savefig(figure)


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("notes.txt", f"\ufeffThe weir is old.\r\n\r\n{SENTENCE} It is tall.\r\n", "line 3"),
        ("notes.MD", "# Corvel\n\nThe weir is old.\nThe mill was built by **Ada** [Fenn](a.html) in 1821.\n", "line 4"),
        (
            "notes.html",
            "<script>'By Bo'</script><h1>Corvel</h1>\n<p>The mill was built\nby <b>Ada</b>&#32;Fenn in 1821.<p>End",
            "line 3",
        ),
        ("notes.pdf", None, "page 2"),
    ],
)
def test_each_kind_of_file_gives_the_answer_in_its_sentence_and_place(name, content, place, mc_reader, tmp_path):
    path = tmp_path / name
    write_pdf(path, "The weir is old.", SENTENCE) if content is None else path.write_bytes(content.encode())
    result = json.loads(mc_reader("answer", "--question", QUESTION, path, "--json"))
    assert [result[key] for key in ("answer", "sentence", "file", "place")] == ["Ada Fenn", SENTENCE, str(path), place]
    heading = ', under "Corvel"' * ("Corvel" in (content or ""))
    assert mc_reader("answer", "-q", QUESTION, path).endswith(f"{path}, {place}{heading})\n    {SENTENCE}\n")


def test_a_folder_is_searched_whole_and_what_is_left_out_is_named(mc_reader, tmp_path, capsys):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/mill.txt").write_text(SENTENCE)
    (tmp_path / "weir.txt").write_text("The weir was designed by Bo Tarn.")
    (tmp_path / "photo.jpg").touch()
    (tmp_path / "broken.pdf").write_text("%PDF-1.4 and no more")
    with pytest.raises(SystemExit, match="1 of the files could not be read"):
        mc_reader("answer", "-q", QUESTION, "-q", "Who designed the weir?", tmp_path, "--json")
    printed = capsys.readouterr()
    assert [result["answer"] for result in json_lines(printed.out)] == ["Ada Fenn", "Bo Tarn"]
    assert "photo.jpg" in printed.err and "broken.pdf: the PDF cannot be read" in printed.err


def test_control_characters_do_not_reach_the_terminal(mc_reader):
    assert "\x1b" not in mc_reader("answer", "-q", QUESTION, "--passage", "The \x1b[2J mill was built by Ada Fenn.")


@pytest.mark.parametrize(
    "name",
    [
        "squad1_clean.json",
        "hf_flat.jsonl",
        "hf_flat.parquet",
        "mrqa.jsonl.gz",
        "sheet_semicolon.csv",
        "label_studio_export.json",
    ],
)
def test_any_data_set_can_be_the_input(name, mc_reader):
    results = json_lines(mc_reader("answer", "--input", CASES / "datasets" / name))
    examples = read_dataset(CASES / "datasets" / name).examples
    assert [result["id"] for result in results] == [example.id for example in examples]
    expected = Reader.load().answer_batch([{"question": each.question, "passage": each.passage} for each in examples])
    assert [result["answer"] for result in results] == [each["answer"] for each in expected]
    for result, example in zip(results, examples, strict=True):
        assert "" != result["answer"] == example.passage[result["start"] : result["end"]]


@pytest.mark.parametrize(
    ("name", "cause"), [("empty_passage", "passage is empty"), ("blank_question", "question is blank")]
)
def test_a_faulty_line_gets_an_error_record(name, cause, mc_reader, tmp_path, capsys):
    with pytest.raises(SystemExit, match="1 of 1"):
        mc_reader("answer", "--input", CASES / "predict" / f"{name}.jsonl", "--output", tmp_path / "out.jsonl")
    assert (
        f"line 1: the {cause}" in json.loads((tmp_path / "out.jsonl").read_text())["error"] in capsys.readouterr().err
    )


def test_a_missing_input_leaves_the_output_file_alone(mc_reader, tmp_path):
    (tmp_path / "out.jsonl").write_text("earlier")
    with pytest.raises(SystemExit, match="No such file"):
        mc_reader("answer", "--input", tmp_path / "missing", "--output", tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text() == "earlier"


def test_a_pipe_is_answered_line_by_line_until_it_is_interrupted():
    command = [BIN / "mc-reader", "answer", "--input", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for number in range(2):
            print(json.dumps({"id": number, "question": QUESTION, "passage": SENTENCE}), file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["id"] == number
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130


@pytest.mark.parametrize("command", [("answer", "-q", QUESTION), ("extract", "--field", f"builder={QUESTION}")])
def test_an_empty_path_does_not_stand_for_the_current_folder(command, mc_reader, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mill.txt").write_text(SENTENCE)
    with pytest.raises(SystemExit, match="is empty"):
        mc_reader(*command, "")


@pytest.mark.parametrize("name", ["mill.txt", "-"])
def test_a_files_name_is_not_read_as_the_passage(name, mc_reader, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mill.txt").write_text(SENTENCE)
    with pytest.raises(SystemExit):
        mc_reader("answer", "-q", QUESTION, "--passage", name)
    assert "give it without --passage" in capsys.readouterr().err
    assert mc_reader("answer", "-q", QUESTION, "--passage", SENTENCE * 20).startswith("Ada Fenn")


def test_files_may_stand_on_both_sides_of_an_option(mc_reader, tmp_path):
    (tmp_path / "weir.txt").write_text("The weir was designed by Bo Tarn.")
    (tmp_path / "mill.txt").write_text(SENTENCE)
    assert mc_reader("answer", tmp_path / "weir.txt", "-q", QUESTION, tmp_path / "mill.txt").startswith("Ada Fenn")
    with pytest.raises(SystemExit, match="2"):
        mc_reader("answer", tmp_path / "weir.txt", "-q", QUESTION, "--no-such-flag")


@pytest.mark.parametrize(
    "command", [["evaluate"], ["serve"], ["answer", "-q", QUESTION], ["extract", "--field=a=Who?"]]
)
def test_an_empty_name_is_not_the_current_folder(mc_reader, command):
    with pytest.raises(SystemExit, match="name of a file or folder is empty"):
        mc_reader(*command, "")


def test_the_version_is_printed_with_the_packages_name():
    printed = subprocess.check_output([BIN / "mc-reader", "--version"], text=True)
    assert re.fullmatch(r"mc-(plugins|reader) \d+\.\d+\.\d+\n", printed)
