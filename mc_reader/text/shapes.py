"""What a token looks like and where it stands, as bits. Computed for many tokens at once from the code points."""

import unicodedata

import numpy as np
from numpy.typing import NDArray

TOKEN = 1
"""Always set, so that 0 is padding."""
CAPITAL = 2
ALL_CAPITALS = 4
DIGIT = 8
AFTER_SPACE = 16
INSIDE_WORD = 32
SENTENCE_START = 64
PARAGRAPH_START = 128

_KNOWN, _UPPER, _LOWER, _DIGIT, _WORD, _MARK, _SPACE, _STOP = (1 << bit for bit in range(8))
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA")
_classes = np.zeros(0x110000, np.uint8)


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def describe(text: str, starts: NDArray, ends: NDArray, firsts: NDArray) -> tuple[NDArray, NDArray[np.uint8]]:
    """Each token's end and shape. `text` joins several texts with white space, whose first tokens are `firsts`.

    An end moves past combining marks that the tokenizer dropped, so that an answer keeps its last accent.
    """
    codes = code_points(text + "    ")
    classes = _classify(codes)
    if (classes & _MARK).any():
        unmarked = np.flatnonzero(classes & _MARK == 0)
        # In steps, as mypy takes minutes over NumPy's overloads when these calls are nested.
        past_marks, next_starts = unmarked[unmarked.searchsorted(ends)], np.append(starts[1:], len(text))
        reach = np.minimum(past_marks, next_starts)
        ends = np.maximum(ends, reach)
    digit = classes & _DIGIT > 0
    in_word = classes & _WORD > 0
    thousands = (codes[1:-3] == ord(",")) & digit[3:-1] & digit[4:]
    in_word[1:-3] |= digit[:-4] & digit[2:-2] & (thousands | (codes[1:-3] == ord(".")))

    first, last, previous_end = classes[starts], classes[ends - 1], np.append(0, ends[:-1])
    opens = np.zeros(len(starts), bool)
    opens[firsts] = True
    spaces, lines = _count_before(classes & _SPACE > 0), _count_before(codes == ord("\n"))
    after_space = opens | (spaces[starts] > spaces[previous_end])
    sentence = opens | (after_space & _parts_sentences(classes[previous_end - 1], first))
    bits = {
        CAPITAL: first & _UPPER > 0,
        ALL_CAPITALS: (first & last & _UPPER > 0) & (ends - starts > 1),
        DIGIT: first & _DIGIT > 0,
        AFTER_SPACE: after_space,
        INSIDE_WORD: ~after_space & ((in_word[starts] & in_word[previous_end - 1]) | (starts < previous_end)),
        SENTENCE_START: sentence,
        PARAGRAPH_START: ~opens & (lines[starts] - lines[previous_end] + sentence > 1),
    }
    return ends, (TOKEN + np.array(list(bits), np.uint8) @ np.array(list(bits.values()), np.uint8)).astype(np.uint8)


def past_spaces(text: str, places: NDArray) -> NDArray[np.intp]:
    """Each place, moved on to the next character that is not white space."""
    marks = np.flatnonzero(_classify(code_points(text + ".")) & _SPACE == 0)
    return marks[marks.searchsorted(places)]


def sentence_starts(text: str) -> NDArray[np.intp]:
    """Where the sentences after the first begin."""
    classes = _classify(code_points(text))
    marks = np.flatnonzero(classes & _SPACE == 0)
    return marks[1:][(np.diff(marks) > 1) & _parts_sentences(classes[marks[:-1]], classes[marks[1:]])]


def _parts_sentences(before: NDArray[np.uint8], after: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Whether white space between characters of these classes ends a sentence. Networks are trained on this rule."""
    return (before & _STOP > 0) & (after & _LOWER == 0)


def _count_before(flags: NDArray[np.bool_]) -> NDArray[np.int32]:
    return np.cumsum(flags, dtype=np.int32) - flags


def _classify(codes: NDArray[np.uint32]) -> NDArray[np.uint8]:
    for code in set(codes[_classes[codes] == 0].tolist()):
        _classes[code] = _class(chr(code))
    return _classes[codes]


def _class(character: str) -> int:
    category = unicodedata.category(character)
    mark = category[0] == "M"
    word = mark or (category[0] in "LN" and not unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS))
    return (
        _KNOWN
        | _UPPER * character.isupper()
        | _LOWER * character.islower()
        | _DIGIT * character.isdigit()
        | _WORD * word
        | _MARK * mark
        | _SPACE * character.isspace()
        | _STOP * (character in ".!?")
    )
