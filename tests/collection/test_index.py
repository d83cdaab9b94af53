import os
import shutil
import stat
import subprocess
import sys
import zlib

import pytest

from mc_reader import Collection
from mc_reader.collection import records, saved, store, updating
from mc_reader.retrieval.search import SearchIndex
from tests.runs import BIN

MILL, WEIR = "Who built the mill?", "Who designed the weir?"


@pytest.fixture
def read(monkeypatch):
    """The names of the files that are read in this process."""
    names, read_document = [], records.read_document
    monkeypatch.setattr(records, "read_document", lambda p: names.append(os.path.basename(p)) or read_document(p))  # noqa: PTH119
    return names


@pytest.fixture(params=["in memory", "saved", "saved and large", "watched"])
def followed(request, folder, mc_reader, monkeypatch):
    if request.param == "saved and large":
        monkeypatch.setattr(store, "_QUICKLY_REBUILT", 0)
    if request.param == "watched":
        for number in range(60):
            (folder / f"note{number}.txt").write_text(f"Shelf {number} is empty.")
    elif request.param != "in memory":
        mc_reader("index", folder)
    return folder


def answers(collection):
    """Apart from those of the towns, which have mills too."""
    return [each["answer"] * ("towns" not in each.get("file", "")) for each in collection.ask_batch([MILL, WEIR])]


def test_changed_new_and_deleted_files_are_picked_up_at_their_own_cost(followed, reader, read):
    collection = Collection.open(followed, reader)
    for _ in range(3):
        assert answers(collection) == ["Ada Fenn", ""]
    read.clear()
    mill, before = followed / "mill.md", (followed / "mill.md").stat()
    mill.write_text(mill.read_text().replace("Ada Fenn", "Ida Lunn"))
    os.utime(mill, ns=(before.st_atime_ns, before.st_mtime_ns))  # The same size and time, as `cp -p` leaves.
    assert answers(collection) == ["Ida Lunn", ""]
    (followed / "new/deep").mkdir(parents=True)
    assert answers(collection) == ["Ida Lunn", ""]
    (followed / "new/deep/weir.txt").write_text("The weir was designed by Bo Tarn.")
    assert answers(collection) == ["Ida Lunn", "Bo Tarn"]
    mill.unlink()
    assert answers(collection) == ["", "Bo Tarn"]
    assert read == ["mill.md", "weir.txt"]
    fresh = Collection.open(shutil.copytree(followed, followed.with_name("copy")), reader)
    assert collection.ask(WEIR)["score"] == pytest.approx(fresh.ask(WEIR)["score"], abs=1e-3)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux is watched")
@pytest.mark.parametrize("followed", ["watched"], indirect=True)
def test_a_watched_folder_is_not_searched_again_until_it_or_a_links_target_changes(followed, reader, monkeypatch):
    (outside := followed.with_name("weir.txt")).write_text("The weir was designed by Bo Tarn.")
    (followed / "link.txt").symlink_to(outside)
    collection, listings, list_files = Collection.open(followed, reader), [], updating.list_files
    collection.update(), collection.update()
    monkeypatch.setattr(updating, "list_files", lambda *a, **k: listings.append(a) or list_files(*a, **k))
    assert answers(collection) == ["Ada Fenn", "Bo Tarn"] and not listings
    outside.write_text("The weir was designed by Cy Marsh.")
    assert answers(collection) == ["Ada Fenn", "Cy Marsh"]


def test_a_saved_index_spares_all_reading_by_any_path_to_the_folder(folder, reader, mc_reader, read, monkeypatch):
    assert "4 files" in mc_reader("index", folder) and len(read) == 4
    monkeypatch.chdir(folder)
    (link := folder.with_name("link")).symlink_to(folder)
    for path, shown in ((".", "mill.md"), ("../papers//", "../papers/mill.md"), (link, f"{link}/mill.md")):
        assert Collection.open(path, reader).ask(MILL)["file"] == shown
    assert "(0 read, 0 removed)" in mc_reader("index", ".") and len(read) == 4


def test_a_saved_index_also_serves_a_part_of_its_folder_and_several_paths(folder, reader, mc_reader, read):
    mc_reader("index", folder)
    (other := folder.with_name("weir.txt")).write_text("The weir was designed by Bo Tarn.")
    (folder / "towns/0.txt").write_text("Changed.")
    read.clear()
    assert answers(Collection.open([folder / "towns", folder / "mill.md", other], reader)) == ["Ada Fenn", "Bo Tarn"]
    assert read == ["0.txt", "weir.txt"]


def test_a_collection_keeps_its_folder_when_the_program_changes_directory(folder, reader, monkeypatch):
    monkeypatch.chdir(folder.parent)
    collection = Collection.open("papers", reader)
    monkeypatch.chdir(folder / "towns")
    assert collection.ask(MILL)["file"] == str(folder / "mill.md")


def test_nothing_is_saved_unless_asked_and_only_the_owner_can_read_it(folder, cache, mc_reader):
    before = sorted(folder.rglob("*"))
    mc_reader("answer", "-q", MILL, folder)
    assert not cache.exists()
    mc_reader("index", folder)
    made = [cache / "indexes", *(cache / "indexes").rglob("*")]
    assert len(made) > 5 and not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in made)
    assert sorted(folder.rglob("*")) == before


def test_a_deleted_files_text_and_name_leave_the_index(folder, cache, mc_reader):
    def held():
        content = b"".join(path.read_bytes() for path in cache.rglob("*") if path.is_file())
        return [trace in content for trace in (b"Quixotry", b"payroll", zlib.compress(secret.encode(), 1))]

    (folder / "payroll.txt").write_text(secret := "The password is Quixotry.")
    mc_reader("index", folder)
    assert all(held())
    (folder / "payroll.txt").unlink()
    mc_reader("answer", "-q", MILL, folder)
    assert not any(held())


def test_indexes_are_listed_and_removed_even_while_in_use(folder, cache, reader, mc_reader):
    mc_reader("index", folder, folder / "towns")
    collection = Collection.open(folder, reader)
    shutil.rmtree(folder / "towns")
    listed = mc_reader("index", "--list")
    assert f"MB  {folder}\n" in listed and f"{folder / 'towns'} (the folder is gone)" in listed
    mc_reader("index", "--remove", folder, folder / "towns")
    assert collection.ask(MILL)["answer"] == "Ada Fenn"
    assert "No saved" in mc_reader("index", "--list")
    assert not any(path.stat().st_size for path in cache.rglob("*") if path.is_file())
    for arguments, cause in ((["--remove", folder], "no saved index"), ([folder / "mill.md"], "give its folder")):
        with pytest.raises(SystemExit, match=cause):
            mc_reader("index", *arguments)


def test_an_index_of_another_version_is_rebuilt(folder, cache, reader, mc_reader, read, monkeypatch):
    mc_reader("index", folder)
    monkeypatch.setattr(saved, "version", lambda: "next")
    assert Collection.open(folder, reader).ask(MILL)["answer"] == "Ada Fenn" and len(read) == 8
    assert [path.parent.name for path in cache.rglob("*.sqlite")] == ["next"]


@pytest.mark.parametrize("pattern", ["*.sqlite", "meta.json", "*.idx", "*.term"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_damaged_index_is_rebuilt(pattern, kept, folder, cache, reader, mc_reader):
    mc_reader("index", folder)
    for path in cache.rglob(pattern):
        os.truncate(path, int(path.stat().st_size * kept))
    assert Collection.open(folder, reader).ask(MILL)["answer"] == "Ada Fenn"


@pytest.mark.parametrize("step", ["before", "after"])
@pytest.mark.parametrize("rebuilt", [0, 3000])
def test_a_run_that_dies_between_its_commits_leaves_a_usable_index(
    step, rebuilt, folder, reader, mc_reader, monkeypatch
):
    def dying(*arguments):
        if step == "after":
            change(*arguments)
        raise KeyboardInterrupt

    change = SearchIndex.change
    monkeypatch.setattr(store, "_QUICKLY_REBUILT", rebuilt)
    mc_reader("index", folder)
    (folder / "mill.md").rename(folder / "moved.md")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(SearchIndex, "change", dying)
        mc_reader("index", folder)
    (folder / "moved.md").write_text("The weir was designed by Bo Tarn.")
    assert answers(Collection.open(folder, reader)) == ["", "Bo Tarn"]


def test_runs_at_the_same_time_share_one_index_with_an_open_collection(folder, reader, mc_reader, read):
    mc_reader("index", folder)
    collection = Collection.open(folder, reader)
    assert answers(collection) == ["Ada Fenn", ""]
    (folder / "weir.txt").write_text("The weir was designed by Bo Tarn.")
    runs = [subprocess.Popen([BIN / "mc-reader", "index", folder], stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert sorted(run.communicate()[0].rpartition("(")[2][:6] for run in runs) == ["0 read", "1 read"]
    assert answers(collection) == ["Ada Fenn", "Bo Tarn"] and "weir.txt" not in read


def test_a_faulty_file_is_named_once_and_read_again_only_if_that_may_help(folder, reader, read, monkeypatch):
    (folder / "broken.pdf").write_text("%PDF-1.4 and no more")
    (folder / "weir.html").write_text("<p>The weir was designed by Bo Tarn.")
    warnings = []
    with monkeypatch.context() as patch:
        patch.setattr("mc_reader.documents.html.blocks", lacking_its_library)
        collection = Collection.open(folder, reader, warn=warnings.append)
        assert answers(collection) == ["Ada Fenn", ""] and len(collection.faults) == 2
    assert answers(collection) == ["Ada Fenn", "Bo Tarn"]
    assert len(warnings) == 2 and "broken.pdf" in collection.faults[0] and read.count("broken.pdf") == 1


def lacking_its_library(content):
    from mc_reader.extras import needing

    with needing("documents"):
        raise ModuleNotFoundError(name="a parser")


def test_other_processes_read_the_same_and_confinement_holds_on_a_shared_index(folder, reader, mc_reader, read):
    (outside := folder.with_name("weir.txt")).write_text("The weir was designed by Bo Tarn.")
    (folder / "link.txt").symlink_to(outside)
    served = Collection.open(folder, reader, confined=True, isolated=True)
    assert answers(served) == ["Ada Fenn", ""] and not read
    mc_reader("index", folder)
    served = Collection.open(folder, reader, confined=True)
    assert answers(Collection.open(folder, reader)) == ["Ada Fenn", "Bo Tarn"]
    assert answers(served) == ["Ada Fenn", ""]


def test_an_empty_folder_opens_and_any_file_name_is_kept(tmp_path, cache, reader, mc_reader):
    (empty := tmp_path / "empty").mkdir()
    mc_reader("index", empty)
    collection = Collection.open(empty, reader)
    assert collection.ask(MILL) == {"id": None, "answer": "", "start": 0, "end": 0, "score": 1.0}
    (path := empty / os.fsdecode(b"caf\xe9 'n\".txt")).write_text("The mill was built by Ada Fenn.")
    assert collection.ask(MILL)["file"] == str(path)
