"""`read_table`: a file goes through formats/, layout/ and values/, and comes out as a typed table."""

from dataclasses import replace
from typing import Any, cast

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from coat_core.errors import InputError, unknown_name
from coat_core.tables import like_training
from coat_core.tables.context import Context
from coat_core.tables.export import unguarded
from coat_core.tables.formats import read_grid
from coat_core.tables.formats.frames import Columns, Rows, as_columns, read_frame
from coat_core.tables.grid import Grid, Plan, Row, check_cell_lengths, contains
from coat_core.tables.kinds import Kind
from coat_core.tables.layout import find_table
from coat_core.tables.layout.names import clean_name, kept_columns, unique_names
from coat_core.tables.options import checked_options
from coat_core.tables.reading import Reading
from coat_core.tables.source import Source, load, source_name
from coat_core.tables.table import Table, as_table
from coat_core.tables.values import read_columns


def read_table(
    source: Source | Rows,
    *,
    name: str | None = None,
    like: Table | Reading | pd.DataFrame | None = None,
    **options: Any,
) -> Table:
    """Read a table, and note everything that was assumed.

    Parameters
    ----------
    source : path, bytes, open file, data frame, dict or list of dicts
        Separated text, a workbook, Parquet, JSON, ARFF, LIBSVM, Stata, SPSS or SAS, also compressed or in an archive.
        Text in a data frame or a dict is read as a file's cells are, and a data frame keeps its index.
    name : str, optional
        What messages call the file.
    like : Table, Reading or data frame, optional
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
    >>> table = cc.read_table(b"plot;weight\\nA;1,5\\nB;-999\\nA;2,25\\nB;3\\n")
    >>> table.frame["weight"].tolist()
    [1.5, nan, 2.25, 3.0]
    """
    if like is not None and not isinstance(like, Reading):
        like = as_table(like, "like=").reading
    given = {option: value for option, value in options.items() if value is not None}
    given = like.options | given if like else given
    context = Context(checked_options(given), like)
    rows = as_columns(source, like)
    name = name or (source_name(cast(Source, source)) if rows is None else "the rows")
    try:
        table = _read_file(cast(Source, source), context) if rows is None else _read_rows(rows, context)
    except InputError as error:
        raise InputError(f"Cannot read {name!r}. {error}") from None
    except MemoryError:
        raise InputError(f"Cannot read {name!r}. It does not fit in memory. Save a sample of its rows.") from None
    return replace(table, name=name, options=given)


def _read_file(source: Source, context: Context) -> Table:
    grid = read_grid(load(source, context), context)
    check_cell_lengths(grid)
    grid, header = find_table(grid, context)
    if not len(grid):
        raise InputError(
            "There are no rows of data"
            + (" below the header. If that line is data, say that there is no header." if header else ".")
        )
    context.read_as["header"] = header is not None
    written = [clean_name(name) for name in header] if header else [""] * len(grid.columns)
    positions = _positions_by_name(grid, written, context)
    cells = {name: _unguarded(name, grid.columns[at], context) for name, at in positions.items()}
    declared = {name: grid.declared[at] for name, at in positions.items() if at in grid.declared}
    return _typed_table(cells, declared, grid, context, first_is_named=bool(written[min(positions.values())]))


def _read_rows(rows: Columns, context: Context) -> Table:
    grid = read_frame(rows.cells, context)
    if not len(grid):
        raise InputError("There are no rows of data.")
    names = list(rows.cells)
    if context.like:
        names = like_training.matched_names(list(map(str, names)), context.like, context.notes)
    cells = dict(zip(names, grid.columns, strict=True))
    if len(cells) < len(names):
        raise InputError("Two columns have names that are written alike. Rename one.")
    declared = {names[at]: plan for at, plan in grid.declared.items()}
    table = _typed_table(cells, declared, grid, context, first_is_named=True)
    if rows.row_index is not None:
        table.frame.index = rows.row_index
    return table


def _typed_table(
    cells: dict[Any, pa.Array], declared: dict[Any, Plan], grid: Grid, context: Context, first_is_named: bool
) -> Table:
    notes = context.notes
    trained = context.like.columns if context.like else {}
    for column in [*(context.options.kinds or {}), *(context.options.missing_in or {})]:
        if column not in cells and column not in map(str, trained):
            raise unknown_name("column", column, cells)
    plans = {name: _plan(name, declared.get(name), context) for name in cells}
    texts = [
        like_training.with_training_bits(name, text, trained[name], notes) if name in trained else text
        for name, text in cells.items()
    ]
    columns = read_columns(replace(grid, columns=texts), plans, context, first_is_named)
    values = {name: column.values for name, column in columns.items()}
    for name in [name for name in columns if name in trained]:
        if columns[name].kind == "numeric":
            values[name] = like_training.in_training_scale(name, values[name], cells[name], trained[name], notes)
        else:
            values[name] = like_training.with_training_labels(values[name], trained[name])
    # A copy joins the columns of one type in one block, which makes a wide frame much quicker to work with.
    is_short = len(grid) < 5000
    return Table(
        pd.DataFrame(values, copy=is_short),
        {name: column.kind for name, column in columns.items()},
        notes.sentences(),
        read_as=context.read_as,
        choices=context.choices,
        sentinels={name: column.sentinel for name, column in columns.items() if column.sentinel is not None},
        cells=cells,
        encodings=context.encodings,
        spellings={name: column.spelling for name, column in columns.items()},
    )


def _unguarded(name: str, column: pa.Array, context: Context) -> pa.Array:
    if (
        not pa.types.is_string(column.type)
        or not contains(column, "'")
        or not pc.any(pc.starts_with(column, "'")).as_py()
    ):
        return column
    bare = pa.array(map(unguarded, column.to_pylist()), pa.string())
    if bare != column:
        context.notes.about(
            name, "Took off the apostrophe that keeps a spreadsheet from running cells of ", " as formulas."
        )
    return bare


def _positions_by_name(grid: Grid, written: Row, context: Context) -> dict[Any, int]:
    """The table's columns: each one's name, and its position in the grid."""
    like = context.like
    has_header = context.read_as["header"]
    kept = kept_columns(grid, written, context)
    if not kept:
        raise InputError("The table has no columns with data.")
    if like and not has_header:
        # An empty column of new rows is still one of the training table's.
        kept = list(range(len(written))) if len(written) <= len(like.columns) else kept
        names = like_training.names_by_position([grid.columns[at] for at in kept], like, context.notes)
    else:
        names = unique_names([written[at] for at in kept], context.notes, has_header)
        names = like_training.matched_names(names, like, context.notes) if like else names
    return dict(zip(names, kept, strict=True))


def _plan(name: Any, declared: Plan | None, context: Context) -> Plan:
    """The user's choice of a kind comes first, then the training table's, and then the file's own."""
    if name in (kinds := context.options.kinds or {}):
        return (
            declared
            if declared and declared.ordered and declared.kind == kinds[name]
            else Plan(cast(Kind, kinds[name]))
        )
    if context.like and name in context.like.columns:
        return like_training.plan_like(context.like, name, declared, context.read_as["file_format"])
    return declared or Plan()
