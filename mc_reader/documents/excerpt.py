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
    """Some blocks of a document, in values that JSON can hold. Offsets count in the document's text."""

    blocks: list[tuple[bool, str, str, list[tuple[int, int, str]]]]
    """For each: whether it is a row, its heading, its text from its first span to its last, and its spans."""
    places: list[tuple[int, str]]

    def locate(self, start: int, end: int) -> Location:
        place = next((place for offset, place in reversed(self.places) if offset <= start), self.places[0][1])
        is_row, heading, text, spans = next((each for each in self.blocks if each[3][-1][1] > start), self.blocks[-1])
        first = spans[0][0]
        if is_row:
            cells, last_label = [], ""
            for begin, stop, label in spans:
                cells.append(f"{label}: " * (label not in ("", last_label)) + text[begin - first : stop - first])
                last_label = label
            is_pair = len(cells) == 2 and not last_label
            sentence = f"{cells[0].removesuffix(':')}: {cells[1]}" if is_pair else "; ".join(cells)
        else:
            begin = max(start - first, 0)
            sentence = text[slice(*sentence_around(text, begin, max(min(end - first, len(text)), begin)))]
        return Location(place=place, heading=heading, sentence=" ".join(sentence.split()))
