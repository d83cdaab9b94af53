"""Questions on the invented documents, which are read as a user's would be."""

import random
import re
from collections.abc import Iterator
from itertools import count

from mc_plugins.invented import layouts
from mc_plugins.invented.facts import Facts, question
from mc_plugins.invented.lexicon import WORDS
from mc_plugins.invented.values import capitalized
from mc_reader.datasets.example import Example, Span
from mc_reader.datasets.joined import Joined
from mc_reader.documents.extraction import read_document

_OF_ONE_THING: list[layouts.Layout] = [layouts.form, layouts.note]
_LAYOUTS = [layouts.rows, layouts.columns, layouts.sections, *_OF_ONE_THING] * 3
_LAYOUTS += [layouts.nested_lists, layouts.named_prose]
_QUESTIONS = 3
_UNSAID_SHARE, _ABSENT_SHARE, _BACKWARDS_SHARE = 0.1, 0.06, 0.25
_BACKWARDS = [
    "Which {noun} has the {header} {cell}?",
    "For which {noun} is the {header} {cell}?",
    "Whose {header} is {cell}?",
    "What {noun} has a {header} of {cell}?",
    "{cell} is the {header} of which {noun}?",
    "Which {noun} has {cell}?",
]


def examples(seed: int) -> Iterator[Example]:
    """Without end. About one in six has no answer."""
    draw = random.Random(seed)
    for number in count():
        layout = draw.choice(_LAYOUTS)
        facts = Facts.drawn(1 if layout in _OF_ONE_THING else draw.randint(2, 5), draw)
        title = draw.choice(("", f"# {capitalized(facts.noun)}\n\n", f"# {draw.choice(WORDS['title'])}\n\n"))
        document = read_document("invented.md", (title + layout(facts, draw)).encode())
        joined = Joined(list(document.passages()))
        drawn = dict.fromkeys(_asked(facts, layout, draw) for _ in range(_QUESTIONS))
        for index, (asked, answer, cell) in enumerate(drawn):
            span = _span(answer, cell, document.text, joined) if answer else None
            if span or not answer:
                answers, name = (span,) if span else (), f"invented-{number}"
                yield Example(f"{name}-{index}", joined.text, asked, answers, article=name, passages=joined.passages)


def _span(answer: str, cell: str, text: str, joined: Joined) -> Span | None:
    """The copy of the answer that is read last before the cell. None if the document has either in several places."""
    answers, cells = (
        [Span(each, found.start()) for found in re.finditer(rf"(?<![\w.,/:@+-]){re.escape(each)}(?![.,/:@-]?\w)", text)]
        for each in (answer, cell)
    )
    if len(answers) != 1 or len(cells) != 1 or not (place := joined.moved(cells[0])):
        return None
    return min(joined.copies(answers[0]), key=lambda copy: (copy.start > place.start, -copy.start), default=None)


def _asked(facts: Facts, layout: layouts.Layout, draw: random.Random) -> tuple[str, str, str]:
    """A question, its answer and the cell that it is about. Those two are empty if the document has no answer."""
    row, column = draw.randrange(len(facts.names)), draw.randrange(len(facts.headers))
    name, asked, header, cell = (
        facts.names[row],
        facts.properties[column],
        facts.headers[column],
        facts.cells[row][column],
    )
    thing = facts.called(name, draw)
    if layout is layouts.note or (layout is layouts.form and draw.random() < 0.7):
        thing = draw.choice((f"the {facts.noun}", f"the {facts.noun}", f"this {facts.noun}", "it"))
    if draw.random() < _UNSAID_SHARE and facts.unsaid:
        unsaid = draw.choice(facts.unsaid)
        return question(unsaid, draw.choice(unsaid.headers), thing, draw), "", ""
    if layout not in _OF_ONE_THING and draw.random() < _ABSENT_SHARE and (other := facts.stranger(draw)):
        return question(asked, header, facts.called(other, draw), draw), "", ""
    if layout not in _OF_ONE_THING and draw.random() < _BACKWARDS_SHARE:
        return draw.choice(_BACKWARDS).format(noun=facts.noun, header=header.lower(), cell=cell), name, cell
    return question(asked, header, thing, draw), cell, cell
