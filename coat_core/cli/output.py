"""A command's result as CSV or JSON, and its --output. A bad one is refused before the work, not after it."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from coat_core.errors import InputError
from coat_core.files import check_writable, write_file
from coat_core.tables.export import to_csv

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


def check_measure_output(path: str, *inputs: str | None) -> None:
    if Path(path).suffix.lower() != ".json":
        raise InputError(f"--output must end in .json, which is how other commands know a measure: {path!r}.")
    check_output(path, *inputs)


def write_csv(frame: pd.DataFrame, path: str | Path | None = None, **options: Any) -> None:
    """Write to the file, or else to standard output. The options are those of `to_csv`."""
    if path:
        write_file(path, to_csv(frame, **options))
    else:
        print(to_csv(frame, **options), end="", flush=True)


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, indent=2))


def _is_same_file(path: Path, name: str) -> bool:
    try:
        source = os.fstat(sys.stdin.fileno()) if name == "-" and sys.stdin else Path(name).expanduser().stat()
    except (OSError, ValueError, RuntimeError):  # It is no file, or one that the reader will refuse in its own words.
        return False
    return os.path.samestat(path.stat(), source)
