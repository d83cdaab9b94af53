"""Gets the real documents, at the versions that the questions were written for. Needs git, apt-get and dpkg-deb."""

import argparse
import gzip
import shutil
import subprocess
import tempfile
from pathlib import Path

SQLITE_PAGES = """
    about autoinc backup copyright datatype3 different famous faq fasterthanfs features footprint foreignkeys
    howtocorrupt lang_vacuum limits lts mostdeployed omitted onefile quirks serverless tempfiles testing threadsafe
    transactional versionnumbers wal whentouse whyc zeroconf
"""
# folder, repository on GitHub, commit, files
REPOSITORIES = (
    ("handbook", "basecamp/handbook", "c9536061f26d0b5bd9f2f900d63e27e9f4deb4ed", "*.md"),
    ("contracts", "seriesseed/equity", "3789fa09760a86249bcc7f2a981f19313ec36a5f", "* Term Sheet.md"),
    ("contracts", "seriesseed/equity", "3789fa09760a86249bcc7f2a981f19313ec36a5f", "* Investment Agreement.md"),
    ("contracts", "github/balanced-employee-ip-agreement", "1779fdb3d8942b37adc7167ee019ebc8e32eb3d6", "*.docx"),
    ("slides", "OpenChain-Project/curriculum", "e0c969d8b61b84b7882a36b8b4f9889ab5562004", "slides/*-for-2-0.pptx"),
)


def debian_package(package: str, scratch: Path) -> Path:
    """The documentation folder of a package of Debian 12, unpacked and not installed."""
    subprocess.run(["apt-get", "download", package], cwd=scratch, check=True)
    subprocess.run(["dpkg-deb", "-x", next(scratch.glob(f"{package.partition('=')[0]}_*.deb")), scratch], check=True)
    return scratch / "usr/share/doc"


def main(folder: Path, scratch: Path) -> None:
    for name in ("manual", "website", *(name for name, *_ in REPOSITORIES)):
        (folder / name).mkdir(parents=True, exist_ok=True)
    packed = debian_package("debian-policy=4.6.2.0", scratch) / "debian-policy/policy.pdf.gz"
    (folder / "manual/policy.pdf").write_bytes(gzip.decompress(packed.read_bytes()))
    site = debian_package("sqlite3-doc=3.40.1-*", scratch) / "sqlite3"
    for page in SQLITE_PAGES.split():
        shutil.copy(site / f"{page}.html", folder / "website")
    for name, repository, commit, files in REPOSITORIES:
        clone = scratch / repository
        if not clone.exists():
            subprocess.run(["git", "clone", "-q", "-n", f"https://github.com/{repository}", clone], check=True)
        subprocess.run(["git", "checkout", "-q", commit, "--", f":(glob){files}"], cwd=clone, check=True)
        for path in clone.glob(files):
            shutil.copy(path, folder / name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to put them")
    with tempfile.TemporaryDirectory() as temporary:
        main(parser.parse_args().folder, Path(temporary))
