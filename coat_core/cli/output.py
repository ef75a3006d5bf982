"""Refuse a bad --output before the work, not after it."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from coat_core.errors import InputError
from coat_core.files import check_writable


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


def _is_same_file(path: Path, name: str) -> bool:
    try:
        source = os.fstat(sys.stdin.fileno()) if name == "-" and sys.stdin else Path(name).expanduser().stat()
    except (OSError, ValueError, RuntimeError):  # It is no file, or one that the reader will refuse in its own words.
        return False
    return os.path.samestat(path.stat(), source)
