"""Whether a line break only wraps a paragraph, or ends a block."""

import re

LONGEST_WRAPPED = 160
_SHORTEST_WRAPPED = 45
FIELD_KEY = re.compile(r"""[^\W_][^\s:,;!?"]{0,30}+(?: [^\s:,;!?"]{1,30}+){0,4} {0,30}+:(?:\s++|$)""")
_UNFINISHED = re.compile(
    r"(?:[,(&/\u2013\u2014-]|\b(?:a|an|the|of|to|in|on|at|by|for|with|from|and|or|as|is|are|was|were|that|than|"
    r"Mrs?\.|Ms\.|Dr\.|St\.))$"
)
_FINISHED = re.compile(r"""[.!?:;]["')\]\u201d\u2019]*$""")


def is_field(line: str) -> bool:
    """A `Key: value` line."""
    return FIELD_KEY.match(line) is not None


def ends_sentence(line: str) -> bool:
    return _FINISHED.search(line[-6:]) is not None


def is_full(line: str, following: str, width: int) -> bool:
    """Whether the next line's first word had no room. Text from a PDF has lines of unequal length, hence the slack."""
    word = len(following[:40].partition(" ")[0])
    return width >= _SHORTEST_WRAPPED and len(line) + word + 1 >= 0.8 * min(width, LONGEST_WRAPPED)


def runs_on(line: str, following: str, width: int) -> bool:
    """Whether `following` goes on with `line`. Both are trimmed, and `width` is that of the longest line near them."""
    if is_field(following) and (is_field(line) or ends_sentence(line)):
        return False
    if _UNFINISHED.search(line[-6:]) or (following[0].islower() and " " in following and not is_field(line)):
        return True
    if len(line) > LONGEST_WRAPPED and ends_sentence(line):
        return False
    if is_field(following) and following[0].isupper() and len(line) < 60:
        return False
    return is_full(line, following, width) or (following[0].islower() and ends_sentence(following))
