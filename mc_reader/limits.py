"""The largest input that is read. Anything larger is refused with a message, never cut."""

from mc_reader.errors import InputError

MAX_PASSAGE_CHARACTERS = 20_000_000
MAX_QUESTION_CHARACTERS = 1000
"""A run of white space counts as one. A network's memory grows with the square of a question's length."""

MAX_QUESTIONS = 5_000_000
MAX_NESTING = 100
MAX_ANSWERS = 1000

MAX_FILE_BYTES = 2**30
"""For a data set, after decompression. The SQuAD training set has 30 MB."""

MAX_DOCUMENT_CHARACTERS = 100_000_000
"""For the text of one file: some 40,000 pages."""

MAX_PAGES = 100_000
"""For a PDF."""

MAX_UNPACKED_BYTES = 2**30
"""For a Word, PowerPoint or Excel file, which are zip archives."""

MAX_SHEET_ROWS = 2**20
"""Excel's own."""

MAX_LINE_CHARACTERS = 128_000_000
"""For streamed files. The longest passage fits even if JSON spends six characters on each of its own."""

MAX_MODEL_BYTES = 2**31
"""For each file of an exported reader."""

MAX_VECTOR_VALUES = 2**30
"""Words times dimension. The largest GloVe table has 660 million."""


def check_limit(amount: int, limit: int, what: str, unit: str) -> None:
    if amount > limit:
        raise InputError(f"{what} is over the limit of {limit:,} {unit}")
