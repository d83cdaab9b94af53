"""What one invented document says, before it is laid out."""

import random
from dataclasses import dataclass

from mc_plugins.invented.lexicon import SUBJECTS, WORDS, Property
from mc_plugins.invented.values import capitalized, value, values

_PLAIN_QUESTIONS = ["What is the # of %", "What # does % have", "What is the # for %", "% #", "# of %"]


@dataclass(frozen=True)
class Facts:
    """A few things of one kind. `cells` has a row for each of `names`, and a column for each of `properties`."""

    noun: str
    names: list[str]
    sort: str
    """Of the names."""
    properties: list[Property]
    headers: list[str]
    cells: list[list[str]]
    unsaid: list[Property]
    """What else such things have."""

    @classmethod
    def drawn(cls, things: int, draw: random.Random) -> "Facts":
        subject = draw.choice(SUBJECTS)
        picked = draw.sample(subject.properties, draw.randint(3, 7 if things == 1 else 5))
        picked += [_made_up(draw.choice(subject.properties).sort, draw) for _ in range(draw.choice((0, 0, 1, 2)))]
        draw.shuffle(picked)
        by_header = {draw.choice(each.headers): each for each in picked}
        names = list(dict.fromkeys(values(subject.sort, things, draw)))
        columns = [values(each.sort, len(names), draw) for each in by_header.values()]
        unsaid = [each for each in subject.properties if each not in picked and not set(each.headers) & set(by_header)]
        return cls(
            noun=draw.choice(subject.nouns),
            names=names,
            sort=subject.sort,
            properties=list(by_header.values()),
            headers=list(by_header),
            cells=[list(row) for row in zip(*columns, strict=True)],
            unsaid=unsaid,
        )

    def called(self, name: str, draw: random.Random) -> str:
        """How a question or a sentence speaks of a thing."""
        joined = f"{self.noun} {name}" if name[-1].isdigit() else f"the {name} {self.noun}"
        return name if self.sort in ("person", "company") else draw.choice((name, joined))

    def stranger(self, draw: random.Random) -> str | None:
        """The name of a thing that is not among them, unless the draw gives one that shares a word with theirs."""
        name = value(self.sort, draw)
        return None if set(name.lower().split()) & set(" ".join(self.names).lower().split()) else name


def question(asked: Property, header: str, thing: str, draw: random.Random) -> str:
    wording = draw.choice(asked.questions if draw.random() < 0.8 else _PLAIN_QUESTIONS)
    return capitalized(wording.replace("%", thing).replace("#", header.lower(), 1)) + "?"


def sentence(said: Property, thing: str, cell: str, draw: random.Random) -> str:
    wording = draw.choice(said.sentences)
    text = cell.join(part.replace("%", thing) for part in wording.split("@"))
    if draw.random() < 0.4:
        text = f"{text} {draw.choice(WORDS['ending'])}".replace(" ,", ",")
    if draw.random() < 0.2:
        text = f"{draw.choice(WORDS['opening'])} {text}"
    return (text if text.startswith(cell) else capitalized(text)).removesuffix(".") + "."


def _made_up(sort: str, draw: random.Random) -> Property:
    """A header that no list has, so that the network learns to match headers and not to remember them."""
    header = " ".join(value(draw.choice(("term", "noun", "made")), draw) for _ in range(draw.randint(1, 2)))
    sentences = [f"the {header} of % is @", f"% has @ as its {header}"]
    return Property(sort, [capitalized(header)], _PLAIN_QUESTIONS, sentences)
