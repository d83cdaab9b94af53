"""How many pages of your PDFs one core reads in a second, beside PDFium's plain text with no structure."""

import argparse
import time
from pathlib import Path

import pypdfium2

from benchmarks.processes import print_header, print_row
from mc_reader.documents.extraction import read_document


def main(paths: list[Path]) -> None:
    read_document(paths[0])  # Loads the libraries.
    print_header("File", "Pages", "Pages a second", "PDFium's plain text")
    for path in paths:
        start = time.process_time()
        read_document(path)
        middle = time.process_time()
        with pypdfium2.PdfDocument(path) as document:
            count = len([page.get_textpage().get_text_bounded() for page in document])
        print_row(path.name, count, round(count / (middle - start)), round(count / (time.process_time() - middle)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.pdf_pages", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    main(parser.parse_args().files)
