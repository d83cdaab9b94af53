"""A question as a person in a hurry might type it, and a passage as it stands in a document."""

import random
from dataclasses import replace
from urllib.parse import unquote

import numpy as np

from mc_plugins.data.corpus import Question
from mc_plugins.data.labelling import Labelled
from mc_reader.text import shapes
from mc_reader.text.tokenizer import Tokenizer
from mc_reader.text.tokens import Tokens
from mc_reader.text.windows import Window

_FILLERS = {"a", "an", "the", "is", "are", "was", "were", "do", "does", "did", "has", "have", "what", "which", "of"}
_SHORTEST_MISTYPED = 5


def reworded(question: Question, tokenizer: Tokenizer, chance: random.Random) -> Question:
    """In lower case and, two times in three, as keywords or with a typo."""
    words = question.tokens.text.lower().rstrip("?").split()
    change = chance.choice((_keywords, _mistyped, None))
    (tokens,) = tokenizer.questions([" ".join(change(words, chance) if change else words)])
    return question.changed(reworded=True)._replace(tokens=tokens)


def _keywords(words: list[str], chance: random.Random) -> list[str]:
    return [word for word in words if word not in _FILLERS] or words


def _mistyped(words: list[str], chance: random.Random) -> list[str]:
    """Two letters inside one word change places, or one is lost or doubled. Numbers stay as they are."""
    long = [index for index, word in enumerate(words) if len(word) >= _SHORTEST_MISTYPED and word.isalpha()]
    if not long:
        return words
    index = chance.choice(long)
    word, place = words[index], chance.randrange(1, len(words[index]) - 1)
    one, other = word[place], word[place + 1]
    typed = word[:place] + chance.choice((other + one, other, one + one + other)) + word[place + 2 :]
    return [*words[:index], typed, *words[index + 1 :]]


def heading(tokenizer: Tokenizer, title: str) -> Tokens:
    return tokenizer([unquote(title).replace("_", " ") + "."])[0]


def headed(labelled: Labelled, heading: Tokens) -> Labelled:
    """The heading's tokens come first. Its text is put last, so that the passage's offsets stay as they are."""
    row, first, last = labelled
    window, own, shift = row.window, row.window.tokens, len(row.window.tokens.text) + 1
    bits = np.append(heading.shapes, own.shapes)
    bits[len(heading)] |= shapes.PARAGRAPH_START
    starts, ends = np.append(heading.starts + shift, own.starts), np.append(heading.ends + shift, own.ends)
    tokens = Tokens(f"{own.text}\n{heading.text}", starts, ends, np.append(heading.ids, own.ids), bits)
    before = len(heading), 0
    may_start, may_end, parts = (
        np.pad(window.may_start, before),
        np.pad(window.may_end, before),
        np.pad(window.parts, before),
    )
    moved = len(heading) if first >= 0 else 0
    return replace(row, window=Window(tokens, window.offset, may_start, may_end, parts)), first + moved, last + moved
