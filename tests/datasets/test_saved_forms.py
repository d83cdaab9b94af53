"""One table, as people and spreadsheets save it."""

import gzip

import pytest

from mc_reader.datasets.dataset import read_dataset
from mc_reader.datasets.example import Span
from mc_reader.errors import InputError

CLEAN = 'context,question,answer\n"Zoë built it, in 1821.",Who built it?,Zoë\n'


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "Mill labels,,\n,,\n" + CLEAN + ",,\n\n",
        "sep=;\nContext;QUESTION;Answer Text\nZoë built it, in 1821.;Who built it?;Zoë;;\n",
        'answer\tquestion\tpassage\tnotes\nZoë\tWho built it?\tZoë built it, in 1821.\t"odd\n',
        CLEAN.replace(",Zoë", ", zoë "),
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_each_form_gives_the_clean_result(text, pack, tmp_path):
    (tmp_path / "labels.csv").write_bytes(pack(text.encode()))
    (example,) = read_dataset(tmp_path / "labels.csv").examples
    assert (example.passage, example.question) == ("Zoë built it, in 1821.", "Who built it?")
    assert example.answers == (Span("Zoë", 0),)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.encode("utf-16-le"), "the text is not UTF-8"),
        (CLEAN.replace('"', "").encode(), "line 2: 4 cells under a header of 3"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-5], "the gzip data is damaged or cut off"),
    ],
)
def test_an_ambiguous_file_gets_its_cause(content, cause, tmp_path):
    (tmp_path / "labels.csv").write_bytes(content)
    with pytest.raises(InputError, match=f"labels.csv: {cause}"):
        read_dataset(tmp_path / "labels.csv")
