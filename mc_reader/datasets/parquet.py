"""Parquet to records."""

from collections.abc import Iterator

from mc_reader import limits
from mc_reader.errors import InputError
from mc_reader.extras import needing

MAGIC = b"PAR1"


def parquet_records(content: bytes) -> Iterator[tuple[str, object]]:
    with needing("parquet"):
        import pyarrow
        import pyarrow.parquet
    size = number = 0
    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content))
        stored = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
        limits.check_limit(stored, limits.MAX_FILE_BYTES, "the uncompressed file", "bytes")
        for batch in file.iter_batches(batch_size=128, use_threads=False):
            size += batch.nbytes  # Parquet stores a repeated value once, so this can be far more than `stored`.
            limits.check_limit(size, limits.MAX_FILE_BYTES, "the uncompressed file", "bytes")
            for record in batch.to_pylist():
                number += 1
                yield f"row {number}", record
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"the Parquet data is damaged or cut off ({error})") from None
