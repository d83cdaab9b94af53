"""Plain or gzipped files to bytes, text and lines. Call the readers inside `naming(path)`."""

import gzip
import io
import math
import os
import re
import sys
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from mc_reader import limits
from mc_reader.errors import InputError

STANDARD_INPUT = "-"
_LINE = re.compile(r"[^\r\n]++(?:\r\n?|\n)?|\r\n?|\n")
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_NOT_UTF8 = 'the text is not UTF-8; save the file as UTF-8 ("CSV UTF-8" in Excel)'


def file_error(path: str | Path, cause: object) -> InputError:
    return InputError(f"{'standard input' if path == STANDARD_INPUT else printable(str(path))}: {cause}")


def not_empty(path: str | os.PathLike[str]) -> str:
    """`Path` would take an empty name, as from a shell variable that is not set, for the current folder."""
    if not (name := os.fspath(path)):
        raise InputError("the name of a file or folder is empty; write . for the current folder")
    return name


def printable(text: str) -> str:
    """On one line, and without the characters that a terminal would obey or could not be sent."""
    return re.sub(
        "[\\x00-\\x1f\\x7f-\\x9f\\u202a-\\u202e\\u2066-\\u2069\\ud800-\\udfff]",
        "\ufffd",
        re.sub(r"[\t\n\r]+", " ", text),
    )


@contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """Turns whatever goes wrong with a file into an `InputError` that starts with its name."""
    try:
        yield
    except InputError as error:
        raise file_error(path, error) from None
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise file_error(path, f"the gzip data is damaged or cut off ({error})") from None
    except IsADirectoryError:
        raise file_error(path, "this is a folder; name a file in it") from None
    except OSError as error:
        raise file_error(path, f"cannot be read: {error.strerror or error}") from None
    except MemoryError:
        raise file_error(path, "there is not enough memory to read this file") from None


def read_bytes(path: str | Path) -> bytes:
    if path != STANDARD_INPUT and Path(path).is_file():
        # A first pass that keeps nothing, so that refusing an oversized file takes no memory.
        for _ in _chunks(path):
            pass
    return b"".join(_chunks(path))


def read_start(path: str | Path) -> bytes:
    """Enough to tell what kind of file it is."""
    with _open(path) as stream:
        return stream.read(8192)


def decode(content: bytes) -> str:
    """UTF-8, UTF-16 with its byte order mark, or Windows-1252: what Notepad and Excel write."""
    from charset_normalizer import from_bytes

    _check_is_text(content)
    # The library gets next to no sample, so the first that fits wins: its own judgement garbles some valid UTF-8.
    match = from_bytes(
        content,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError('the text is not UTF-8, UTF-16 or Windows-1252; save it as UTF-8 ("CSV UTF-8" in Excel)')
    return str(match)


def is_binary(content: bytes) -> bool:
    """By its start. A stray NUL, as some exports leave, does not make a text binary."""
    start = content[:8192]
    controls = len(start) - len(start.translate(None, bytes(range(9))))
    return b"\0" in start and controls > len(start) / 100 and not start.startswith(_UTF16_MARKS)


def each_line(text: str) -> Iterator[str]:
    """With their ends. `str.splitlines` also splits at characters that no editor counts as one."""
    return (line[0] for line in _LINE.finditer(text))


def split_lines(text: str) -> list[str]:
    return _LINE.findall(text)


def read_lines(path: str | Path) -> Generator[tuple[int, str | InputError], None, None]:
    """Streams the lines that are not blank, numbered and trimmed. An unreadable one is given as its fault."""
    with _open(path) as stream:
        _check_is_text(start := stream.peek(4))
        if start.startswith(_UTF16_MARKS):
            raise InputError(_NOT_UTF8)
        text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape")
        for number, line in enumerate(iter(lambda: text.readline(limits.MAX_LINE_CHARACTERS + 1), ""), 1):
            if len(line) > limits.MAX_LINE_CHARACTERS:
                yield number, InputError(f"the line is over the limit of {limits.MAX_LINE_CHARACTERS:,} characters")
                _skip_rest_of_line(text, line, number)
            elif not is_unicode(line):
                yield number, InputError(_NOT_UTF8)
            elif line := line.strip(" \t\n"):
                yield number, line


def is_unicode(text: str) -> bool:
    """False for text with lone surrogates, which can be neither tokenized nor saved."""
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False


@contextmanager
def _open(path: str | Path) -> Iterator[Any]:
    with ExitStack() as stack:
        # A reader of its own: at exit, Python aborts if a thread is still waiting in `sys.stdin`'s.
        source = os.dup(sys.stdin.fileno()) if path == STANDARD_INPUT else path
        stream = stack.enter_context(open(source, "rb"))  # noqa: PTH123
        yield stack.enter_context(gzip.open(stream)) if stream.peek(2).startswith(b"\x1f\x8b") else stream


def _chunks(path: str | Path) -> Iterator[bytes]:
    size = 0
    with _open(path) as stream:
        while chunk := stream.read(2**20):
            size += len(chunk)
            limits.check_limit(size, limits.MAX_FILE_BYTES, "the uncompressed file", "bytes")
            yield chunk


def _check_is_text(head: bytes) -> None:
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError("this is a zip archive or an Office file, not text; unpack it, or save it as text")
    if is_binary(head[:4]):
        raise InputError(_NOT_UTF8)


def _skip_rest_of_line(text: io.TextIOWrapper, piece: str, number: int) -> None:
    size = len(piece)
    while piece and not piece.endswith("\n"):
        piece = text.readline(2**20)
        size += len(piece)
        limits.check_limit(size, limits.MAX_FILE_BYTES, f"line {number}", "bytes")
