"""JSON and JSON Lines to a grid: records, rows, or the other shapes that pandas writes."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa

from coat_core.errors import InputError
from coat_core.tables import limits
from coat_core.tables.context import Context
from coat_core.tables.grid import Grid, grid_of_rows, trimmed
from coat_core.tables.notes import Notes, quoted

# JSON that was copied from a chat or a README may start with comment lines or a code fence.
_WRAPPING = rb"(?:\s*+(?://|#|```).*+)*+"
JSON_START = _WRAPPING + rb'\s*(?:\[\s*(?:\{\s*["}]|\]\s*$|\[\s*[-"\dntf])|\{\s*(?:"(?:[^"\\\n]|\\.)*"\s*:|\}\s*$))'
_BATCH = 20_000
_NO_TABLE = 'The JSON holds no table. It should be a list of records, such as [{"size": 1, "label": "a"}, ...].'
# Numbers stay as written, and are typed with the rest of their column.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)


def read_json(text: bytes, context: Context) -> Grid:
    notes = context.notes
    if (wrapping := re.match(_WRAPPING, text)) and wrapping[0]:
        notes.add("Left out the comment or code fence around the JSON.")
        text = b"\n" * wrapping[0].count(b"\n") + text[wrapping.end() :].rstrip().removesuffix(b"```")
    try:
        values = _values(text)
        start = list(islice(values, 2))
        if not start:
            raise InputError("The file is empty.")
        return _grid(chain(start, values) if len(start) > 1 else _rows_in(start[0], notes), notes)
    except RecursionError:
        raise InputError("The JSON is nested too deeply to be a table.") from None
    except UnicodeEncodeError:
        raise InputError("The JSON has a \\u escape that is only half a character. Save it again.") from None


def _values(text: bytes) -> Iterator[Any]:
    """The one value of a JSON file, or each value of JSON Lines."""
    document = text.decode()
    gap = re.compile(r"[\s,\ufeff]*")
    position = 0
    while (position := gap.match(document, position).end()) < len(document):  # type: ignore[union-attr]
        try:
            value, position = _DECODER.raw_decode(document, position)
        except json.JSONDecodeError as error:
            raise InputError(
                f"Line {error.lineno} is not valid JSON, at character {error.colno}: {error.msg}."
            ) from None
        yield value


def _rows_in(document: Any, notes: Notes) -> Iterable[Any]:
    if isinstance(document, list):
        return document
    if not isinstance(document, dict) or not document:
        raise InputError(_NO_TABLE)
    if document.get("format") == "coat-measure":
        raise InputError("It is a saved measure, not a table. Load it on the Design page, or give it as the measure.")
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        names = [_text(name) for name in document["columns"]]
        if all(isinstance(row, list) and len(row) == len(names) for row in document["data"]):
            return [names, *document["data"]]
    if lists := dict(_record_lists(document)):
        path = max(lists, key=lambda path: len(lists[path]))
        notes.add(f"Read the records under {quoted(path)}, and nothing else in the JSON.")
        return lists[path]
    parts = list(document.values())
    if all(isinstance(part, list) for part in parts):
        if len({len(part) for part in parts}) > 1:
            raise InputError("The JSON holds a list for each column, but the lists differ in length.")
        return (dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True))
    if all(isinstance(part, dict) for part in parts):
        inner = list(dict.fromkeys(chain.from_iterable(parts)))
        limits.check_shape(max(len(inner), len(parts)), min(len(inner), len(parts)))
        numbered = [all(key.isdigit() for key in keys) for keys in (document, inner)]
        if numbered[1] > numbered[0] or (numbered[0] == numbered[1] and len(inner) > len(parts)):
            return ({name: part.get(key) for name, part in document.items()} for key in inner)
        return parts if numbered[0] else ({"key": key, **part} for key, part in document.items())
    return [document]


def _record_lists(document: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    for key, value in document.items():
        if isinstance(value, list) and value and all(isinstance(item, dict | list) for item in value[:100]):
            yield prefix + key, value
        elif isinstance(value, dict):
            yield from _record_lists(value, f"{prefix}{key}.")


def _grid(rows: Iterable[Any], notes: Notes) -> Grid:
    remaining = iter(rows)
    first = next(remaining, None)
    if isinstance(first, dict):
        return _from_records(chain([first], remaining), notes)
    table: list[Any] = [first, *remaining]
    if not all(isinstance(row, list) for row in table) or not any(table):
        raise InputError(_NO_TABLE)
    width = max(map(len, table))
    limits.check_shape(len(table), width)
    return grid_of_rows(enumerate(([_text(value) for value in row] for row in table), 1), width, "record")


def _from_records(records: Iterator[Any], notes: Notes) -> Grid:
    pieces: dict[str, list[pa.Array]] = {}
    count = 0
    while batch := list(islice(records, _BATCH)):
        for at, record in enumerate(batch):
            if not isinstance(record, dict):
                raise InputError(f"Record {count + at + 1} of the JSON is not an object like the others.")
            if dict in map(type, record.values()):
                batch[at] = dict(_flattened(record))
                notes.add("Nested objects became columns with dotted names.")
        names = dict.fromkeys(chain(pieces, chain.from_iterable(batch)))
        limits.check_shape(count + len(batch), len(names))
        for name in names:
            cells = [value if type(value := record.get(name)) is str else _text(value) for record in batch]
            earlier = pieces.get(name) or [pa.repeat("", count)]
            pieces[name] = [*earlier, pa.array(cells, pa.string())]
        count += len(batch)
    if not pieces:
        raise InputError(_NO_TABLE)
    columns = [trimmed(pa.concat_arrays(piece)) for piece in pieces.values()]
    return Grid(columns, np.arange(1, count + 1), "record", names=[name.encode().decode() for name in pieces])


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """pandas.json_normalize would move the nested fields behind the last column, which is the usual outcome."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]"
    return "" if value is None else str(value)
