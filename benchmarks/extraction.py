"""The time and memory that reading a file into passages takes, for each kind, on invented files and on your own."""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from email.message import EmailMessage
from pathlib import Path

from benchmarks.processes import print_header, print_row
from mc_reader.documents.extraction import read_document

_SENTENCES = (
    "The mill at Orrin was built by Renée Müller in {0}. It ground flour for the parish until\nthe weir failed."
)
_CELLS = ("{0}", "Mill {0}", "Renée Müller", "1821", "$55.20")
_HEADERS = ("No", "Building", "Built by", "Year", "Rent")


def _table(before: str, between: str, after: str, top: str = "", rule: str = "") -> tuple[str, str]:
    return top + before + between.join(_HEADERS) + after + rule, before + between.join(_CELLS) + after


# What stands first, and what is repeated.
_FILES = {
    "prose.txt": ("", _SENTENCES + "\n\n"),
    "fields.txt": ("", "Note no: DN-{0}\nCarrier: Kel Freight\n"),
    "table.txt": _table("", "\t", "\n"),
    "prose.md": ("", "## Mill {0}\n\n" + _SENTENCES + " See **the [map](map.png)**.\n\n"),
    "table.md": _table("| ", " | ", " |\n", rule="|-|-|-|-|-|\n"),
    "prose.html": ("", "<h2>Mill {0}</h2>\n<p>" + _SENTENCES + ' See <b>the <a href="map.png">map</a></b>.</p>\n'),
    "table.html": _table("<tr><td>", "</td><td>", "</td></tr>\n", top="<table>"),
    "table.csv": _table("", ",", "\r\n"),
    "prose.eml": ("", _SENTENCES + "\n\n"),
}


def invented(folder: Path, size: int) -> Iterator[Path]:
    for name, (first, repeated) in _FILES.items():
        text = first + "".join(map(repeated.format, range(size // len(repeated.format(10_000)))))
        if name.endswith(".eml"):
            message = EmailMessage()
            message.set_content(text, cte="quoted-printable")
            text = message.as_string()
        (folder / name).write_bytes(text.encode())
        yield folder / name


def measure(path: Path) -> dict[str, float]:
    """Call it in a fresh process. The libraries are loaded first."""
    from mc_reader.documents.kinds import kind_of

    __import__(f"mc_reader.documents.{kind_of(str(path), path.read_bytes()).module}")
    read_document("first.txt", "é".encode())
    before, start = _megabytes("VmRSS"), time.process_time()
    document = read_document(path)
    reading = time.process_time() - start
    for _ in document.passages():
        pass
    return {"reading": reading, "all": time.process_time() - start, "memory": _megabytes("VmHWM") - before}


def _megabytes(field: str) -> float:
    status = Path("/proc/self/status")
    if not status.exists():  # macOS tells only the peak.
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return int(status.read_text().partition(f"{field}:")[2].split()[0]) * 1024 / 1e6


def _unpacked_megabytes(path: Path) -> float:
    if not zipfile.is_zipfile(path):
        return path.stat().st_size / 1e6
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist()) / 1e6


def main(args: argparse.Namespace) -> None:
    print_header("File", "Unpacked MB", "CPU s to read", "With passages", "MB/s", "Peak MB", "Times its size")
    with tempfile.TemporaryDirectory() as folder:
        for path in args.files or invented(Path(folder), int(args.megabytes * 1e6)):
            if args.only and path.name not in args.only:
                continue
            command = [sys.executable, "-m", "benchmarks.extraction", "--measure", str(path)]
            cost, size = json.loads(subprocess.check_output(command)), _unpacked_megabytes(path)
            figures = (size, cost["reading"], cost["all"], size / cost["all"], cost["memory"], cost["memory"] / size)
            print_row(path.name, *(f"{figure:.1f}" for figure in figures))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.extraction", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="files of any kind, in place of the invented ones")
    parser.add_argument("--megabytes", type=float, default=8, help="the size of each invented file")
    parser.add_argument("--only", nargs="+", choices=_FILES, help="only these of the invented files")
    parser.add_argument("--measure", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    print(json.dumps(measure(arguments.measure))) if arguments.measure else main(arguments)
