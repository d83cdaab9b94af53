import os
import sys

import pytest

from mc_reader import Collection, InputError
from mc_reader.serving.folder import ServedFolder
from tests.servers import MILL, serving, shipped_reader

QUESTION = {"question": MILL["question"]}
SECRET = "The vault was built by Nadia Quill in 1999."
PRICES = "# Prices\n\n| Plan | Price | Seats |\n|---|---|---|\n| Basic | $10 | 3 |\n| Team | $45 | 20 |\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    for name in ("private/vault.txt", "shared/.hidden.txt", "shared-not/vault.txt"):
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text(SECRET)
    (home / "shared/old").mkdir()
    (home / "shared/old/mill.md").write_text(f"# Orwick\n\n{MILL['passage']}\n")
    (home / "shared/prices.md").write_text(PRICES)
    (home / "shared/cut.pdf").write_bytes(b"%PDF-1.7 ")
    (home / "shared/link.txt").symlink_to(home / "shared-not/vault.txt")
    (home / "shared/linked").symlink_to(home / "private")
    return home / "shared"


@pytest.fixture(scope="module")
def client(folder):
    with serving(folder=folder) as client:
        yield client


def test_an_answer_has_its_place_and_lies_in_its_files_text(client):
    result = client.post("/ask", json=QUESTION | {"id": 7, "top_k": 2}).json()
    assert (result["id"], result["answer"], result["sentence"]) == (7, "Ada Fenn", MILL["passage"])
    assert (result["file"], result["place"], result["heading"]) == ("old/mill.md", "line 3", "Orwick")
    for answer in result["answers"]:
        text = client.get("/document", params={"file": answer["file"]}).json()["text"]
        assert text[answer["start"] : answer["end"]] == answer["answer"]


def test_a_file_that_is_sent_is_answered_as_it_is_from_the_disk(client, folder):
    question = "How many seats does the Team plan have?"
    sent = client.post("/ask-file", params={"name": "prices.md", "question": question}, content=PRICES).json()
    expected = Collection.open(folder / "prices.md", shipped_reader()).ask(question)
    assert sent == expected | {"file": "prices.md", "score": pytest.approx(expected["score"], abs=1e-3)}
    assert sent["answer"] == "20"


def test_no_reply_says_where_the_folder_lies(client, folder):
    declined, sources = client.post("/ask", json=QUESTION | {"min_score": 1, "top_k": 2}), client.get("/sources")
    assert declined.json()["answer"] == "" and declined.json()["closest"]["file"] == "old/mill.md"
    summary = sources.json()["folder"]
    assert (summary["name"], summary["files"], summary["faults"][0][:8]) == ("shared", 2, "cut.pdf:")
    assert str(folder) not in declined.text + sources.text


def test_nothing_outside_the_folder_or_hidden_in_it_is_read(client, folder):
    result = client.post("/ask", json={"question": "Who built the vault?", "always_answer": True, "top_k": 20})
    assert result.status_code == 200 and "Quill" not in result.text
    names = ["../private/vault.txt", "old/../../private/vault.txt", folder.parent / "private/vault.txt", ""]
    for name in [*names, "link.txt", "linked/vault.txt", ".hidden.txt", "old", "old/mill.md\0"]:
        assert client.get("/document", params={"file": str(name)}).status_code == 404


def test_answers_follow_new_changed_and_deleted_files(client, folder):
    def builder():
        return client.post("/ask", json={"question": "Who built the weir?"}).json()["answer"]

    weir = folder / "weir.txt"
    for name in ("Tom Rudd", "Eve Hale"):
        weir.write_text(f"The weir was built by {name} in 1790.")
        assert builder() == name
    weir.unlink()
    weir.symlink_to(folder.parent / "private/vault.txt")
    assert client.get("/document?file=weir.txt").status_code == 404
    assert builder() not in ("Eve Hale", "Nadia Quill")
    weir.unlink()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems' names are always Unicode")
def test_a_long_file_with_a_name_that_is_not_utf8_can_be_opened(tmp_path):
    text = MILL["passage"] + "".join(f'\n\nŁódź says "{number}".' for number in range(10_000))
    (tmp_path / os.fsdecode(b"caf\xe9.txt")).write_text(text)
    with serving(folder=tmp_path) as client:
        file = client.post("/ask", json=QUESTION).json()["file"]
        assert client.get("/document", params={"file": file}).json() == {"text": text}


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({}, 422, "no field named 'question'"),
        ([QUESTION], 422, "must be an object"),
        (MILL, 422, "/answer"),
        ({"question": " "}, 422, "blank"),
        ({"question": "Who? " * 9600}, 422, "question is over the limit"),
        (QUESTION | {"top_k": 21}, 422, "limit of 20"),
        (QUESTION | {"unused": [[]] * 30_000}, 413, "65,536 bytes"),
    ],
)
def test_a_faulty_question_is_refused_with_its_cause(body, status, cause, client):
    response = client.post("/ask", json=body)
    assert response.status_code == status and cause in response.json()["error"]


def test_only_a_folder_can_be_served(folder):
    for name, cause in (("prices.md", "not a folder"), ("missing", "no such folder")):
        with pytest.raises(InputError, match=cause):
            ServedFolder(folder / name, shipped_reader())
