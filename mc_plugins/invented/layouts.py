"""Facts as Markdown, in the ways that documents set them out."""

import random
from collections.abc import Callable, Iterator

from mc_plugins.invented.facts import Facts, sentence
from mc_plugins.invented.lexicon import WORDS
from mc_plugins.invented.values import capitalized

type Layout = Callable[[Facts, random.Random], str]


def rows(facts: Facts, draw: random.Random) -> str:
    """The names are mostly in the first column."""
    place = draw.choice((0, 0, draw.randint(0, len(facts.headers))))
    names = [draw.choice((capitalized(facts.noun), capitalized(facts.noun), "Name")), *facts.names]
    lines = zip(names, [facts.headers, *facts.cells], strict=True)
    return _table([[*cells[:place], name, *cells[place:]] for name, cells in lines])


def columns(facts: Facts, draw: random.Random) -> str:
    corner = draw.choice(("", "", "Detail", capitalized(facts.noun)))
    return _table([[corner, *facts.names], *map(list, zip(facts.headers, *facts.cells, strict=True))])


def sections(facts: Facts, draw: random.Random) -> str:
    """A heading for each thing, over lines, a list or prose."""
    body = draw.choice((_lines, _bullets, _prose, _prose))
    return "\n\n".join(f"## {name}\n\n{body(facts, index, draw)}" for index, name in enumerate(facts.names))


def nested_lists(facts: Facts, draw: random.Random) -> str:
    return "\n".join("\n  - ".join([f"- {name}", *_fields(facts, index)]) for index, name in enumerate(facts.names))


def named_prose(facts: Facts, draw: random.Random) -> str:
    said = [
        sentence(each, facts.called(name, draw), cell, draw)
        for name, cells in zip(facts.names, facts.cells, strict=True)
        for each, cell in zip(facts.properties, cells, strict=True)
    ]
    return " ".join(draw.sample(said, len(said)))


def form(facts: Facts, draw: random.Random) -> str:
    """Of one thing."""
    named = f"{capitalized(facts.noun)}: {facts.names[0]}"
    pairs = [[capitalized(facts.noun), facts.names[0]], *map(list, zip(facts.headers, facts.cells[0], strict=True))]
    return draw.choice((f"{named}\n{_lines(facts, 0, draw)}",) * 3 + (_table([["", ""], *pairs]),))


def note(facts: Facts, draw: random.Random) -> str:
    """Prose on one thing, which it does not name."""
    return _prose(facts, 0, draw)


def _table(lines: list[list[str]]) -> str:
    header, *body = (f"| {' | '.join(cells)} |" for cells in lines)
    return "\n".join([header, "|---" * len(lines[0]) + "|", *body])


def _fields(facts: Facts, index: int) -> Iterator[str]:
    return map("{}: {}".format, facts.headers, facts.cells[index])


def _lines(facts: Facts, index: int, draw: random.Random) -> str:
    return "\n".join(_fields(facts, index))


def _bullets(facts: Facts, index: int, draw: random.Random) -> str:
    return "\n".join(f"- {field}" for field in _fields(facts, index))


def _prose(facts: Facts, index: int, draw: random.Random) -> str:
    said = [
        sentence(each, draw.choice(("it", f"the {facts.noun}", f"this {facts.noun}")), cell, draw)
        for each, cell in zip(facts.properties, facts.cells[index], strict=True)
    ]
    said += draw.sample(WORDS["aside"], draw.randint(0, 2))
    return " ".join(draw.sample(said, len(said)))
