"""How large a table may be. Each limit is checked before the work that it guards."""

from coat_core.errors import InputError

MAX_BYTES = 1_000_000_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 200_000_000
MAX_CELL_LENGTH = 100_000
MAX_LINE_BYTES = 8_000_000


def check_bytes(count: int, unpacked: bool = False) -> None:
    if count > MAX_BYTES:
        size = "unpacks to" if unpacked else "holds"
        raise InputError(
            f"The file {size} more than the limit of {MAX_BYTES / 1e6:,.0f} MB. Save a sample of its rows."
        )


def check_shape(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"The table has more than the limit of {MAX_ROWS:,} rows. Save a sample of them.")
    if columns > MAX_COLUMNS:
        raise InputError(f"The table has {columns:,} columns, over the limit of {MAX_COLUMNS:,}. Save fewer of them.")
    if rows * columns > MAX_CELLS:
        raise InputError(f"The table has more than the limit of {MAX_CELLS:,} cells. Save fewer rows or columns.")
