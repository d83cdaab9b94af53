"""What Word's styles and list definitions make of a paragraph or a run."""

import re
from xml.etree.ElementTree import Element

from mc_reader.documents.office.package import Package, attribute, integer

type Properties = dict[str, str]
"""From a property's tag to its value, which is "" for one that is simply on."""

_USED = {"outlineLvl", "numId", "ilvl", "b", "vanish", "strike", "dstrike", "vertAlign"}
_DEEPEST_STYLE = 20
_LEVELS = 9
_ROMAN = (("c", 100), ("xc", 90), ("l", 50), ("xl", 40), ("x", 10), ("ix", 9), ("v", 5), ("iv", 4), ("i", 1))


def is_on(properties: Properties, name: str) -> bool:
    return properties.get(name, "0") not in ("0", "false", "off")


class Styles:
    def __init__(self, package: Package) -> None:
        own, bases = {}, {}
        for style in package.linked_elements(package.main, "styles", {"style"}):
            # An id is in the user's language, but the name of a built-in style is always saved in English.
            key, name = attribute(style, "styleId"), attribute(style.find("name")).lower()
            own[key] = _own(style.find("pPr")) | _own(style.find("rPr")) | _named(name)
            bases[key] = attribute(style.find("basedOn"))
        self._styles: dict[str, Properties] = {}
        for key in own:
            properties, base = own[key], bases[key]
            for _ in range(_DEEPEST_STYLE):
                if base in own:
                    properties, base = own[base] | properties, bases[base]
            self._styles[key] = properties

    def of_paragraph(self, paragraph: Element) -> Properties:
        direct = paragraph.find("pPr")
        if direct is None:
            return {}
        key = attribute(direct.find("pStyle"))
        return (self._styles[key] if key in self._styles else _named(key.lower())) | _own(direct)

    def of_run(self, run: Element, paragraph: Properties) -> Properties:
        direct = run.find("rPr")
        if direct is None:
            return paragraph
        return paragraph | self._styles.get(attribute(direct.find("rStyle")), {}) | _own(direct)


class Numbering:
    """Counts list items as Word does, since contracts refer to their clauses by numbers that are not in the text."""

    def __init__(self, package: Package) -> None:
        self._levels: dict[str, dict[int, tuple[str, str, int]]] = {}
        self._lists: dict[str, str] = {}
        self._restarts: dict[str, dict[int, int]] = {}
        self._counts: dict[str, dict[int, int]] = {}
        for each in package.linked_elements(package.main, "numbering", {"abstractNum", "num"}):
            if each.tag == "abstractNum":
                self._levels[attribute(each, "abstractNumId")] = dict(map(_level, each.iterfind("lvl")))
                continue
            key = attribute(each, "numId")
            self._lists[key] = attribute(each.find("abstractNumId"))
            self._restarts[key] = {
                integer(attribute(change, "ilvl")): integer(attribute(start))
                for change in each.iterfind("lvlOverride")
                for start in change.iterfind("startOverride")
            }

    def next_label(self, key: str, depth: int) -> str:
        """Such as "2.1" or "(a)", and "" for a bullet."""
        definition = self._lists.get(key, "")
        levels = self._levels.get(definition, {})
        if depth not in levels:
            return ""
        counts = {level: count for level, count in self._counts.get(definition, {}).items() if level <= depth}
        following = counts[depth] + 1 if depth in counts else levels[depth][2]
        counts[depth] = self._restarts[key].pop(depth, following)
        self._counts[definition] = counts

        def written(match: re.Match[str]) -> str:
            form, _, start = levels.get(int(match[1]) - 1, ("none", "", 0))
            return _written(counts.setdefault(int(match[1]) - 1, start), form)

        return "" if levels[depth][0] == "bullet" else re.sub(r"%(\d)", written, levels[depth][1])


def _own(properties: Element | None) -> Properties:
    """Not those inside `pPrChange` and `rPrChange`, which are from before a tracked change."""
    found = {}
    for each in () if properties is None else properties:
        if each.tag in _USED:
            found[each.tag] = attribute(each)
        elif each.tag == "numPr":
            found |= _own(each)
    return found


def _named(name: str) -> Properties:
    if match := re.fullmatch(r"heading ?([1-9])", name):
        return {"outlineLvl": str(int(match[1]) - 1)}
    if re.fullmatch(r"toc ?[1-9]", name):
        return {"role": "contents"}
    if name in ("source code", "html preformatted", "code"):
        return {"role": "code"}
    return {"role": name} if name in ("title", "caption") else {}


def _level(level: Element) -> tuple[int, tuple[str, str, int]]:
    form, pattern = attribute(level.find(".//numFmt")), attribute(level.find("lvlText"))
    return integer(attribute(level, "ilvl")) % _LEVELS, (form, pattern[:60], integer(attribute(level.find("start")), 1))


def _written(number: int, form: str) -> str:
    text = "" if form in ("none", "bullet") else f"{number:02}" if form == "decimalZero" else str(number)
    if form.endswith("Letter") and 0 < number < 400:
        text = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif form.endswith("Roman") and 0 < number < 400:
        text = ""
        for letters, value in _ROMAN:
            count, number = divmod(number, value)
            text += letters * count
    return text.upper() if form.startswith("upper") else text
