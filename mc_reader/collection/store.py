"""An index: the files' records in SQLite, and a search index that is made from them."""

import json
import os
import shutil
import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mc_reader.collection.records import Record, Row, entry_of
from mc_reader.retrieval.entries import Entry
from mc_reader.retrieval.search import SearchIndex
from mc_reader.retrieval.words import WORD, Words

DATABASE = "records.sqlite"
_SETUP = """
PRAGMA page_size = 16384;
PRAGMA auto_vacuum = FULL;
BEGIN;
CREATE TABLE files (id INTEGER PRIMARY KEY, name BLOB UNIQUE, stamp TEXT, fault TEXT, notices TEXT, size INTEGER);
CREATE TABLE texts (file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE, packed BLOB);
CREATE TABLE entries (
    number INTEGER PRIMARY KEY AUTOINCREMENT, file INTEGER REFERENCES files ON DELETE CASCADE,
    key INTEGER, size INTEGER, words BLOB, content TEXT
);
CREATE INDEX entries_of_file ON entries (file);
-- The search index has the entries up to `searched`, and those in `removed`. It still holds `dead` removed ones unseen.
CREATE TABLE removed (number INTEGER PRIMARY KEY);
CREATE TRIGGER removing AFTER DELETE ON entries BEGIN INSERT INTO removed VALUES (old.number); END;
CREATE TABLE state (searched INTEGER, dead INTEGER);
INSERT INTO state VALUES (0, 0);
COMMIT;
"""
_QUICKLY_REBUILT = 3000
_MOST_DEAD = 0.2


class Known(NamedTuple):
    stamp: str
    fault: str
    notices: list[str]
    size: int
    """Its number of entries."""


class Store:
    """In `folder`, or else in memory. Its user keeps other threads and processes out.

    The records are committed first and the search index follows, in steps that can be repeated. So a process that is
    killed at any point leaves an index that the next one completes.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._search: SearchIndex | None = None
        self._is_behind = True
        self._database = sqlite3.connect(folder / DATABASE if folder else ":memory:", check_same_thread=False)
        self._database.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY")
        if not self._value("SELECT count(*) FROM sqlite_master"):
            self._database.executescript(_SETUP)
        self._version = self._value("PRAGMA data_version")

    def close(self) -> None:
        self._database.close()
        self._search = None

    def changed_by_others(self) -> bool:
        """Since the last call."""
        before, self._version = self._version, self._value("PRAGMA data_version")
        if before != self._version:
            self._search, self._is_behind = None, True
        return before != self._version

    def files(self) -> dict[str, Known]:
        rows = self._database.execute("SELECT name, stamp, fault, notices, size FROM files")
        return {
            os.fsdecode(name): Known(stamp, fault, json.loads(notices) if notices else [], size)
            for name, stamp, fault, notices, size in rows
        }

    def change(self, added: Iterable[tuple[str, str, Record]], removed: Iterable[str] = ()) -> None:
        """Takes (name, stamp, record), of files that are not stored or are among `removed`."""
        self._is_behind = True
        with self._database as database:
            database.executemany("DELETE FROM files WHERE name = ?", ([os.fsencode(name)] for name in removed))
            for name, stamp, record in added:
                notices = json.dumps(record.notices) if record.notices else ""
                facts = (os.fsencode(name), stamp, record.fault, notices, len(record.rows))
                file = database.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?)", facts).lastrowid
                database.execute("INSERT INTO texts VALUES (?, ?)", (file, record.packed_text))
                rows = ((file, *row) for row in record.rows)
                database.executemany("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?)", rows)

    @property
    def is_saved(self) -> bool:
        return self._folder is not None

    def record(self, name: str, stamp: str) -> Record | None:
        """If the file is stored with this stamp, and could be read."""
        query = "SELECT id, notices FROM files WHERE name = ? AND stamp = ? AND fault = ''"
        for file, notices in self._database.execute(query, (os.fsencode(name), stamp)).fetchall():
            query = "SELECT key, size, words, content FROM entries WHERE file = ? ORDER BY number"
            rows = [Row(*row) for row in self._database.execute(query, [file])]
            return Record(rows=rows, packed_text=self.packed_text(name), notices=json.loads(notices or "[]"))
        return None

    def packed_text(self, name: str) -> bytes:
        return self._value("SELECT packed FROM texts JOIN files ON file = id WHERE name = ?", os.fsencode(name))

    def sizes(self) -> Iterable[tuple[int, int, int]]:
        query = "SELECT number, key, entries.size FROM files CROSS JOIN entries ON file = id ORDER BY name"
        return self._database.execute(query)

    def words(self, numbers: Sequence[int]) -> list[Words]:
        query = "SELECT number, words FROM entries WHERE number IN (SELECT value FROM json_each(?))"
        found = dict(self._database.execute(query, [json.dumps(numbers)]))
        return [np.frombuffer(found[number], WORD) for number in numbers]

    def entry(self, number: int) -> Entry:
        query = "SELECT name, words, content FROM entries JOIN files ON file = id WHERE number = ?"
        [(name, words, content)] = self._database.execute(query, [number])
        return entry_of(os.fsdecode(name), words, content)

    @property
    def search(self) -> SearchIndex:
        if self._search is None or self._is_behind:
            self._search = self._caught_up()
            self._is_behind = False
        return self._search

    def _caught_up(self) -> SearchIndex:
        database, place = self._database, self._folder and self._folder / "search"
        [(searched, dead)] = database.execute("SELECT * FROM state")
        removed = [number for (number,) in database.execute("SELECT number FROM removed")]
        size, last = self._value("SELECT total(size) FROM files"), self._value("SELECT max(number) FROM entries") or 0
        search, dead = self._search or (place and searched and SearchIndex.open(place)), dead + len(removed)
        # tantivy only hides what is removed. Starting again erases it, and is done when that costs little for each.
        if not search or (removed and (size < _QUICKLY_REBUILT or dead > _MOST_DEAD * size)):
            with database:
                database.execute("UPDATE state SET searched = 0")
            search = self._search = None  # Windows does not delete files that are open.
            if place and place.exists():
                shutil.rmtree(place)
            search, searched, dead, removed = SearchIndex.new(place), 0, 0, []
        elif not removed and last <= searched:
            return search
        rows = database.execute("SELECT number, key, words FROM entries WHERE number > ?", [searched])
        search.change(((number, key, np.frombuffer(words, WORD)) for number, key, words in rows), removed, searched + 1)
        with database:
            database.execute("UPDATE state SET searched = ?, dead = ?", (last, dead))
            database.execute("DELETE FROM removed")
        return search

    def _value(self, query: str, *values: object) -> Any:
        [(value,)] = self._database.execute(query, values)
        return value
