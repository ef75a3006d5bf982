"""The flags that choose a table's outcome and features, shared by the commands that need them."""

import argparse
import csv
from collections.abc import Collection
from typing import TYPE_CHECKING

from coat_core.cli.terminal import note
from coat_core.errors import InputError, counted

if TYPE_CHECKING:
    from coat_core.cases.cases import Cases
    from coat_core.tables import Table

ROW_ORDER = "row-order"


def add_case_options(parser: argparse.ArgumentParser, needs_outcome: bool = True) -> None:
    add = parser.add_argument_group("outcome and features").add_argument
    add("--target", required=needs_outcome, metavar="COLUMN", help="the column that holds the outcome")
    add("--features", nargs="+", metavar="COLUMN", help="the columns to compare; default: all but identifiers and text")
    add("--outcome", choices=["auto", "class", "numeric", "relative"], default="auto", help="default: a guess")
    add("--order", nargs="+", metavar="CLASS", help="treat the outcome as classes in this order: low mid high")
    add("--group", metavar="COLUMN", help="rows that share this value, such as a patient, never vouch for each other")
    about = f"only earlier rows vouch for later ones; {ROW_ORDER} takes the order of the file"
    add("--time", metavar="COLUMN", help=about)


def choose_cases(args: argparse.Namespace, table: "Table") -> "Cases":
    """The cases that the flags choose. Says on standard error how the outcome is treated, and what is left out."""
    from coat_core.cases.outcome import describe_outcome
    from coat_core.cases.selection import select_cases

    if args.order and args.outcome in ("numeric", "relative"):
        raise InputError(f"--order is for classes, so it does not go with --outcome {args.outcome}. Give one of them.")
    features = args.features and split_names(args.features, table.frame.columns)
    outcome = split_names(args.order) if args.order else args.outcome
    in_order = args.time == ROW_ORDER and ROW_ORDER not in table.frame.columns
    time = range(len(table.frame)) if in_order else args.time
    cases = select_cases(table, args.target, features=features, outcome=outcome, groups=args.group, time=time)
    summary = f"{counted(len(cases), 'row')}, {counted(cases.X.shape[1], 'feature')}."
    if args.target is not None:
        guessed = " (a guess: --outcome or --order changes it)" if outcome == "auto" else ""
        summary += f" The outcome {args.target!r} is treated as {describe_outcome(cases.y, cases.outcome)}{guessed}."
    note(summary)
    for text in cases.notes:
        note(text)
    return cases


def split_names(words: list[str], known: Collection[str] = ()) -> list[str]:
    """Names may be separate arguments, or one argument with commas."""
    if len(words) > 1 or words[0] in known:
        return words
    return [name.strip() for name in next(csv.reader([words[0].replace("\n", " ")], skipinitialspace=True), [])]
