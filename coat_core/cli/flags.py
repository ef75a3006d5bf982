"""The flags that several commands share."""

import argparse
from collections.abc import Callable
from functools import partial

OUTCOMES = ("auto", "class", "numeric", "relative")
ROW_ORDER = "row-order"


def add_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the table, or - for standard input")


def add_seed(parser: argparse.ArgumentParser, of: str) -> None:
    parser.add_argument("--seed", type=int, default=0, metavar="N", help=f"the seed of {of}; default: 0")


def add_measure(parser: argparse.ArgumentParser) -> None:
    about = "a name as in `coat rank`, or a saved .json file; default: gower"
    parser.add_argument("--measure", metavar="NAME_OR_FILE", default="gower", help=about)


def add_case_options(parser: argparse.ArgumentParser, needs_outcome: bool = True) -> None:
    add = parser.add_argument_group("outcome and features").add_argument
    add("--target", required=needs_outcome, metavar="COLUMN", help="the column that holds the outcome")
    add("--features", nargs="+", metavar="COLUMN", help="the columns to compare; default: all but identifiers and text")
    add("--outcome", choices=OUTCOMES, default="auto", help="default: a guess")
    add("--order", nargs="+", metavar="CLASS", help="treat the outcome as classes in this order: low mid high")
    add_structure_options(add)
    add_meaning_options(parser)


def add_meaning_options(parser: argparse.ArgumentParser) -> None:
    about = "The plain cases are noticed, such as a latitude beside a longitude. Each flag can be repeated."
    group = parser.add_argument_group("what columns mean", about)
    add = partial(group.add_argument, action="append", default=[])
    add("--ordered", nargs="+", metavar=("COLUMN", "LABEL"), help="a feature's categories in order: size S M L")
    about = "a feature that comes round again, with its length, its categories in turn, or day, week or year: hour 24"
    add("--cycle", nargs="+", metavar=("COLUMN", "PERIOD"), help=about)
    add("--time-of", nargs=2, metavar=("PERIOD", "COLUMN"), help="also count a date by its time of day, week or year")
    add("--place", nargs=2, metavar=("LATITUDE", "LONGITUDE"), help="two columns of degrees, as one place")
    add("--plain", metavar="NAME", help="undo what was noticed in this column or place")
    group.add_argument("--no-meanings", action="store_true", help="take every column as it is")


def add_structure_options(add: Callable[..., object]) -> None:
    add("--group", metavar="COLUMN", help="rows that share this value, such as a patient, never vouch for each other")
    about = f"only earlier rows vouch for later ones; {ROW_ORDER} takes the order of the file"
    add("--time", metavar="COLUMN", help=about)
    add("--no-group", dest="group", action="store_const", const=False, help="the rows have no groups, so notice none")
    add("--no-time", dest="time", action="store_const", const=False, help="the rows have no time, so notice none")


def add_voters(add: Callable[..., object]) -> None:
    about = "a plain vote of so many neighbours; default: auto, a vote that is weighted by rank"
    add("--k", type=_auto_or_number, default="auto", metavar="N", help=about)


def add_decision_options(add: Callable[..., object]) -> None:
    about = "balanced, none, or CLASS=WEIGHT for some classes; default: balanced if a class is rare"
    add("--class-weight", nargs="+", metavar="WEIGHT", help=about)
    about = "for two classes: the chance from which the smaller one is the answer, or CLASS=CHANCE"
    add("--threshold", metavar="CHANCE", help=about)


def _auto_or_number(word: str) -> int | str:
    if word != "auto" and not word.lstrip("-").isdecimal():
        raise argparse.ArgumentTypeError(f"give a whole number or auto, not {word!r}")
    return word if word == "auto" else int(word)


def add_advice_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("advice")
    add_voters(group.add_argument)
    scores = ["auto", "accuracy", "balanced_accuracy", "r2"]
    group.add_argument("--score", choices=scores, default="auto", help="default: balanced if a class is rare")
    add_decision_options(group.add_argument)
    about = "this column has at least that share of the distance, or none at 0: location=0.25; repeatable"
    group.add_argument("--insist", action="append", default=[], metavar="COLUMN=SHARE", help=about)


def add_representation_options(parser: argparse.ArgumentParser, vectors: bool = True) -> None:
    add = parser.add_argument_group("texts and vectors").add_argument
    if vectors:
        about = "rank these .npy or .npz files, each with a vector for every row or the distances between the rows"
        add("--vectors", nargs="+", metavar="FILE", help=about)
    about = "also compare texts by a sentence model, which is downloaded once; default: all-MiniLM-L6-v2, 23 MB"
    add("--sentence-model", nargs="?", const="", metavar="NAME_OR_FOLDER", help=about)


def add_vectors(parser: argparse.ArgumentParser, has_new_rows: bool) -> None:
    add = parser.add_argument_group("vectors beside the table").add_argument
    about = ".npy or .npz files with a vector for each of the table's rows; each becomes a feature"
    add("--vectors", nargs="+", metavar="FILE", help=about)
    if has_new_rows:
        add("--new-vectors", nargs="+", metavar="FILE", help="the same for the new rows, in the same order")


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
    add("--not-missing", action="append", metavar="CELL", help="keep this as a value, such as NA or -999; repeatable")
    add("--merge-labels", action=switch, help="whether 'Yes', 'yes' and 'Y' are one label")
    add(
        "--kind",
        action="append",
        metavar="COLUMN=KIND",
        help="read a column as numeric, categorical, date, identifier, text or vector; repeatable",
    )
