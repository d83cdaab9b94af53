"""Finds a number or date in a text after a spreadsheet has written it its own way, as 120.5 for 120.50."""

import re
from collections.abc import Iterator
from decimal import Decimal

from mc_reader.datasets.example import Span

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"\b(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|(?:{_DAY}[-/. ]+{_MONTH}|{_MONTH}[-/. ]+{_DAY}|\d\d?[-/.]\d\d?)"
    r"(?:[-/.]|\.?,? )(?:\d{4}|\d\d))\b",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(?<![\w.,/-])([-$£€]{0,2})(\d[\d.,]{0,30}(?<=\d))(%?)(?![\w/-]|[.,]\d)")


def retyped_matches(value: str, text: str) -> list[Span]:
    """Empty if the value could stand for two different texts, as 3/5/24 does in one with 3 May and 5 March."""
    for pattern, meanings in ((_DATE, _dates), (_NUMBER, _numbers)):
        if whole := pattern.fullmatch(value.strip()):
            wanted = set(meanings(whole))
            found = [Span(match[0], match.start()) for match in pattern.finditer(text) if wanted & {*meanings(match)}]
            return found if len({span.text for span in found}) == 1 else []
    return []


def _dates(match: re.Match[str]) -> Iterator[object]:
    """(year in its century, month, day), in each order that the text allows."""
    numbers = [int(number) for number in re.findall(r"\d+", match[0])]
    if name := re.search(_MONTH, match[0], re.IGNORECASE):
        yield numbers[1] % 100, _MONTHS.index(name[0][:3].casefold()) + 1, numbers[0]
    elif numbers[0] > 99:
        yield numbers[0] % 100, numbers[1], numbers[2]
    else:
        yield numbers[2] % 100, numbers[0], numbers[1]
        yield numbers[2] % 100, numbers[1], numbers[0]


def _numbers(match: re.Match[str]) -> Iterator[object]:
    """With a decimal point, and with a decimal comma."""
    for group, point in (",.", ".,"):
        if re.fullmatch(rf"(\d+|\d{{1,3}}(\{group}\d{{3}})+)(\{point}\d+)?", match[2]):
            yield match[1], Decimal(match[2].replace(group, "").replace(point, ".")), match[3]
