"""The text of one block of HTML or Markdown: its white space, line breaks and raised marks."""

import re
from collections.abc import Mapping
from typing import Any

from mc_reader.documents.blocks import Block, Role, tidy
from mc_reader.documents.lines import is_field, runs_on
from mc_reader.documents.typography import raised

_BRACKETED = re.compile(r"(?:\[[^\]]{1,30}\])+|,?")
_LINKED_MARK = re.compile(r"\[\w{1,3}\]|[*\u2020\u2021\xb6\xa7#\u21a9\ufe0e\U0001f517\uf0c1]{1,2}")
_NUMBERING = re.compile(r"[\d.\s]*")
_BARS = re.compile(r"\s*+(?:[|\xb7\u2022\xbb\u203a>\[\]]\s*+){2,}")
_SET_APART = {"button", "label", "input", "select"}
_LONGEST_MARK = 12  # In pieces.
_LINE_BREAK = ""


class InlineText:
    def __init__(self) -> None:
        self.has_text = False
        self._pieces: list[str] = []
        """An empty one is a `<br>`."""
        self._lines: list[int] = []
        self._marks: list[tuple[int, str]] = []
        """For each open `<sup>` and `<a>`: its first piece, and the address that it links to."""
        self._last_link_end = self._last_linked = -1
        self._bold = 0
        self.is_bold = True
        """Whether all of the text is."""
        self._unlinked: list[str] = []
        self._link_count = self._outward_count = 0

    def add(self, text: str, line: int) -> None:
        if text and (self.has_text or not text.isspace()):
            self.has_text = True
            self.is_bold = self.is_bold and (self._bold > 0 or text.isspace())
            self._pieces.append(text)
            self._lines.append(line)
            if not (href := self._marks[-1][1] if self._marks else ""):
                self._unlinked.append(text)
            elif not text.isspace():
                self._link_count += 1
                self._outward_count += not href.startswith("#")

    def is_navigation(self, in_list: bool) -> bool:
        """Whether the text is a bar of links, or an entry of the page's own table of contents."""
        if not self._link_count:
            return False
        between = "".join(self._unlinked)
        if in_list and not self._outward_count:
            return _NUMBERING.fullmatch(between) is not None
        return self._link_count > 2 and _BARS.fullmatch(between) is not None

    def start(self, tag: str, attributes: Mapping[str, Any]) -> None:
        if tag == "br" and self.has_text:
            self._pieces.append(_LINE_BREAK)
            self._lines.append(self._lines[-1])
        elif tag in ("b", "strong"):
            self._bold += 1
        elif tag in _SET_APART or (tag == "a" and self._last_link_end == len(self._pieces)):
            self._space()
        if tag in ("a", "sup"):
            self._marks.append((len(self._pieces), attributes.get("href") or ""))

    def end(self, tag: str) -> None:
        if tag in ("b", "strong"):
            self._bold -= 1
        elif tag in _SET_APART:
            self._space()
        elif tag in ("a", "sup"):
            first, href = self._marks.pop()
            if is_linked := "#" in href:
                self._last_linked = first
            if 0 < len(self._pieces) - first <= _LONGEST_MARK:
                if tag == "sup":
                    self._raise(first, self._last_linked >= first or any("#" in each for _, each in self._marks[-1:]))
                elif is_linked and _LINKED_MARK.fullmatch("".join(self._pieces[first:]).strip()):
                    self._replace(first, "")
                else:
                    self._last_link_end = len(self._pieces)

    def take(self) -> list[Block]:
        """The blocks of the text so far."""
        pieces, lines = self._pieces, self._lines
        self.has_text, self._pieces, self._lines, self._unlinked, self.is_bold = False, [], [], [], True
        self._last_link_end = self._last_linked = -1
        self._link_count = self._outward_count = 0
        if len(pieces) == 1 and "\n" not in pieces[0]:
            return [_block([(text, lines[0])])] if (text := tidy(pieces[0])) else []
        return [_block(shown) for shown in _paragraphs(_shown_lines(pieces, lines))]

    def _space(self) -> None:
        if self.has_text:
            self.add(" ", self._lines[-1] + self._pieces[-1].count("\n"))

    def _raise(self, first: int, is_linked: bool) -> None:
        """A power is written raised and a footnote's mark is left out, so that neither joins the number before it."""
        mark = "".join(self._pieces[first:])
        if not first:  # It opens the note itself.
            self._replace(first, f"{mark} ")
        elif _BRACKETED.fullmatch(mark.strip()):
            self._replace(first, " " * mark[-1:].isspace())
        else:
            self._replace(first, raised("" if is_linked else self._pieces[first - 1], mark))

    def _replace(self, first: int, text: str) -> None:
        line = self._lines[first]
        del self._pieces[first:], self._lines[first:]
        self.has_text = bool(self._pieces)
        if text:
            self.has_text = True
            self._pieces.append(text)
            self._lines.append(line)


def _shown_lines(pieces: list[str], lines: list[int]) -> list[tuple[str, int, int]]:
    """For each line of the source, and after each `<br>`: its text, its number, and how many `<br>` precede it."""
    shown: list[tuple[str, int, int]] = []
    held: list[str] = []
    number = breaks = 0

    def close() -> None:
        nonlocal breaks
        if text := tidy("".join(held)):
            shown.append((text, number, breaks))
            breaks = 0
        held.clear()

    for piece, line in zip(pieces, lines, strict=True):
        if piece == _LINE_BREAK:
            close()
            breaks += 1
            continue
        for index, part in enumerate(piece.split("\n")):
            if index or (line != number and part[:1].isspace()):
                close()
            if part and not part.isspace() and not (held and held[0].strip()):
                held.clear()
                number = line + index
            if part:
                held.append(part)
    close()
    return shown


def _paragraphs(shown: list[tuple[str, int, int]]) -> list[list[tuple[str, int]]]:
    """A `<br>` parts two blocks unless a sentence runs over it. In Markdown, fields are often typed with none."""
    width = max((len(text) for text, _, _ in shown), default=0)
    paragraphs: list[list[tuple[str, int]]] = []
    for text, number, breaks in shown:
        if not paragraphs or breaks > 1:
            joins = False
        elif breaks:
            joins = runs_on(paragraphs[-1][-1][0], text, max(width, 80))
        else:
            joins = not (is_field(paragraphs[-1][0][0]) and is_field(text) and text[0].isupper())
        if not joins:
            paragraphs.append([])
        paragraphs[-1].append((text, number))
    return paragraphs


def _block(lines: list[tuple[str, int]]) -> Block:
    text, first = lines[0]
    breaks, offset = [], len(text) + 1
    for line, number in lines[1:]:
        breaks.append((offset, number))
        offset += len(line) + 1
    role: Role = "field" if is_field(text) and not text.endswith(":") else "paragraph"
    text = " ".join([line for line, _ in lines])
    return Block(text=text, number=first, role=role, breaks=tuple(breaks))
