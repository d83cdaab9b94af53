import pytest

from mc_reader import Reader
from tests.runs import DEV


@pytest.fixture(scope="session")
def reader():
    return Reader.load(threads=1)


@pytest.fixture(scope="session")
def paragraphs():
    return list(dict.fromkeys(example.passage for example in DEV))


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MC_READER_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def folder(tmp_path, paragraphs, cache):
    """Too much text to be read whole."""
    place = tmp_path / "papers"
    (place / "towns").mkdir(parents=True)
    for number in range(3):
        (place / f"towns/{number}.txt").write_text("\n\n".join(paragraphs[number::3]))
    (place / "mill.md").write_text("# Corvel\n\n## The mill\n\nIt is tall.\nThe mill was built by Ada Fenn in 1821.\n")
    return place
