"""Every input gives a result or an `InputError`. HYPOTHESIS_PROFILE=fuzz makes this a long run."""

import gzip
import json
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mc_plugins.data.vector_files import read_vectors
from mc_reader.datasets.dataset import read_dataset
from mc_reader.datasets.request_files import requests_in
from mc_reader.datasets.requests import Request
from mc_reader.datasets.squad_output import to_squad
from mc_reader.documents.extraction import read_document
from mc_reader.errors import InputError
from tests.runs import CASES, python

KEYS = "data paragraphs qas context question id answers text answer_start start end title annotations result value"
KEYS += " is_impossible detected_answers char_spans answer version was_cancelled"
KEYS += " label entities start_offset spans _task_hash meta fields responses values status a.responses annotation_id"
KEYS += " labels choices from_name file a_score aliases read_as parts"
leaves = (
    st.none()
    | st.booleans()
    | st.integers(-2, 9)
    | st.floats()
    | st.sampled_from(["", "ab", "ab cd", "\ud83d", "1", "accept"])
)
keys = st.sampled_from(KEYS.split())
values = st.recursive(leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4))
records = st.dictionaries(keys, values, max_size=3).map(lambda more: {"context": "ab cd", "question": "q", **more})
SEEDS = [path.read_bytes() for path in sorted(CASES.glob("*/*")) if path.stat().st_size < 8000]


@st.composite
def damaged(draw, seeds):
    content = bytearray(draw(st.sampled_from(seeds)))
    for _ in range(draw(st.integers(0, 3))):
        at = draw(st.integers(0, len(content)))
        insert = draw(st.binary(max_size=3) | st.sampled_from([b'"', b",", b"\n", b"[", b"-1", b"null", b"<p>", b"\t"]))
        content[at : at + draw(st.integers(0, 12))] = insert
    return bytes(content)


@given(damaged(SEEDS) | st.lists(records | values, max_size=3).map(lambda value: json.dumps(value).encode()))
def test_files_of_data_requests_and_vectors(content):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "file")).write_bytes(content)
        with suppress(InputError):
            dataset = read_dataset(path)
            assert len({example.id for example in dataset.examples}) == len(dataset.examples)
            for example in dataset.examples:
                assert all(example.passage[span.start : span.end] == span.text for span in example.answers)
            json.dumps(to_squad(dataset), ensure_ascii=False).encode()
        with suppress(InputError):
            assert all(isinstance(request, Request | InputError) for request in requests_in(path))
        with suppress(InputError):
            vectors = read_vectors(path)
            assert len(vectors.words) == len(vectors.table)


PAGES = [
    b"<!doctype html><p>One<br>two &amp; <b>three</b><!-- x --><table><td>4",
    b"# One\n\n> two *three*\n\n|a|\n|-|\n|b|",
]


@given(damaged(PAGES), st.sampled_from(["a.html", "a.md", "a.txt", "a.pdf"]))
def test_documents(content, name):
    with suppress(InputError):
        document = read_document(name, content)
        assert not document.text.encode() or document.place(len(document.text) - 1).split()[1].isdigit()


UNDER_A_MEMORY_CAP = """
import resource, sys
from mc_reader.errors import InputError
from mc_reader.datasets.dataset import read_dataset
resource.setrlimit(resource.RLIMIT_DATA, (2**28, 2**28))
try:
    read_dataset(sys.argv[1])
except InputError as error:
    print(error)
"""


@pytest.mark.parametrize(
    ("content", "limit"),
    [(gzip.compress(b" " * 2**24) * 65, "1,073,741,824 bytes"), (b"[" * 10**7, "100 levels")],
    ids=["gzip", "nesting"],
)
def test_input_past_a_limit_is_refused_in_little_memory(content, limit, tmp_path):
    (tmp_path / "file").write_bytes(content)
    assert f"over the limit of {limit}" in python(UNDER_A_MEMORY_CAP, tmp_path / "file")
