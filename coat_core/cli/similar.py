"""`coat similar`: the cases most like each row of a table, or like each new row."""

import argparse
from typing import Any

import pandas as pd

from coat_core.analysis.similar.finder import CaseFinder
from coat_core.analysis.similar.listing import listing, table_of_cases
from coat_core.cases.selection import default_features, select_cases
from coat_core.cli.choices import choose_cases, features_for_measure
from coat_core.cli.output import check_csv_output, check_output, write_csv
from coat_core.cli.reading import check_one_stdin, read, read_new
from coat_core.cli.terminal import note, print_table, progress_bar
from coat_core.errors import InputError, listed, unknown_name
from coat_core.files import write_file
from coat_core.model.file import is_model_file, load_model
from coat_core.tables import Table
from coat_core.tables.display import cell_text, identifier_of

_MOST_EXPLAINED_UNASKED = 50
_TRAINING_FLAGS = ("features", "order", "group", "time", "measure", "voters")


def run(args: argparse.Namespace) -> None:
    if args.output and args.format == "table":
        raise InputError("--output writes CSV, so it does not go with --format table. Leave one of them out.")
    check_one_stdin(args.file, args.new)
    check_csv_output(args.output, args.file, args.new, args.measure)
    if args.answer_sheet:
        check_output(args.answer_sheet, args.file, args.new, args.measure, args.output)
    finder, table, queries = _loaded(args) if is_model_file(args.file) else _fitted(args)
    rows = args.row and [_label_of(word, queries) for word in args.row]
    if args.answer_sheet and len(rows or queries.frame) != 1:
        raise InputError("An answer sheet is about one row. Name it with --row.")
    asked = {"queries": queries.frame.loc[rows or slice(None)]} if args.new else {"rows": rows}
    with progress_bar("Searching") as progress:
        filters = {"among": _among(args.only, table), "other_outcome": args.other_outcome}
        found = finder.retrieve(**asked, k=args.k, level=args.level, **filters, progress=progress)
    note(*filter(None, [*found.notes, found.headline, found.warning]))
    if args.answer_sheet:
        from coat_core.figures.answer_sheet import answer_sheet  # The figures take a while to load.

        write_file(args.answer_sheet, answer_sheet(found))
    if args.output or args.format == "csv":
        write_csv(
            listing(found, table, queries, args.why), args.output, like=queries if is_model_file(args.file) else table
        )
    elif len(found.frame):
        _print(listing(found, table, queries, args.why or len(found.queries) <= _MOST_EXPLAINED_UNASKED))


def _loaded(args: argparse.Namespace) -> tuple[CaseFinder, Table, Table]:
    """The finder, the table of its cases, and the table of the rows to search for."""
    if not args.new:
        raise InputError(f"{args.file} is a saved model. Name a file of new rows after it.")
    if given := [name for name in _TRAINING_FLAGS if getattr(args, name) is not None]:
        raise InputError(f"{args.file} is a saved model, which is already trained. Leave out --{given[0]}.")
    model = load_model(args.file)
    cases = model.predictor_.cases
    if args.target not in (None, cases.target):
        raise InputError(f"{args.file} predicts {cases.target!r}, not {args.target!r}. Leave out --target.")
    return CaseFinder.from_model(model), table_of_cases(cases), read_new(args, model.reading_, cases.X.columns).table


def _fitted(args: argparse.Namespace) -> tuple[CaseFinder, Table, Table]:
    for flag, given in (("other-outcome", args.other_outcome), ("voters", args.voters)):
        if given and not args.target:
            raise InputError(f"--{flag} needs --target, the column that holds the outcome.")
    table = read(args, args.file)
    args.measure = args.measure or ("auto" if args.target else "gower")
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
    voters = "auto" if args.voters is None else args.voters
    finder = CaseFinder(args.measure, outcome=cases.outcome, voters=voters, meanings=cases.meanings)
    finder.fit(X, y, groups=groups, time=time)
    note(*(remark for remark in finder.notes_ if remark not in cases.notes))
    return finder, table, queries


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
    forms = {"distance": "{:.4g}", "percentile": "{:.0f}", "weight": "{:.1%}", "probability": "{:.0%}"}
    forms |= {name: "{:.6g}" for name in ("suggested", "low", "high") if "low" in lines}
    for name, form in forms.items():
        if name in lines and lines[name].dtype.kind == "f":
            shown[name] = lines[name].map(form.format, na_action="ignore").fillna("")
    print_table(shown.assign(far=lines["far"].map({True: "far", False: ""})))
