"""HTML to blocks: what a browser shows of a page, less its navigation."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, starmap
from typing import Any

from mc_reader.documents.blocks import Block
from mc_reader.documents.flow import BLOCK_TAGS, Event, Start, Text, flow_blocks
from mc_reader.documents.html_pieces import parsed_pieces
from mc_reader.extras import needing

with needing("documents"):
    import turbohtml
    from turbohtml import cssom

_UNSEEN_TAGS = {
    "script", "style", "template", "svg", "iframe", "noembed", "noframes", "datalist", "rp", "rt", "video", "audio",
    "canvas", "annotation", "del", "s", "strike", "ix:header",
}  # fmt: skip
_UNSEEN_STYLE = re.compile(r"(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*hidden)|line-through", re.IGNORECASE)
_BLOCK_STYLE = re.compile(r"(?:^|[;\s])display\s*:\s*(block|flex|grid|table|list-item|inline(?![-\w]))", re.IGNORECASE)
_UNSEEN_CLASSES = {"sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "mw-editsection"}
_NAVIGATION = re.compile(r"(?<![a-z])(?:nav|menu|toc\b|breadcrumb|sidebar|pagination|pager|skip)", re.IGNORECASE)
_SURELY_NAVIGATION = re.compile(r"(?<!\S)(?:nav|navigation|navheader|navfooter|breadcrumbs?)(?!\S)", re.IGNORECASE)
_SHOWN_VALUES = {None, "", "text", "email", "tel", "url", "number", "date", "time"}
_MOST_STYLE_TESTS = 50_000_000


def blocks(content: bytes) -> Iterator[Block]:
    # The parser drops a line break right after `<pre>`, which would put the lines below it out by one.
    content = re.sub(rb"(?i)(<pre\b[^<>]{0,500}>)(?=[\r\n])", rb"\1<!---->", content)
    return flow_blocks(chain.from_iterable(starmap(_events, parsed_pieces(content))))


def is_unseen(tag: str, attributes: Mapping[str, Any]) -> bool:
    """Whether the element's own tag hides it or strikes it out."""
    if tag in _UNSEEN_TAGS or (tag == "dialog" and "open" not in attributes):
        return True
    if not attributes or tag in ("html", "body"):  # Some pages hide themselves until a script has run.
        return False
    return (
        attributes.get("hidden", "until-found") != "until-found"
        or _UNSEEN_STYLE.search(attributes.get("style") or "") is not None
        or not _UNSEEN_CLASSES.isdisjoint(attributes.get("class") or ())
    )


def _events(page: turbohtml.Document, lines_before: int) -> Iterator[Event]:
    sheets = _Sheets(page)
    line = max(lines_before, 0) + 1
    open_elements = [iter(page)]
    while open_elements:
        for node in open_elements[-1]:
            if isinstance(node, turbohtml.Text):
                text = node.text
                yield Text(text, line)
                line += text.count("\n")
            elif isinstance(node, turbohtml.Comment):
                line += node.data.count("\n")
            elif isinstance(node, turbohtml.Element):
                tag, attributes = node.tag, node.attrs
                line = lines_before + own_line if (own_line := node.source_line) else line
                if is_unseen(tag, attributes) or not (tag := _shown_as(node, tag, attributes, sheets)):
                    continue
                if tag in ("input", "select"):
                    yield Start(tag, attributes, line, _value(node))
                    continue
                if tag == "td" and len(node) == 1 and isinstance(node[0], turbohtml.Text):
                    yield Start(tag, attributes, line, node.text)
                    continue
                yield Start(tag, attributes, line)
                open_elements.append(iter(node))
                break
        else:
            open_elements.pop()
            if open_elements:
                yield None


def _shown_as(element: turbohtml.Element, tag: str, attributes: Mapping[str, Any], sheets: "_Sheets") -> str:
    """The tag whose layout the element has, or "" if it is left out."""
    if tag in ("html", "body"):
        return tag
    if _is_navigation(element, tag, attributes):
        return ""
    if not attributes:
        return tag
    own = _BLOCK_STYLE.search(attributes.get("style") or "")
    display = own[1].lower() if own else sheets.display(element, attributes)
    if display == "none":
        return ""
    if display == "inline" and tag == "div":
        return "span"
    if display and not display.startswith("inline") and tag not in BLOCK_TAGS and tag not in ("br", "img", "input"):
        return "div"
    return tag


def _is_navigation(element: turbohtml.Element, tag: str, attributes: Mapping[str, Any]) -> bool:
    """It must also be mostly links, as whole pages are wrapped in elements with names such as "nav-content"."""
    names = tag
    if attributes:
        if attributes.get("role") in ("menu", "menubar", "toolbar"):
            return True
        names = " ".join(
            (tag, attributes.get("id") or "", attributes.get("role") or "", *(attributes.get("class") or ()))
        )
    elif tag not in ("nav", "menu"):
        return False
    if not (named := _NAVIGATION.search(names)):
        return False
    if tag == "a":
        return named[0].lower() == "skip"
    links, size = element.select("a[href]"), len("".join(element.text.split()))
    linked = sum(len("".join(link.text.split())) for link in links)
    if tag == "nav" or (size < 200 and _SURELY_NAVIGATION.search(names)):
        return bool(links) and (size < 200 or linked >= 0.2 * size)
    return bool(links) and linked >= 0.6 * size


def _value(control: turbohtml.Element) -> str:
    if control.tag == "select":
        chosen = control.select_one("option[selected]")
        return chosen.text if chosen else ""
    kind = control.attr("type")
    return (control.attr("value") or "") if (kind and kind.lower()) in _SHOWN_VALUES else ""


class _Sheets:
    """The page's own `<style>` rules. The cascade is run only for elements that a rule on `display` may concern."""

    def __init__(self, page: turbohtml.Document) -> None:
        self._displayed: set[str] = set()
        self._struck: set[str] = set()
        rules = [rule for sheet in page.select("style") for rule in cssom.StyleSheet(sheet.text).rules]
        for rule in rules:
            if rule.style.get("display"):
                self._displayed.update(re.findall(r"[.#]([\w-]+)(?![^,]{0,200}?[\s>+~][^\s,])", rule.selector_text))
            if "line-through" in f"{rule.style.get('text-decoration')}{rule.style.get('text-decoration-line')}":
                self._struck.update(re.findall(r"(?:^|,)\s*+\w*+\.([\w-]++)\s*+(?=,|$)", rule.selector_text))
        self._cascades_left = _MOST_STYLE_TESTS // max(len(rules), 1)

    def display(self, element: turbohtml.Element, attributes: Mapping[str, Any]) -> str:
        classes = attributes.get("class") or ()
        if not self._struck.isdisjoint(classes):
            return "none"
        if self._displayed.isdisjoint((*classes, attributes.get("id"))) or self._cascades_left <= 0:
            return ""
        self._cascades_left -= 1
        try:
            display = cssom.computed_style(element).get("display")
        except (RecursionError, ValueError):  # The library's own limits on selectors.
            self._cascades_left = 0
            return ""
        # "inline" is also what the library gives where no rule applies.
        return "" if display in (None, "inline") else display
