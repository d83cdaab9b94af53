"""The parts of an Office file and the links between them. XML is streamed, so only a paragraph or row is in memory."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Container, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, iterparse

from mc_reader import limits
from mc_reader.errors import InputError

_READINGS = 4  # Of the whole file. A part that many links lead to must not make the time quadratic.
# `zipfile` raises the last three for an unknown method, an encrypted member and a wrong offset.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ParseError, LookupError, OSError, RuntimeError, ValueError)


class Link(NamedTuple):
    kind: str
    """The last word of the relationship's type, such as "styles"."""
    part: str


class Package:
    """Tags lose their namespaces, which differ between Office's "Transitional" and "Strict" forms."""

    def __init__(self, content: bytes) -> None:
        with _reporting_damage():
            self._archive = zipfile.ZipFile(io.BytesIO(content))
        self._members = {member.filename.replace("\\", "/").lower(): member for member in self._archive.infolist()}
        # `zipfile` gives no more of a member than its stated size.
        size = sum(member.file_size for member in self._members.values())
        limits.check_limit(size, limits.MAX_UNPACKED_BYTES, "the unpacked file", "bytes")
        self._links: dict[str, dict[str, Link]] = {}
        self._unread = _READINGS * size
        self.main = next(iter(self.linked("", "officeDocument")), "")
        if not self.main:
            raise InputError("the file is damaged or cut off (it names no main part)")

    def links(self, part: str) -> dict[str, Link]:
        """By their ids."""
        if part not in self._links:
            folder, name = posixpath.split(part)
            listing = posixpath.join(folder, "_rels", f"{name}.rels")
            self._links[part] = {
                link.get("Id", ""): Link(
                    link.get("Type", "").rpartition("/")[2],
                    posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target", "")))).lstrip("/"),
                )
                for link in (self.elements(listing, {"Relationship"}) if listing.lower() in self._members else ())
            }
        return self._links[part]

    def linked(self, part: str, kind: str) -> list[str]:
        parts = dict.fromkeys(link.part for link in self.links(part).values() if link.kind == kind)
        return [name for name in parts if name.lower() in self._members]

    def follow(self, part: str, element: Element, name: str = "id") -> str:
        """The part that an attribute of `element` links to."""
        link = self.links(part).get(attribute(element, name))
        if link is None:
            raise InputError(f"the file is damaged or cut off (a link in {part} leads nowhere)")
        return link.part

    def linked_elements(self, part: str, kind: str, tags: Container[str]) -> Iterator[Element]:
        for name in self.linked(part, kind):
            yield from self.elements(name, tags)

    def elements(self, part: str, tags: Container[str], ends: Container[str] = ()) -> Iterator[Element]:
        """The outermost elements with one of `tags`, whole, and those with one of `ends`, emptied, where they end."""
        if part.lower() not in self._members:
            raise InputError(f"the file is damaged or cut off (it lacks {part})")
        member = self._members[part.lower()]
        self._unread -= member.file_size
        if self._unread < 0:
            raise InputError(f"the file is damaged (it links to {part} again and again)")
        with _reporting_damage(), self._archive.open(member) as stream:
            above: list[Element] = []
            wanted = None
            for event, element in iterparse(stream, ("start", "end")):
                if event == "start":
                    element.tag = _local(element.tag)
                    above.append(element)
                    if wanted is None and element.tag in tags:
                        wanted = element
                    if len(above) > limits.MAX_NESTING:
                        limits.check_limit(len(above), limits.MAX_NESTING, "the nesting", "levels")
                    continue
                above.pop()
                if wanted is None or wanted is element:
                    if wanted is element or element.tag in ends:
                        yield element
                    wanted = None
                    if above:
                        above[-1].remove(element)


def attribute(element: Element | None, name: str = "val") -> str:
    """One that has a namespace, as all of Word's do."""
    if element is not None:
        for key, value in element.items():
            if _local(key) == name != key:
                return value
    return ""


def integer(text: str | None, default: int = 0) -> int:
    return int(text) if text and len(text) < 19 and text.removeprefix("-").isdecimal() else default


def is_true(text: str | None) -> bool:
    return text in ("1", "true", "on")


@lru_cache(maxsize=4096)
def _local(name: str) -> str:
    return name.rpartition("}")[2]


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"the file is damaged or cut off ({error})") from None
