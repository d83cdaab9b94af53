import pytest

from mc_reader.documents.extraction import read_document


@pytest.mark.parametrize(
    "content",
    [
        "<p>Zoë and Muve 👨‍💻 ✅</p>".encode(),
        "<p>Zoë and Muve</p>".encode("utf-16"),
        '<meta charset="windows-1252"><p>Zoë and Muve</p>'.encode("cp1252"),
    ],
)
def test_html_is_utf8_unless_it_says_otherwise(content):
    assert read_document("page.html", content).text.split()[:3] == ["Zoë", "and", "Muve"]


def test_blocks_are_kept_apart_and_inline_markup_splits_no_word():
    assert (
        read_document("page.html", b"<li>Cor<b>vel</b><li>mill race<p>weir").text.strip() == "Corvel\nmill race\nweir"
    )


def test_a_line_of_a_code_block_has_its_own_number():
    document = read_document("notes.md", b"Title\n\n```\none\ntwo\n```\n")
    assert document.place(document.text.index("two")) == "line 5"
