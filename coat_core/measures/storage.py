"""Save a fitted measure as a small versioned JSON file, and load it again. Loading runs no code from the file."""

import json
import os
from pathlib import Path
from typing import IO, Any

from coat_core.errors import InputError
from coat_core.measures import version_1
from coat_core.measures.fields import Field
from coat_core.measures.fitted import FittedMeasure, Training
from coat_core.measures.writing import record_of

FORMAT = "coat-measure"
VERSION = 1
_READERS = {1: version_1.read}
_MOST_BYTES = 200_000_000

Source = str | os.PathLike[str] | bytes | IO[Any]


def save_measure(measure: Any, path: str | os.PathLike[str], *, X: Any = None) -> None:
    """Save a learned, hand-built or loaded measure, or a fitted MeasureLearner.

    A stock measure such as 'gower' also needs `X`, the rows that its scaling is fitted on.
    """
    text = measure_json(_fitted(measure, X))
    try:
        Path(path).write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {os.fspath(path)!r}: {error.strerror}.") from None


def measure_json(measure: FittedMeasure) -> str:
    """The file's text, with a line for each field and for each column."""
    record = {"format": FORMAT, "version": VERSION} | record_of(measure)
    return "{\n" + ",\n".join(f' "{key}": {_lines(value)}' for key, value in record.items()) + "\n}\n"


def load_measure(source: Source) -> FittedMeasure:
    """Load a measure from a path, bytes or an open file. It keeps the scaling that it was saved with."""
    name, content = _content(source)
    file = _parsed(name, content)
    version = file.value.get("version")
    if type(version) is int and version > VERSION:
        raise InputError(
            f"{name} is in version {version} of the measure format, and this release reads up to version {VERSION}. "
            "Upgrade CoAT Explorer."
        )
    try:
        return _READERS[file["version"].whole(1, VERSION)](file)
    except InputError as error:
        raise InputError(f"{name} is damaged: {error} Save the measure again.") from None


def _fitted(measure: Any, X: Any) -> FittedMeasure:
    from coat_core.measures.registry import fit_measure  # The registry loads files through this module.

    if isinstance(fitted := getattr(measure, "measure_", measure), FittedMeasure):
        return fitted
    if hasattr(measure, "fit"):
        raise InputError(f"Fit the {type(measure).__name__} before saving its measure.")
    if X is None:
        raise InputError(f"A measure is saved with its scaling, so {measure!r} needs rows to fit it on: pass X=.")
    return fit_measure(measure, Training(X))


def _lines(value: Any) -> str:
    if isinstance(value, list) and value and isinstance(value[0], list | dict):
        return "[\n  " + ",\n  ".join(map(_line, value)) + "\n ]"
    return _line(value)


def _line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _content(source: Source) -> tuple[str, bytes | str]:
    if isinstance(source, bytes | bytearray):
        return "The measure file", source
    given = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    name = repr(os.fspath(given)) if isinstance(given, str | os.PathLike) else "The measure file"
    try:
        if not isinstance(source, str | os.PathLike):
            return name, source.read(_MOST_BYTES + 1)
        with Path(source).open("rb") as file:
            return name, file.read(_MOST_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"{name} cannot be read: {getattr(error, 'strerror', None) or error}.") from None


def _parsed(name: str, content: bytes | str) -> Field:
    if len(content) > _MOST_BYTES:
        raise InputError(f"{name} is larger than {_MOST_BYTES // 10**6} MB, which no measure is.")
    try:
        record = json.loads(content.removeprefix("\ufeff") if isinstance(content, str) else content)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name} is damaged, or is not a measure file: its JSON breaks at line {error.lineno} ({error.msg})."
        ) from None
    except (ValueError, RecursionError):
        raise InputError(f"{name} is damaged, or is not a measure file: it cannot be read as JSON text.") from None
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise InputError(f"{name} is not a measure file. Make one on the Design page, or with `coat learn`.")
    return Field(record)
