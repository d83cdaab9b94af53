"""The text of a Word paragraph, as it reads with every tracked change accepted."""

from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from mc_reader.documents.office.package import attribute, integer
from mc_reader.documents.office.word_styles import Properties, Styles, is_on
from mc_reader.documents.typography import raised

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# A text box is saved twice: the `Fallback` is for older programs.
_NOT_SHOWN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt"}
_ATTACHED = {"txbxContent", "footnoteReference", "endnoteReference"}
# Symbol and Wingdings have codes of their own.
_SYMBOLS = {"F0B0": "°", "F0B1": "±", "F06D": "µ", "F0A3": "≤", "F0B3": "≥", "F0FC": "✓", "F0FE": "☒", "F0A8": "☐"}


def is_shown(element: Element) -> bool:
    """An empty content control shows a prompt, such as "Click here to enter text", which is not the document's."""
    return element.tag not in _NOT_SHOWN and not (
        element.tag == "sdt" and element.find("sdtPr/showingPlcHdr") is not None
    )


@dataclass(kw_only=True)
class Runs:
    pieces: list[str] = field(default_factory=list)
    attached: list[Element] = field(default_factory=list)
    """Text boxes, charts and references to notes."""
    all_bold: bool = True

    def add(self, parent: Element, styles: Styles, looks: Properties) -> None:
        for element in filter(is_shown, parent):
            if element.tag == "t":
                text = (element.text or "").replace("\n", " ")
                self.all_bold = self.all_bold and (is_on(looks, "b") or not text.strip())
                is_raised = looks.get("vertAlign") == "superscript"
                self.pieces.append(raised("".join(self.pieces[-4:]), text) if is_raised else text)
            elif element.tag == "r":
                own = styles.of_run(element, looks)
                if not (is_on(own, "vanish") or is_on(own, "strike") or is_on(own, "dstrike")):
                    self.add(element, styles, own)
            elif element.tag in _CHARACTERS:
                self.pieces.append(_CHARACTERS[element.tag])
            elif element.tag == "sym":
                self.pieces.append(_SYMBOLS.get(attribute(element, "char").upper(), " "))
            elif element.tag in ("checkBox", "ddList"):
                self.pieces.append(_choice(element))
            elif element.tag in _ATTACHED or (element.tag == "graphic" and element.find(".//txbxContent") is None):
                self.attached.append(element)
            else:
                self.add(element, styles, looks)


def _choice(control: Element) -> str:
    """What was chosen in one of the older form fields, which have no text."""
    if control.tag == "checkBox":
        state = {each.tag: attribute(each) for each in control}
        return "☒" if is_on(state, "checked" if "checked" in state else "default") else "☐"
    entries = dict(enumerate(map(attribute, control.iterfind("listEntry"))))
    return entries.get(integer(attribute(control.find("result"))), "")
