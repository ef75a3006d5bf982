"""The flags that override how a file is read, shared by every command that takes one."""

import argparse
import sys
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from coat_core.cli.choices import split_names
from coat_core.cli.terminal import note
from coat_core.errors import InputError, listed

if TYPE_CHECKING:
    from coat_core.tables import Table
    from coat_core.transfer.answers import NewRows

_LAYOUT_OPTIONS = ("file_format", "member", "sheet", "encoding", "separator", "quote", "skip", "header", "footer")
_VALUE_OPTIONS = ("ragged", "keep_index", "decimal", "day_first", "missing", "not_missing", "merge_labels")
# New rows get the columns' options from their training table, and guesses of their own for titles and sheets.
_ALSO_FOR_NEW_ROWS = ("encoding", "separator", "quote", "ragged")


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """Add a flag for each option of `read_table`."""
    add = parser.add_argument_group("reading the file", "Each is guessed unless you give it.").add_argument
    switch = argparse.BooleanOptionalAction
    add("--file-format", metavar="NAME", help="text, spreadsheet, parquet, json, arff, libsvm, stata, spss or sas")
    add("--member", metavar="NAME", help="the file to read in a zip archive")
    add("--sheet", metavar="NAME", help="the sheet of a workbook: its name, or its number from 1")
    add("--encoding", metavar="NAME", help="such as utf-8, cp1252 or cp1251")
    add("--separator", metavar="TEXT", help="what stands between cells, such as ';', tab or space")
    add("--quote", metavar="MARK", help="the mark around cells; '' for none")
    add("--skip", type=int, metavar="N", help="lines to leave out above the table")
    add("--header", action=switch, help="whether the table's first line holds the column names")
    add("--footer", type=int, metavar="N", help="rows to leave out at the end; 0 keeps a totals row")
    add("--ragged", choices=["skip", "keep"], help="what to do with a row that has too many or too few cells")
    add("--keep-index", action="store_true", default=None, help="keep an unnamed first column of row numbers")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: '.' or ','")
    add("--day-first", action=switch, help="whether 01/02/2024 is the first of February")
    add("--missing", action="append", metavar="CELL", help="also read this as missing, such as -999; repeatable")
    add("--missing-in", action="append", nargs=2, metavar=("COLUMN", "CELL"), help="the same, in one column")
    add("--not-missing", action="append", metavar="CELL", help="keep this as a label, such as NA; repeatable")
    add("--merge-labels", action=switch, help="whether 'Yes', 'yes' and 'Y' are one label")
    add(
        "--kind",
        action="append",
        metavar="COLUMN=KIND",
        help="read a column as numeric, categorical, date, identifier, text or vector; repeatable",
    )


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    """The flags that were given, as options of `read_table`."""
    options = {name: value for name in _LAYOUT_OPTIONS + _VALUE_OPTIONS if (value := getattr(args, name)) is not None}
    for column, mark in args.missing_in or []:
        options.setdefault("missing_in", {}).setdefault(column, []).append(mark)
    for choice in args.kind or []:
        column, equals, kind = choice.rpartition("=")
        if not equals:
            raise InputError(f"--kind takes COLUMN=KIND, such as --kind zip=categorical, but got {choice!r}.")
        options.setdefault("kinds", {})[column] = kind
    return options


def read(args: argparse.Namespace, path: str, *, quiet: bool = False) -> "Table":
    """Read `path` ("-" is standard input) as the flags say, and print the notes to standard error."""
    from coat_core.tables import read_table

    table = read_table(**_source(path), **reading_options(args))
    for text in [] if quiet else table.notes:
        note(text)
    return table


def read_new(args: argparse.Namespace, table: "Table", features: Collection[Any]) -> "NewRows":
    """Read the rows in `args.new` as `table` was read, and print the notes. The rows must have all the `features`."""
    from coat_core.transfer.answers import read_new_rows

    options = {name: value for name, value in reading_options(args).items() if name in _ALSO_FOR_NEW_ROWS}
    new = read_new_rows(like=table, features=features, **_source(args.new), **options)
    for text in new.table.notes:
        note(f"{new.table.name}: {text}")
    return new


def saved_features(args: argparse.Namespace, table: "Table") -> list[str] | None:
    """The columns that a saved measure compares. The new rows need no others."""
    from coat_core.cases.vectors import matching
    from coat_core.measures.file.storage import load_measure
    from coat_core.measures.registry import is_saved

    names = load_measure(args.measure).columns if is_saved(args.measure) else []
    if not names or not all(isinstance(name, str) for name in names):  # It was fitted on an array.
        return None
    chosen = split_names(args.features, table.frame.columns) if args.features else table.frame.columns
    if args.target in names:
        raise InputError(f"{args.measure} compares rows by {args.target!r}, so it cannot predict that column.")
    if absent := [name for name in names if name not in chosen and not matching(name, chosen)]:
        lacking = "--features" if args.features else table.name
        raise InputError(f"{lacking} lacks {listed(absent)}, which {args.measure} compares rows by.")
    return names


def check_one_stdin(*paths: str | None) -> None:
    if paths.count("-") > 1:
        raise InputError("Only one of the tables can come from standard input.")


def _source(path: str) -> dict[str, Any]:
    if str(path) != "-":
        return {"source": path}
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("'-' reads a table from standard input, but nothing was piped in.")
    return {"source": sys.stdin.buffer, "name": "standard input"}
