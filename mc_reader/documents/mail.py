"""An e-mail to blocks: its headers, its body and the attachments that can be read."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from email import message_from_bytes, policy
from email.headerregistry import HeaderRegistry
from email.message import Message
from importlib import import_module
from typing import Any

from mc_reader import limits
from mc_reader.documents.blocks import Block, Notice, tidy
from mc_reader.documents.kinds import kind_of
from mc_reader.documents.plain import text_blocks
from mc_reader.errors import InputError
from mc_reader.files import decode

_SHOWN_HEADERS = {"from", "to", "cc", "bcc", "reply-to", "date"}
_QUOTE_MARKS = re.compile(r"^(?:> ?)+", re.MULTILINE)
_VAGUE_CHARSETS = {"us-ascii", "ascii", "iso-8859-1", "latin1", "latin-1"}
"""Mail programs put these labels on Windows-1252 and UTF-8 alike."""
_LONGEST_HEADER = 100_000
_LONGEST_PARAMETERS = 4000
"""The library takes quadratic time over them."""
_DEEPEST = 30
_AS_TEXT = HeaderRegistry(use_default_map=False)


def blocks(content: bytes) -> Iterator[Block | Notice]:
    return _message(_parsed(content), "", 0)


def _parsed(content: bytes) -> Message:
    # Headers are read as text. The parsers of addresses and dates rewrite them, and fail on some real ones.
    def header(name: str, value: str) -> Any:
        longest = _LONGEST_PARAMETERS if name.lower().startswith("content-") else _LONGEST_HEADER
        limits.check_limit(len(value), longest, f"the header {name[:40]}", "characters")
        return _AS_TEXT(name, value)

    if content.startswith((b"\xef\xbb\xbf", b"\xff\xfe")):  # It was saved from an editor.
        content = decode(content).encode()
    # Relays may pad lines, and the library then misses the soft breaks of quoted-printable text.
    content = re.sub(rb"=[ \t]++(?=[\r\n])", b"=", content)
    try:
        message = message_from_bytes(content.lstrip(), policy=policy.default.clone(header_factory=header))
        for part in message.walk():  # The library finds fault with a header's parameters only when they are read.
            part.get_filename(), part.get_content_charset()
        return message
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError("a Content-Type or Content-Disposition header of the e-mail is malformed") from None
    except RecursionError:
        raise InputError("the e-mail's parts are nested too deeply") from None


def _message(message: Message, where: str, depth: int) -> Iterator[Block | Notice]:
    """`where` comes before each place, as in "attachment lease.pdf, page 2"."""
    headers = list(enumerate(message.raw_items(), 1))
    for number, (name, raw) in sorted(headers, key=lambda header: header[1][0].lower() != "subject"):
        if name.lower() in ("subject", *_SHOWN_HEADERS) and (
            value := tidy(message.policy.header_fetch_parse(name, raw))
        ):
            if name.lower() == "subject":
                yield Block(text=value, number=number, role="heading", unit=f"{where}header")
            else:
                yield Block(text=f"{name.title()}: {value}", number=number, role="field", unit=f"{where}header")
    attachments: list[Message] = []
    for part in _body_parts(message, attachments):
        yield from _placed(_body(part), where, "body line")
    for part in attachments:
        name = tidy(part.get_filename() or "")[:200]
        shown = f"attachment {name or part.get_content_type()}"
        try:
            limits.check_limit(depth + 1, _DEEPEST, "its nesting", "messages")
            yield from _attachment(part, name, f"{where}{shown}, ", depth + 1)
        except InputError as error:
            yield Notice(f"{where}{shown} was left out: {error}")


def _body_parts(message: Message, attachments: list[Message]) -> Iterator[Message]:
    """Those that a mail program shows. The others are added to `attachments`."""
    waiting = [message]
    while waiting:
        part = waiting.pop()
        kind = part.get_content_type()
        if part.get_content_maintype() == "multipart" and part.is_multipart():
            children: Any = part.get_payload()
            if kind == "multipart/alternative":  # The richest comes last.
                shown = [child for child in children if _is_body(child) or child.is_multipart()]
                attachments += [child for child in children if child.get_content_type() == "text/calendar"]
                children = shown[-1:] or children
            waiting += reversed(children[:1] if kind == "multipart/signed" else children)
        elif _is_body(part) or part.get_content_maintype() == "multipart":
            yield part
        else:
            attachments.append(part)


def _is_body(part: Message) -> bool:
    is_text = part.get_content_type() in ("text/plain", "text/html")
    return is_text and part.get_content_disposition() != "attachment" and not part.get_filename()


def _body(part: Message) -> Iterable[Block]:
    text = _declared_text(part)
    if part.get_content_type() == "text/html":
        html = import_module(f"{__package__}.html")  # Plain mail needs no extra.
        return html.blocks(_content(part) if text is None else text.encode("utf-8-sig"))
    text = decode(_content(part)) if text is None else text
    if str(part.get_param("format")).lower() == "flowed" and str(part.get_param("delsp")).lower() == "yes":
        text = re.sub(r"(?<!\n--) \r?\n(?:>+ ?)?", "", text)
    return text_blocks(_QUOTE_MARKS.sub("", text.replace("\r\n", "\n")))


def _attachment(part: Message, name: str, where: str, depth: int) -> Iterator[Block | Notice]:
    if part.is_multipart():
        yield Block(text=name or "Attached message", number=1, role="heading", unit=f"{where}header")
        inner: Any = part.get_payload()
        for message in inner:
            yield from _message(message, where, depth)
        return
    content = _content(part)
    kind = kind_of(name, content)
    if kind.module == "mail":
        yield from _message(_parsed(content), where, depth)
        return
    if (text := _declared_text(part)) is not None and kind.unit == "line":
        content = text.encode("utf-8-sig", "replace")
    yield Block(text=name, number=1, role="heading", unit=f"{where}{kind.unit}")
    yield from _placed(kind.blocks(content), where, kind.unit)


def _placed(pieces: Iterable[Block | Notice], where: str, unit: str) -> Iterator[Block | Notice]:
    is_first = True
    for piece in pieces:
        if isinstance(piece, Notice):
            yield Notice(f"{where}{piece.text}")
        elif piece.text:
            piece.unit = f"{where}{piece.unit or unit}"
            piece.level += piece.role == "heading"  # The subject or the file's name stays above them.
            piece.before, is_first = None if is_first else piece.before, False
            yield piece


def _content(part: Message) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _declared_text(part: Message) -> str | None:
    """None if the part names no character set that tells anything."""
    if (charset := part.get_content_charset()) and charset not in _VAGUE_CHARSETS:
        with suppress(LookupError, ValueError):
            return _content(part).decode(charset).encode(errors="replace").decode()
    return None
