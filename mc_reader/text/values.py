"""Values that mean something else when they are cut, such as a signed number, an address or a path."""

import re

_SEGMENT = r"[\w~@%+-]+(?:\.[\w~@%+-]+)*"
_SIGN = r"[-+\u2212\u2013\u00b1]"
_CURRENCY = r"[$\u00a2-\u00a5\u20a0-\u20c0]"
_KINDS = {
    "web address": r"(?:[a-z][a-z+]{1,15}://|www\.)(?:[^\s<>\"()]|\([^\s<>\"()]*\))+(?<![.,;:!?'\]\u2019\u201d])",
    "e-mail address": r"\w[\w.%+'-]*@[\w-]+(?:\.[\w-]+)+",
    "Windows path": rf"(?:[A-Za-z]:|\\|%\w+%|{_SEGMENT})(?:\\{_SEGMENT}(?: [\w()]+){{0,3}}(?=\\))*\\\.?{_SEGMENT}\\?",
    "path from a root": rf"(?:~|\.\.?|\$\w+|\.\w+)?(?:/\.{{0,2}}{_SEGMENT})+/?",
    "path to a file": r"(?:[\w.-]+/)+[\w.-]*\.[a-z]\w*",
    "telephone": r"(?:\+\d{1,3}[ .-]?(?:\(\d{1,4}\)[ .-]?)?|\(\d{2,5}\) ?|0(?=\d{1,4} \d{3}))\d+(?:[ .-]\d{2,}){1,5}",
    "account number": r"[A-Z]{2}\d\d(?: [A-Z\d]{4}){2,7}(?: \d{1,3}\b)?",
    "version": r"[vV]?\d+(?:\.\d+){2,}(?:[-+.:/~]?[A-Za-z\d]+)*",
    "date, time or fraction": r"\d+(?:-\d+){2,}(?:T[\d:]+Z?)?|\d+(?:[/:]\d+)+",
    "code": r"[A-Z][A-Z\d]*(?:[-/][A-Z\d]+)*[-/]\d[A-Z\d]*(?:[-/][A-Z\d]+)*",
    "option": r"--[a-z][\w-]*",
    "number": (
        rf"{_SIGN}?{_CURRENCY}?{_SIGN}?(?:\d{{1,3}}(?:[ '\u00a0\u202f]\d{{3}})+(?!\d)|\.?\d+)(?:[.,]\d+)*"
        r"(?:[eE][-+]?\d+)?(?:%|(?![\w.]\w))"
    ),
    "host, file or identifier": r"[\w-]+(?:\.[a-z\d][\w-]*)+(?::\d+)?|[^\W_]*_\w+",
}
# A value begins a word. So the dash of "1914-1918" is no sign, and a failed match is not tried again inside the word.
_VALUE = re.compile(rf"(?<![\w%)])(?<!\w[-./])(?:{'|'.join(_KINDS.values())})")
_LONGEST_WORD = 2000
_WORDS_AROUND = 7
"""A value has at most as many spaces."""
_MAY_BE_INSIDE = re.compile(
    r"(?<=\S)(?![.,;:!?]*(?!\S))|(?<=[\d)A-Z])\s[\d(A-Z]|(?<=[\d)A-Z]\s)[\d(A-Z]|[^\\\n]{0,60}\\"
)
"""A quick test that most places fail."""


def whole_values(text: str, start: int, end: int) -> tuple[int, int]:
    """`start` and `end`, each moved outwards if it lies inside a value."""
    return _value_at(text, start)[0], _value_at(text, end)[1]


def _value_at(text: str, place: int) -> tuple[int, int]:
    if not _MAY_BE_INSIDE.match(text, place):
        return place, place
    before = text[max(place - _LONGEST_WORD, 0) : place].rsplit(" ", _WORDS_AROUND + 1)[-_WORDS_AROUND - 1 :]
    after = text[place : place + _LONGEST_WORD].split(" ", _WORDS_AROUND + 1)[: _WORDS_AROUND + 1]
    for value in _VALUE.finditer(text, place - len(" ".join(before)), place + len(" ".join(after))):
        if value.end() > place:
            return value.span() if value.start() < place else (place, place)
    return place, place
