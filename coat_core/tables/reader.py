"""`read_table`: a file to a typed table, step by step."""

from dataclasses import replace
from typing import Any, cast

import pandas as pd
import pyarrow as pa

from coat_core.errors import InputError, unknown_name
from coat_core.tables import assemble, replay
from coat_core.tables.cells import Column, Context, Plan
from coat_core.tables.columns import read_column
from coat_core.tables.formats import Findings, read_grid
from coat_core.tables.grid import Grid, check_cell_lengths
from coat_core.tables.kinds import Kind
from coat_core.tables.layout import arrange
from coat_core.tables.names import clean_name, unique_names
from coat_core.tables.notes import Notes, hint
from coat_core.tables.options import Options, checked_options
from coat_core.tables.ragged import without_ragged_rows
from coat_core.tables.source import Source, source_name
from coat_core.tables.table import Table, check_table


def read_table(source: Source, *, name: str | None = None, like: Table | None = None, **options: Any) -> Table:
    """Read a table from a path, bytes or an open file, and note everything that was assumed.

    It takes separated text, Excel, ODS, ARFF, Parquet, JSON and JSON Lines, also packed. `name` is what messages
    call the file. `like` is a training table, whose names, kinds, labels and spellings a file of new rows then gets.

    Each option overrides a guess:

    file_format   "text", "spreadsheet", "arff", "parquet" or "json"
    member        the file to read in an archive
    sheet         a sheet's name, or its number from 1
    encoding      such as "cp1252"
    separator     such as ";", "tab" or "space"
    quote         the mark around cells, or "" for none
    skip          the number of lines above the table
    header        whether the table's first line holds names
    footer        the number of rows to leave out at the end
    ragged        "skip" or "keep" rows with too many or too few cells
    keep_index    True keeps an unnamed column of row numbers
    decimal       "." or ","
    day_first     whether 01/02/2024 is the first of February
    missing       more marks of a missing cell, such as [-999]
    missing_in    the same by column, such as {"age": [0]}
    not_missing   marks to keep as labels, such as ["NA"]
    merge_labels  False keeps "Yes", "yes" and "Y" apart
    kinds         by column, such as {"zip": "categorical"}

    Raises `InputError`, naming the file and the cause, if there is no table to be had.
    """
    if like is not None:
        check_table(like, "like=")
    name = name or source_name(source)
    given = (replay.inherited_options(like) if like else {}) | {k: v for k, v in options.items() if v is not None}
    checked = checked_options(given)
    try:
        return replace(_read(source, checked, like), name=name, options=given)
    except InputError as error:
        raise InputError(f"Cannot read {name!r}. {error}") from None
    except MemoryError:
        raise InputError(f"Cannot read {name!r}. It does not fit in memory. Save a sample of its rows.") from None


def _read(source: Source, options: Options, like: Table | None) -> Table:
    notes, found = Notes(), Findings()
    grid, header = _data_rows(read_grid(source, options, found, notes), options, like, notes)
    found.read_as["header"] = header is not None
    written = [clean_name(name) for name in header] if header else [""] * len(grid.columns)
    spare = assemble.spare_columns(grid, written, bool(options.keep_index), header is not None, notes)
    kept = [at for at in range(len(written)) if at not in spare]
    if not kept:
        raise InputError("The table has no columns with data.")
    if header is None and like:
        # An empty column of new rows is still one of the training table's.
        kept = list(range(len(written))) if len(written) <= len(like.kinds) else kept
        names = replay.names_by_position([grid.columns[at] for at in kept], like, notes)
    else:
        names = unique_names([written[at] for at in kept], notes, header is not None)
        names = replay.matched_names(names, like, notes) if like else names
        if header is None:
            notes.add("The first row looks like data, so the columns are named column_1, column_2 and so on.", "header")
    _check_names(names, options, like)
    plans = {
        name: _plan(name, grid.declared.get(at), found.labels.get(at), options, like)
        for name, at in zip(names, kept, strict=True)
    }
    context = _context(grid, options, found, notes)
    texts = {name: grid.columns[at] for name, at in zip(names, kept, strict=True)}
    del grid
    columns = _typed(texts, plans, context, first_is_named=bool(written[kept[0]]))
    if like:
        for shared in columns.keys() & like.kinds:
            columns[shared] = replay.with_training_labels(columns[shared], like.frame[shared])
    sentinels = assemble.find_sentinels(columns, notes)
    return Table(
        pd.DataFrame({name: column.values for name, column in columns.items()}, copy=False),
        {name: column.kind for name, column in columns.items()},
        notes.sentences(),
        read_as=found.read_as,
        choices=found.choices,
        sentinels=sentinels,
        spellings={name: column.spelling for name, column in columns.items()},
    )


def _data_rows(grid: Grid, options: Options, like: Table | None, notes: Notes) -> tuple[Grid, list[str] | None]:
    check_cell_lengths(grid)
    header = grid.names
    if header is None:
        grid, header = arrange(grid, options, like, notes)
    else:
        grid = without_ragged_rows(grid, header, options.ragged, notes)
    if not len(grid):
        raise InputError(f"There are no rows of data{' below the header' * bool(header)}.{hint('header')}")
    return grid, header


def _check_names(names: list[str], options: Options, like: Table | None) -> None:
    known = {*names, *(like.kinds if like else ())}
    for column in [*(options.kinds or {}), *(options.missing_in or {})]:
        if column not in known:
            raise unknown_name("column", column, names)


def _plan(name: str, declared: Kind | None, labels: list[str] | None, options: Options, like: Table | None) -> Plan:
    if name in (options.kinds or {}):
        return Plan(cast(dict[str, Kind], options.kinds)[name])
    if like and name in like.kinds:
        return replay.plan_like(like, name)
    return Plan(declared, labels=labels, declared=declared is not None)


def _context(grid: Grid, options: Options, found: Findings, notes: Notes) -> Context:
    typed, semicolons = (
        found.read_as["file_format"] not in ("text", "spreadsheet"),
        found.read_as.get("separator") == ";",
    )
    return Context(options, notes, grid.lines, grid.unit, assemble.habits(grid), typed, semicolons)


def _typed(
    texts: dict[str, pa.Array], plans: dict[str, Plan], context: Context, first_is_named: bool
) -> dict[str, Column]:
    """Type each column, letting go of its text at once."""
    columns = {name: read_column(name, texts.pop(name), plan, context) for name, plan in plans.items()}
    first = next(iter(plans))
    if plans[first].kind is None and len(plans) > 2:
        columns[first] = assemble.as_first_column(first, columns[first], first_is_named)
    for name, column in columns.items():
        if plans[name].kind is None and column.kind == "identifier":
            context.notes.about(name, "Read the values of ", " as identifiers, which only name the rows.", "kinds")
        elif column.kind == "constant" and not column.values.count():
            context.notes.about(name, "There are no values in ")
        elif column.kind == "constant" and plans[name].kind is None and column.values.hasnans:
            advice = ". If a gap means 'no', as for a box that was not ticked, fill it in to make a feature."
            context.notes.about(name, "There is only one value beside the gaps in ", advice)
    pa.default_memory_pool().release_unused()
    return columns
