"""Turn a fitted measure into the text of its file, and load it again. Loading runs no code from the file."""

import json
from dataclasses import replace
from functools import partial
from typing import Any

from coat_core.errors import InputError
from coat_core.fields import Field, Record
from coat_core.files import Source, read_limited
from coat_core.measures.kinds import MEASURE_KINDS, FittedMeasure
from coat_core.measures.kinds.origin import Origin

FORMAT = "coat-measure"
VERSION = 3  # Each version only adds kinds and optional fields, so one reader serves them all.
_VERSION_OF_RECIPES = 3
_MOST_BYTES = 200_000_000
_DEEPEST = 8  # Blends within blends. Ours go three deep, and each level doubles the work of explaining a distance.


def measure_record(measure: FittedMeasure) -> Record:
    """The file's content, in the oldest version that can hold it."""
    if measure.origin is None:
        return {"format": FORMAT, "version": measure.file_version} | measure.record()
    version = max(measure.file_version, _VERSION_OF_RECIPES)
    return {"format": FORMAT, "version": version} | measure.record() | measure.origin.record()


def measure_from_record(file: Field) -> FittedMeasure:
    """The reverse of `measure_record`."""
    file["version"].whole(1, VERSION)
    return replace(read_measure(file), origin=Origin.read(file))


def measure_json(measure: FittedMeasure) -> str:
    """The file's text, with a line for each field and each column."""
    record = measure_record(measure)
    return "{\n" + ",\n".join(f' "{key}": {_lines(value)}' for key, value in record.items()) + "\n}\n"


def load_measure(source: Source) -> FittedMeasure:
    """Load a saved measure. It keeps the scaling that it was saved with.

    Parameters
    ----------
    source : path, bytes or open file
        A file from `save_measure`, of this release or an earlier one.

    Returns
    -------
    measure
        To pass wherever a measure is named. It is never fitted again.

    Examples
    --------
    >>> cc.save_measure("gower", "gower.json", X=[[1, "a"], [3, "b"]])
    >>> cc.load_measure("gower.json").name
    'gower'
    """
    name, content = read_limited(source, _MOST_BYTES, "measure file")
    file = _parsed(name, content)
    version = file.value.get("version")
    if type(version) is int and version > VERSION:
        raise InputError(
            f"{name} is in version {version} of the measure format, and this release reads up to version {VERSION}. "
            "Upgrade CoAT Explorer."
        )
    try:
        return measure_from_record(file)
    except InputError as error:
        raise InputError(f"{name} is damaged: {error} Save the measure again.") from None


def read_measure(record: Field, depth: int = 1) -> FittedMeasure:
    """The reverse of a measure's `record`."""
    if depth > _DEEPEST:
        raise InputError(f"its measures are nested too deeply, beyond the limit of {_DEEPEST} levels.")
    return record["kind"].choice(MEASURE_KINDS).read(record, partial(read_measure, depth=depth + 1))


def _lines(value: Any) -> str:
    if isinstance(value, list) and value and isinstance(value[0], list | dict):
        return "[\n  " + ",\n  ".join(map(_line, value)) + "\n ]"
    return _line(value)


def _line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _parsed(name: str, content: bytes | str) -> Field:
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
