"""A number as Excel shows it under a format code (ECMA-376 part 1, 18.8.31), with English separators and names."""

import operator
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

_TOKEN = re.compile(
    r'"[^"]*"?|[\\_*].|\[[^\[\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_DATE_CODE = re.compile(r"\[?([ymdhs])\1*\]?|am/pm|a/p")
_PLACES = ("0", "#", "?")
_EXACT = Context(prec=1200, rounding=ROUND_HALF_UP)
_LONGEST_CODE = 255  # Excel's own limit.
_LAST_DAY = 2_957_000  # Of the year 9999.
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"


class _Token(NamedTuple):
    code: str
    """Empty for text that is shown as it is."""
    text: str


class _Section(NamedTuple):
    tokens: list[_Token]
    condition: tuple[str, float] | None
    is_date: bool


def shown(value: float, code: str, from_1904: bool = False) -> str:
    sections = _sections(code)
    if any(section.condition for section in sections):
        section = next((each for each in sections if _meets(value, each.condition)), _sections("")[0])
        signed = len(sections) == 1 or section.condition != ("<", 0)
    else:
        index = 1 if value < 0 else 2 if value == 0 else 0
        signed = index >= len(sections)
        section = sections[0 if signed else index]
    if section.is_date:
        is_duration = any(token.code.startswith("[") for token in section.tokens)
        if abs(value) > _LAST_DAY or (value < 0 and not (is_duration or from_1904)):
            return _general(value)
        text = _date(abs(value), section.tokens, from_1904)
    else:
        text = _number(Decimal(f"{abs(value):.15g}"), section.tokens).strip()
    return f"-{text}" if value < 0 and signed and re.search("[1-9]", text) else text


def _general(value: float | Decimal) -> str:
    """Excel keeps 15 digits, which hides the error of sums such as 0.1 + 0.2."""
    return f"{float(value):.15g}".upper()


def _meets(value: float, condition: tuple[str, float] | None) -> bool:
    return condition is None or _COMPARISONS.get(condition[0], operator.ne)(value, condition[1])


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[_Section]:
    """For positive numbers, negative ones and zero. A fourth would be for text."""
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(code if 0 < len(code) <= _LONGEST_CODE else "General"):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    sections = []
    for part in parts[: 3 if len(parts) == 1 or "@" not in parts[-1] else min(len(parts) - 1, 3)]:
        tokens = [_token(text) for text in part]
        condition = next(((match[1], float(match[2])) for match in map(_CONDITION.fullmatch, part) if match), None)
        sections.append(_Section(tokens, condition, any(_DATE_CODE.fullmatch(token.code) for token in tokens)))
    return sections


def _token(text: str) -> _Token:
    code = "general" if text == "@" else text.lower()
    if code in (*_PLACES, ".", ",", "%", "/", "e+", "e-", "general") or _DATE_CODE.fullmatch(code):
        return _Token(code, text)
    if text.startswith("[$"):  # A currency and a locale, as in [$€-407].
        return _Token("", text[2:-1].partition("-")[0])
    # A colour or condition, a character that fills the cell, and a space as wide as a character.
    return _Token("", {"[": "", "*": "", "_": " ", "\\": text[1:], '"': text.strip('"')}.get(text[0], text))


def _number(value: Decimal, tokens: list[_Token]) -> str:
    codes = [token.code for token in tokens]
    value *= 100 ** codes.count("%")
    if "general" in codes or not any(code in _PLACES for code in codes):
        return "".join(_general(value) if token.code == "general" else token.text for token in tokens)
    if "/" in codes[1:] and codes[codes.index("/") - 1] in _PLACES and {"?", "#"} & set(codes[codes.index("/") - 1 :]):
        return _fraction(value, tokens, codes.index("/"))
    mark = next((index for index, code in enumerate(codes) if code in ("e+", "e-")), None)
    if mark is None:
        return _fixed(value, tokens)
    point = codes.index(".") if "." in codes[:mark] else mark
    step, decimals = (sum(code in _PLACES for code in part) for part in (codes[:point], codes[point:mark]))
    power = Context(prec=max(step, 1) + decimals, rounding=ROUND_HALF_UP).plus(value).adjusted() if value else 0
    power -= power % max(step, 1)
    sign = "-" if power < 0 else codes[mark][1].strip("-")
    mantissa, exponent = _fixed(value.scaleb(-power), tokens[:mark]), _fixed(Decimal(abs(power)), tokens[mark + 1 :])
    return f"{mantissa}{tokens[mark].text[0]}{sign}{exponent}"


def _fixed(value: Decimal, tokens: list[_Token]) -> str:
    codes, texts = [token.code for token in tokens], [token.text for token in tokens]
    point = codes.index(".") if "." in codes else len(codes)
    places = [index for index, code in enumerate(codes) if code in _PLACES]
    before, after = [index for index in places if index < point], [index for index in places if index > point]
    grouped = False
    for index, code in enumerate(codes):
        if code == "," and places and index > places[0]:
            texts[index] = ""
            if before and index < before[-1]:
                grouped = True
            else:
                value /= 1000
    whole, _, decimals = f"{_EXACT.quantize(value, Decimal(1).scaleb(-len(after))):f}".partition(".")
    whole = whole.lstrip("0").zfill(sum(codes[index] == "0" for index in before))
    whole = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", whole) if grouped else whole
    for index, digit in zip(after, decimals.rstrip("0").ljust(len(after)), strict=True):
        texts[index] = digit.strip() or "0" * (codes[index] == "0")
    # Digits fill the places from the right, around any text between them, and the first place takes the rest.
    for index in reversed(before[1:]):
        whole, texts[index] = whole[:-1], whole[-1:]
    if before:
        texts[before[0]] = whole
    elif after:
        texts[point] = f"{whole}."
    return "".join(texts)


def _fraction(value: Decimal, tokens: list[_Token], slash: int) -> str:
    left, right = ("".join(token.text for token in part) for part in (tokens[:slash], tokens[slash + 1 :]))
    head, tail = re.match(r"[^0#?]*", left), re.match(r"([1-9]\d*)|[0#?]*", right)
    assert head and tail
    whole = int(value) if re.search(r"[0#?][^0#?]+[0#?]", left) else 0
    if tail[1]:
        top, bottom = round(Fraction(value - whole) * int(tail[1])), int(tail[1])
    else:
        top, bottom = Fraction(value - whole).limit_denominator(max(10 ** len(tail[0]) - 1, 1)).as_integer_ratio()
    text = f"{whole or ''} {top}/{bottom}".strip() if top % bottom else str(whole + top // bottom)
    return head[0] + text + right[tail.end() :]


def _date(value: float, tokens: list[_Token], from_1904: bool) -> str:
    codes = [token.code for token in tokens]
    decimals = min(codes.count("0"), 3)
    seconds, fraction = divmod(round(value * 86400 * 10**decimals), 10**decimals)
    # Excel counts a 29 February 1900 that never was.
    first = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 31 if value < 60 else 30)
    moment = first + timedelta(seconds=seconds)
    hour = (moment.hour - 1) % 12 + 1 if "am/pm" in codes or "a/p" in codes else moment.hour
    units = [code.strip("[")[0] for code in codes if _DATE_CODE.fullmatch(code)]
    digits, texts, seen = iter(f"{fraction:0{decimals}}"), [], 0
    for code, text in tokens:
        if code == "0":
            text = next(digits, "0")
        elif _DATE_CODE.fullmatch(code):
            unit, width = units[seen], len(code.strip("[]"))
            is_minute = width <= 2 and (units[:seen][-1:] in (["h"], ["s"]) or units[seen + 1 :][:1] == ["s"])
            seen += 1
            if unit == "a":
                text = text.upper().split("/")[moment.hour >= 12]
            elif code[0] == "[" and unit in _SECONDS:
                text = f"{seconds // _SECONDS[unit]:0{width}}"
            elif unit == "y":
                text = str(moment.year)[0 if width > 2 else 2 :]
            elif width > 2 and unit in "md":
                name = _MONTHS.split()[moment.month - 1] if unit == "m" else _DAYS.split()[moment.weekday()]
                text = name[: 3 if width == 3 else 1 if code == "mmmmm" else None]
            else:
                figures = {"d": moment.day, "h": hour, "m": moment.minute if is_minute else moment.month}
                text = f"{figures.get(unit, moment.second):0{min(width, 2)}}"
        texts.append(text)
    return "".join(texts).strip()
