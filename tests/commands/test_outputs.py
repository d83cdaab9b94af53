"""No output destroys an input, an earlier output, a link or a mode."""

import json
import os
import stat
import subprocess
from threading import Thread

import pytest

from mc_reader.atomic import replacing
from mc_reader.commands.output import check_not_an_input, write_answers
from mc_reader.datasets.requests import Request
from mc_reader.errors import InputError
from tests.runs import BIN, json_lines

LINE = json.dumps({"passage": "Ada Fenn built the mill.", "question": "Who built the mill?"}) + "\n"


@pytest.mark.parametrize("redirection", ["--input - --output in.jsonl < in.jsonl", "--input in.jsonl >> in.jsonl"])
def test_the_shell_cannot_make_an_input_the_output(redirection, tmp_path):
    (tmp_path / "in.jsonl").write_text(LINE)
    command = f"'{BIN}/mc-reader' answer {redirection}"
    done = subprocess.run(command, shell=True, cwd=tmp_path, stderr=subprocess.PIPE, text=True, timeout=60)
    assert done.returncode == 1 and "would overwrite it" in done.stderr
    assert (tmp_path / "in.jsonl").read_text() == LINE


@pytest.mark.parametrize("name", ["train.json#holdout", "train.json#fit", "link.json", "link.json#holdout"])
def test_an_input_is_known_under_any_of_its_names(name, tmp_path):
    (tmp_path / "train.json").write_text(LINE)
    (tmp_path / "link.json").symlink_to("train.json")
    with pytest.raises(InputError, match="would overwrite it"):
        check_not_an_input(tmp_path / "train.json", str(tmp_path / name))


def test_ctrl_c_keeps_the_earlier_output_and_the_answers_so_far(tmp_path, capsys):
    def answer(requests):
        if requests[0].id == 2:
            raise KeyboardInterrupt
        return [{"id": request.id} for request in requests]

    (tmp_path / "out.jsonl").write_text("earlier")
    requests = [Request(id=number, passage="a", question="b") for number in range(4)]
    with pytest.raises(KeyboardInterrupt):
        write_answers(answer, requests, str(tmp_path / "out.jsonl"), None, batch_size=1)
    assert (tmp_path / "out.jsonl").read_text() == "earlier"
    (kept,) = set(tmp_path.iterdir()) - {tmp_path / "out.jsonl"}
    assert json_lines(kept.read_text()) == [{"id": 0}, {"id": 1}]
    assert str(kept) in capsys.readouterr().err


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_link_stays_a_link_and_its_file_keeps_its_mode(mode, tmp_path):
    (tmp_path / "private").write_text("earlier")
    (tmp_path / "private").chmod(mode)
    (tmp_path / "link").symlink_to("private")
    with replacing(tmp_path / "link") as file:
        file.write(b"new")
        assert stat.S_IMODE(os.fstat(file.fileno()).st_mode) & ~mode == 0
    assert (tmp_path / "link").is_symlink() and (tmp_path / "private").read_text() == "new"
    assert stat.S_IMODE((tmp_path / "private").stat().st_mode) == mode


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    received = []
    reading = Thread(target=lambda: received.append(pipe.read_bytes()), daemon=True)
    reading.start()
    with replacing(pipe) as file:
        file.write(b"new")
    reading.join(10)
    assert received == [b"new"] and pipe.is_fifo()


def test_a_failure_names_the_output_and_not_its_draft(tmp_path):
    with pytest.raises(FileNotFoundError) as failure, replacing(tmp_path / "missing/out.json"):
        pass
    assert failure.value.filename == str(tmp_path / "missing/out.json")
