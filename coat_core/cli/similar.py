"""`coat similar`: the cases most like each row of a table, or like each new row."""

import argparse
from typing import Any

import pandas as pd

from coat_core.analysis.similar.finder import CaseFinder
from coat_core.analysis.similar.listing import listing
from coat_core.cases.selection import default_features, select_cases
from coat_core.cli.choices import choose_cases, features_for_measure
from coat_core.cli.output import check_csv_output, write_csv
from coat_core.cli.reading import check_one_stdin, read, read_new
from coat_core.cli.terminal import note, print_table, progress_bar
from coat_core.errors import InputError, listed, unknown_name
from coat_core.tables import Table
from coat_core.tables.display import cell_text, identifier_of

_MOST_EXPLAINED_UNASKED = 50


def run(args: argparse.Namespace) -> None:
    if args.other_outcome and not args.target:
        raise InputError("--other-outcome needs --target, the column that holds the outcome.")
    if args.output and args.format == "table":
        raise InputError("--output writes CSV, so it does not go with --format table. Leave one of them out.")
    check_one_stdin(args.file, args.new)
    check_csv_output(args.output, args.file, args.new, args.measure)
    table = read(args, args.file)
    args.features = features_for_measure(args, table)
    queries = read_new(args, table, []).table if args.new else table
    roles = args.target, args.group, args.time
    absent = [name for name in default_features(table, *roles) if name not in queries.frame]
    if absent and not args.features and (shared := default_features(table, *roles, *absent)):
        args.features = shared
        note(f"Rows are not compared by {listed(absent)}, which {queries.name} lacks.")
    cases = choose_cases(args, table)
    X = select_cases(table, None, features=list(cases.X)).X  # Rows without an outcome can be found too.
    # The one role that is no column is the order of the file.
    y, groups, time = (name and table.frame.get(name, range(len(X))) for name in roles)
    finder = CaseFinder(args.measure, outcome=cases.outcome, meanings=cases.meanings).fit(
        X, y, groups=groups, time=time
    )
    rows = args.row and [_label_of(word, queries) for word in args.row]
    asked = {"queries": queries.frame.loc[rows or slice(None)]} if args.new else {"rows": rows}
    with progress_bar("Searching") as progress:
        filters = {"among": _among(args.only, table), "other_outcome": args.other_outcome}
        found = finder.retrieve(**asked, k=args.k, **filters, progress=progress)
    note(*filter(None, [*finder.notes_, *found.notes, found.headline, found.warning]))
    if args.output or args.format == "csv":
        write_csv(listing(found, table, queries, args.why), args.output, like=table)
    elif len(found.frame):
        _print(listing(found, table, queries, args.why or len(found.queries) <= _MOST_EXPLAINED_UNASKED))


def _label_of(word: str, table: Table) -> int:
    """An identifier comes before a row's number, since identifiers may be numbers too."""
    if (name := identifier_of(table)) is not None and len(found := table.frame.index[_holds(table, name, word)]):
        return int(found[0])
    if word.isdecimal() and 1 <= int(word) <= len(table.frame):
        return int(word) - 1
    or_named = "" if name is None else f", or a value of {name!r}"
    raise InputError(f"{table.name} has no row {word!r}. Give a number from 1 to {len(table.frame):,}{or_named}.")


def _among(conditions: list[list[str]] | None, table: Table) -> pd.Series | None:
    """Several values of one column are alternatives, and several columns must all match."""
    by_column: dict[str, Any] = {}
    for name, value in conditions or []:
        if name not in table.frame:
            raise unknown_name("column", name, table.frame.columns)
        if not (flags := _holds(table, name, value)).any():
            raise InputError(
                f"No row has {value!r} in {name!r}. It holds {listed(table.frame[name].dropna().unique())}."
            )
        by_column[name] = by_column.get(name, False) | flags
    return pd.DataFrame(by_column).all(axis="columns") if by_column else None


def _holds(table: Table, name: str, word: str) -> pd.Series:
    return (table.written[name].astype(str).str.strip() == word) | (table.frame[name].astype(str) == word)


def _print(lines: pd.DataFrame) -> None:
    shown = lines.astype(object).map(cell_text)
    distances, percentiles = lines["distance"].map("{:.4g}".format), lines["percentile"].map("{:.0f}".format)
    print_table(
        shown.assign(distance=distances, percentile=percentiles, far=lines["far"].map({True: "far", False: ""}))
    )
