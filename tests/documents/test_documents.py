"""What holds for every kind of file."""

import gzip
import io
import json
import pickle
import zipfile
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mc_reader import Collection, InputError, Reader, limits
from mc_reader.documents.excerpt import Excerpt
from mc_reader.documents.extraction import read_document
from mc_reader.documents.plain import text_passages
from mc_reader.files import decode
from mc_reader.text.passage import Passage

FOLDER = Path(__file__).parents[2] / "fixtures" / "cases" / "documents"
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))

WORDS = [
    "Ada",
    "mill",
    "Renée",
    "12",
    "1821",
    "Key: ",
    "A long line of prose that goes on and on, and on.",
    ".",
    ":",
    " ",
]
WORDS += [
    "\n",
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    "\t",
    "   ",
    "\xa0",
    "\xad",
    "\x0c",
    "\u2028",
    "- ",
    "1. ",
    "|",
    "---",
    "==",
    "# ",
]
TAGS = [
    "p",
    "div",
    "table",
    "tr",
    "td",
    "th",
    "thead",
    "caption",
    "td rowspan=2",
    "th colspan=3",
    "ul",
    "li",
    "dl",
    "dt",
]
TAGS += ["dd", "h1", "h2", "pre", "code", "sup", "a href=#x", "b", "br", "del", "nav", "span hidden", "select", "title"]
MARKUP = [f"<{tag}>" for tag in TAGS] + [f"</{tag.split()[0]}>" for tag in TAGS] + ["<!--", "-->", "<input value=x>"]
MAIL = ["Subject: =?utf-8?q?a?=\n", "From: a\n", "Content-Type: multipart/mixed; boundary=b\n", "\n--b\n", "\n--b--\n"]
MAIL += [f"Content-Type: {kind}\n" for kind in ("text/html; charset=utf-16", "message/rfc822", "text/csv; name=a.csv")]
MAIL += ["Content-Transfer-Encoding: base64\n", "Content-Type: multipart/alternative; boundary=b\n", "> ", "<p>"]
MAIL += [
    "Content-Type: text/plain; charset*=x'y'%ff; name*0*=idna''%ff; name*=a\n",
    "Content-Type: text/plain; charset=\n",
]
PIECES = {
    "a.txt": WORDS,
    "a.csv": [*WORDS, ",", ",", ";", '"', "sep=;\n"],
    "a.html": WORDS + MARKUP,
    "a.md": [
        *WORDS,
        *MARKUP,
        "|-|-|\n",
        "```\n",
        "**",
        "~~",
        "[a](#b)",
        "[^1]",
        "![a](b)",
        "> ",
        "---\na: b\n---\n",
        "{#a}",
    ],
    "a.eml": WORDS + MAIL * 3,
}


def texts(name):
    return st.lists(st.sampled_from(PIECES[name]), min_size=5, max_size=80).map("".join)


def check_parts(passage, source):
    assert all(0 <= start < end <= len(passage.text) for start, end, _ in passage.parts)
    assert all(first.end <= second.start for first, second in pairwise(passage.parts))
    assert all(passage.text[start:end] == source[at : at + end - start] for start, end, at in passage.parts)


@pytest.fixture(scope="module")
def shipped():
    return Reader.load(threads=1)


@pytest.mark.parametrize("case", EXPECTED, ids=lambda case: case["file"])
def test_each_ordinary_file_is_answered_right(case, shipped):
    result = Collection.open(FOLDER / case["file"], reader=shipped).ask(case["question"])
    assert " ".join(result["answer"].split()) == case["answer"]
    assert case["answer"] in result["sentence"]


@pytest.mark.parametrize("name", PIECES)
@given(data=st.data())
def test_any_file_gives_parts_that_copy_its_text_and_can_be_located(name, data):
    with suppress(InputError):
        document = pickle.loads(pickle.dumps(read_document(name, data.draw(texts(name)).encode())))
        for passage in document.passages():
            check_parts(passage, document.text)
            excerpt = Excerpt(*json.loads(json.dumps(document.excerpt(passage))))
            for start, end, origin in passage.parts:
                location = document.locate(origin, origin + end - start)
                assert " ".join(passage.text[start:end].split()).removesuffix(":") in location.sentence
                assert excerpt.locate(origin, origin + end - start).place == location.place


@given(texts("a.txt") | st.text())
def test_every_word_of_a_string_can_be_an_answer(text):
    covered = set()
    for passage in text_passages(text) if text else ():
        check_parts(passage, text)
        covered.update(at + step for start, end, at in passage.parts for step in range(end - start))
    assert all(index in covered for index, character in enumerate(text) if character.isalnum())


@pytest.mark.parametrize(
    "text",
    [
        "Note: the mill   was built\tby Ada Fenn",
        "The common allotrope of elemental oxygen on Earth is called dioxygen, O\n2. It is the form "
        "in air, with O\n2 and\nN.\n",
        "The mill at Orrin was built by the miller's daughter Ada\r\nFenn, whose heirs sold it to "
        "the parish in the year\r\n1821.",
    ],
)
def test_one_paragraph_is_read_as_it_is(text):
    assert text_passages(text) == [Passage.whole(text)]


def test_a_long_paragraph_is_cut_only_between_sentences_and_keeps_its_heading():
    sentence = "The mill was built by Ada Fenn in 1821."
    document = read_document("a.md", f"# Orrin\n\n{' '.join([sentence] * 200)}".encode())
    bodies = [passage.text.removeprefix("Orrin.")[1:] for passage in document.passages()]
    assert len(bodies) > 3 and " ".join(bodies) == " ".join([sentence] * 200)


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\ufeff"), max_size=60))
def test_unicode_is_never_taken_for_another_encoding(text):
    assert {decode(text.encode(encoding)) for encoding in ("utf-8", "utf-8-sig", "utf-16")} == {text}


@given(st.lists(st.sampled_from(["Zoë", "€5", "½", "–", "O’Dell", "£", "é", "\r\n", ";"]), min_size=1).map(" ".join))
def test_windows_1252_is_read(text):
    assert decode(text.encode("cp1252")) == text


def zipped(name, content=b"x"):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.doc", b"\xd0\xcf\x11\xe0\0", "a Word 97-2003 file, which is not read; save it as .docx"),
        ("a.doc", b"{\\rtf1 x}", "an RTF file"),
        ("scan.txt", b"\x89PNG\0", "a picture"),
        ("a.odt", zipped("content.xml"), "an OpenDocument text"),
        ("a.zip", zipped("a.txt"), "a zip archive"),
        ("a.docx", zipped("word/a.xml")[:-9], "damaged or cut off"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a", b"\x7fELF\0", "a binary file"),
    ],
)
def test_a_kind_that_is_not_read_is_named(name, content, message):
    with pytest.raises(InputError, match=f"^{name}: .*{message}"):
        read_document(name, content)


def test_a_zipped_kind_is_refused_by_its_unpacked_size(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 10_000)
    with pytest.raises(InputError, match="unpacked file is over the limit"):
        read_document("a.docx", zipped("word/document.xml", b" " * 10_001))


def test_a_gzipped_file_is_of_the_kind_inside(tmp_path):
    (tmp_path / "a.md.gz").write_bytes(gzip.compress(b"By **Ada**"))
    assert read_document(tmp_path / "a.md.gz").text == "By Ada"
