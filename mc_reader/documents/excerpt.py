"""Where an answer is: its place, its heading, and its sentence or row."""

from dataclasses import dataclass
from typing import NamedTuple

from mc_reader.text.sentences import sentence_around


@dataclass(frozen=True, kw_only=True)
class Location:
    place: str
    """Such as "line 12" or "page 3"."""
    heading: str
    """The headings above, outermost first, joined by " > "."""
    sentence: str
    """The whole sentence, or the whole row with its headers."""


class Excerpt(NamedTuple):
    """Some neighbouring blocks of a document, in values that JSON can hold. Offsets count in the document's text."""

    offset: int
    text: str
    blocks: list[tuple[bool, str, list[tuple[int, int, str]]]]
    """For each: whether it is a row, its heading, and its spans."""
    places: list[tuple[int, str]]

    def locate(self, start: int, end: int) -> Location:
        place = next((place for offset, place in reversed(self.places) if offset <= start), self.places[0][1])
        is_row, heading, spans = next((block for block in self.blocks if block[2][-1][1] > start), self.blocks[-1])
        if is_row:
            cells, last_label = [], ""
            for begin, stop, label in spans:
                text = self._between(begin, stop)
                cells.append(f"{label}: {text}" if label and label != last_label else text)
                last_label = label
            sentence = "; ".join(cells)
        else:
            first = spans[0][0]
            whole = self._between(first, spans[-1][1])
            sentence = whole[slice(*sentence_around(whole, start - first, end - first))]
        return Location(place=place, heading=heading, sentence=" ".join(sentence.split()))

    def _between(self, start: int, end: int) -> str:
        return self.text[start - self.offset : end - self.offset]
