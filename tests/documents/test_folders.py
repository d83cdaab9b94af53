import os

import pytest

from mc_reader.documents.extraction import read_document
from mc_reader.documents.folders import list_files


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("in/a.md", "in/sub/b.txt", "out/c.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("Built by Ada.")
    return tmp_path / "in"


def test_links_are_followed_and_no_file_is_listed_twice(folder):
    for name, target in {"0": "sub", "loop": ".", "outside": "../out", "0.md": "a.md"}.items():
        (folder / name).symlink_to(target)
    assert list_files(["in", "in/a.md"]).files == ["in/a.md", "in/sub/b.txt", "in/outside/c.txt"]
    confined = list_files(["in"], confined=True)
    assert confined.files == ["in/a.md", "in/sub/b.txt"]
    assert confined.left_out == {"in/outside": "a link that leads out of the folder"}


def test_a_file_without_a_suffix_is_read_if_it_is_text_and_all_others_are_named(folder):
    files = {"LICENSE": b"Text", "README.Debian": b"Text", "core": b"\0", "a.doc": b"", ".env": b"", "\x1b[2J.png": b""}
    for name, content in files.items():
        (folder / name).write_bytes(content)
    os.mkfifo(folder / "pipe")
    listing = list_files(["in"])
    assert listing.files == ["in/LICENSE", "in/README.Debian", "in/a.md", "in/sub/b.txt"]
    assert listing.notices() == [
        "left out (a picture): in/\ufffd[2J.png",
        "left out (hidden): in/.env",
        "left out (a Word 97-2003 file): in/a.doc",
        "left out (a binary file): in/core",
        "left out (not a regular file): in/pipe",
    ]


def test_what_cannot_be_opened_is_a_fault_and_the_rest_is_listed(folder, monkeypatch):
    def scandir(path, real=os.scandir):  # Permissions do not bind root, who may be running the tests.
        if path == "in/sub":
            raise PermissionError(13, "Permission denied")
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    (folder / "gone").symlink_to("nowhere")
    listing = list_files(["in"])
    assert listing.files == ["in/a.md"]
    assert [str(fault).partition(":")[0] for fault in listing.faults] == ["in/sub", "in/gone"]


@pytest.mark.parametrize("name", ["a.txt", "a.html", "a.pdf", "a.docx"])
def test_an_empty_file_is_no_fault(name):
    assert read_document(name, b"").notices == ["it holds no text"]
