"""`read_table`: a file goes through formats/, layout/ and values/, and comes out as a typed table."""

from dataclasses import replace
from typing import Any, cast

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from coat_core.errors import InputError, unknown_name
from coat_core.tables import like_training
from coat_core.tables.export import unguarded
from coat_core.tables.formats import read_grid
from coat_core.tables.grid import Grid, Plan, Row, check_cell_lengths, contains
from coat_core.tables.kinds import Kind
from coat_core.tables.layout import find_table
from coat_core.tables.layout.names import clean_name, kept_columns, unique_names
from coat_core.tables.options import Reading, checked_options
from coat_core.tables.source import Source, load, source_name
from coat_core.tables.table import Table, as_table
from coat_core.tables.values import find_sentinels, read_columns


def read_table(source: Source, *, name: str | None = None, like: Table | None = None, **options: Any) -> Table:
    """Read a table, and note everything that was assumed.

    Parameters
    ----------
    source : path, bytes or open file
        Separated text, a workbook, Parquet, JSON, ARFF, LIBSVM, Stata, SPSS or SAS, also compressed or in an archive.
    name : str, optional
        What messages call the file.
    like : Table or data frame, optional
        A training table. The file then holds new rows, which get that table's names, kinds, labels and spellings.
    **options
        Each overrides a guess. They are `file_format`, `member`, `sheet`, `encoding`, `separator`, `quote`, `skip`,
        `header`, `footer`, `ragged`, `keep_index`, `decimal`, `day_first`, `missing`, `missing_in`, `not_missing`,
        `merge_labels` and `kinds`. docs/reading.md explains each.

    Returns
    -------
    Table

    Raises
    ------
    InputError
        If there is no table to be had. The message names the file and the cause.

    Examples
    --------
    >>> table = cc.read_table(b"plot;weight\\nA;1,5\\nB;-999\\nA;2,25\\n", missing=[-999])
    >>> table.frame["weight"].tolist()
    [1.5, nan, 2.25]
    """
    like = None if like is None else as_table(like, "like=")
    name = name or source_name(source)
    given = {option: value for option, value in options.items() if value is not None}
    given = like_training.inherited_options(like) | given if like else given
    reading = Reading(checked_options(given), [str(name) for name in like.kinds] if like else [])
    try:
        return replace(_read(source, reading, like), name=name, options=given)
    except InputError as error:
        raise InputError(f"Cannot read {name!r}. {error}") from None
    except MemoryError:
        raise InputError(f"Cannot read {name!r}. It does not fit in memory. Save a sample of its rows.") from None


def _read(source: Source, reading: Reading, like: Table | None) -> Table:
    grid = read_grid(load(source, reading), reading)
    check_cell_lengths(grid)
    grid, header = find_table(grid, reading, like)
    if not len(grid):
        raise InputError(
            "There are no rows of data"
            + (" below the header. If that line is data, say that there is no header." if header else ".")
        )
    reading.read_as["header"] = header is not None
    written = [clean_name(name) for name in header] if header else [""] * len(grid.columns)
    positions = _positions_by_name(grid, written, reading, like)
    for column in [*(reading.options.kinds or {}), *(reading.options.missing_in or {})]:
        if column not in positions and not (like and column in like.kinds):
            raise unknown_name("column", column, positions)
    plans = {name: _plan(name, grid.declared.get(at), reading, like) for name, at in positions.items()}
    cells = {name: _unguarded(name, grid.columns[at], reading) for name, at in positions.items()}
    grid = replace(grid, columns=list(cells.values()))
    if like:
        bits = [like_training.with_training_bits(name, text, like, reading.notes) for name, text in cells.items()]
        grid = replace(grid, columns=bits)
    columns = read_columns(grid, plans, reading, first_is_named=bool(written[min(positions.values())]))
    values = {name: column.values for name, column in columns.items()}
    if like:
        for name in [name for name, column in columns.items() if column.kind == "numeric"]:
            values[name] = like_training.in_training_scale(name, values[name], cells[name], like, reading.notes)
        values = like_training.with_training_labels(values, like)
    # A copy joins the columns of one type in one block, which makes a wide frame much quicker to work with.
    is_short = len(grid) < 5000
    sentinels = find_sentinels(columns, reading.notes)
    return Table(
        pd.DataFrame(values, copy=is_short),
        {name: column.kind for name, column in columns.items()},
        reading.notes.sentences(),
        read_as=reading.read_as,
        choices=reading.choices,
        sentinels=sentinels,
        cells=cells,
        spellings={name: column.spelling for name, column in columns.items()},
    )


def _unguarded(name: str, column: pa.Array, reading: Reading) -> pa.Array:
    if (
        not pa.types.is_string(column.type)
        or not contains(column, "'")
        or not pc.any(pc.starts_with(column, "'")).as_py()
    ):
        return column
    bare = pa.array(map(unguarded, column.to_pylist()), pa.string())
    if bare != column:
        reading.notes.about(
            name, "Took off the apostrophe that keeps a spreadsheet from running cells of ", " as formulas."
        )
    return bare


def _positions_by_name(grid: Grid, written: Row, reading: Reading, like: Table | None) -> dict[str, int]:
    """The table's columns: each one's name, and its position in the grid."""
    kept, has_header = kept_columns(grid, written, reading), reading.read_as["header"]
    if not kept:
        raise InputError("The table has no columns with data.")
    if like and not has_header:
        # An empty column of new rows is still one of the training table's.
        kept = list(range(len(written))) if len(written) <= len(like.kinds) else kept
        names = like_training.names_by_position([grid.columns[at] for at in kept], like, reading.notes)
    else:
        names = unique_names([written[at] for at in kept], reading.notes, has_header)
        names = like_training.matched_names(names, like, reading.notes) if like else names
    return dict(zip(names, kept, strict=True))


def _plan(name: str, declared: Plan | None, reading: Reading, like: Table | None) -> Plan:
    """The user's choice of a kind comes first, then the training table's, and then the file's own."""
    if name in (kinds := reading.options.kinds or {}):
        return Plan(cast(Kind, kinds[name]))
    if like and name in like.kinds:
        return like_training.plan_like(like, name, reading.read_as["file_format"])
    return declared or Plan()
