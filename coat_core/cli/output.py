"""A command's --output. A bad one is refused before the work, not after it."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from coat_core.errors import InputError
from coat_core.files import check_writable, write_file

_NOT_CSV = (".xlsx", ".xls", ".ods", ".parquet", ".json", ".gz", ".zip")


def check_output(path: str | Path, *inputs: str | Sequence[str] | None) -> None:
    """Refuse an output that cannot be written, or that is a file which the command reads.

    `inputs` are the values of all the arguments that can name a file, as they were given: a path, "-", a measure's
    name, several of these in a list or between commas, or None.
    """
    check_writable(path)
    given = [name for value in inputs for name in ([value] if isinstance(value, str) else value or [])]
    names = {*given, *(part.strip() for name in given for part in name.split(","))}
    if Path(path).is_file() and any(_is_same_file(Path(path), name) for name in names):
        raise InputError(
            f"{str(path)!r} is the table itself or another input, and would be overwritten. Give another --output."
        )


def check_csv_output(path: str | None, *inputs: str | Sequence[str] | None) -> None:
    """The same for an output of CSV. None stands for standard output."""
    if path:
        check_output(path, *inputs)
        if (suffix := Path(path).suffix.lower()) in _NOT_CSV:
            raise InputError(f"The result is written as CSV, not as {suffix}. End --output in .csv.")


def write_csv(text: str, path: str | None) -> None:
    if path:
        write_file(path, text)
    else:
        print(text, end="", flush=True)


def _is_same_file(path: Path, name: str) -> bool:
    try:
        source = os.fstat(sys.stdin.fileno()) if name == "-" and sys.stdin else Path(name).expanduser().stat()
    except (OSError, ValueError, RuntimeError):  # It is no file, or one that the reader will refuse in its own words.
        return False
    return os.path.samestat(path.stat(), source)
