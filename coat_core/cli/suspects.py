"""`coat suspects`: a table in, the rows that look wrong out."""

import argparse
import json

import pandas as pd

from coat_core.analysis.advice.advice import advise_cases
from coat_core.analysis.diagnosis.evidence import spelled
from coat_core.analysis.diagnosis.suspects import ABOUT, flagged, suspects_headline, suspects_of, with_shown_outcomes
from coat_core.cases.cases import Cases
from coat_core.cli.choices import choose_cases, features_for_measure
from coat_core.cli.output import check_csv_output, print_json, write_csv
from coat_core.cli.reading import read
from coat_core.cli.terminal import note, print_paragraphs, print_table, progress_bar
from coat_core.errors import InputError
from coat_core.measures import MeasureChoice
from coat_core.measures.registry import is_saved
from coat_core.tables import Table
from coat_core.tables.display import identifier_of
from coat_core.validation.selection import FEWEST_ROWS

_MOST_SHOWN = 50


def run(args: argparse.Namespace) -> None:
    if args.output and args.format not in (None, "csv"):
        raise InputError(f"--output writes CSV, so it does not go with --format {args.format}. Leave one of them out.")
    check_csv_output(args.output, args.file, args.measure)
    table = read(args, args.file)
    args.features = features_for_measure(args, table)
    cases = choose_cases(args, table, notice=not is_saved(args.measure))
    measure = _measure(args, cases)
    with progress_bar("Checking each row") as progress:
        suspects = suspects_of(cases, table.frame.index, measure, models=True, seed=args.seed, progress=progress)

    said = [*cases.notes, *(hint.message for hint in cases.hints)]
    notes = list(filter(None, [*suspects.attrs["notes"], suspects.attrs["sampling"]]))
    note(*(each for each in notes if each not in said))
    headline = suspects_headline(suspects, args.target)
    listed = _identified(with_shown_outcomes(suspects if args.all else flagged(suspects), cases.outcomes), table)
    if args.format == "json":
        rows = json.loads(listed.to_json(orient="records", date_format="iso", double_precision=15))
        print_json({"target": args.target, "headline": headline, "suspects": rows, "notes": [*table.notes, *notes]})
    elif args.output or args.format == "csv":
        write_csv(listed, args.output)
        note(headline)
    else:
        print_paragraphs(headline, ABOUT)
        _print_for_reading(listed if args.all else listed.head(_MOST_SHOWN))
        if len(listed) > _MOST_SHOWN and not args.all:
            print(f"These are the first {_MOST_SHOWN} of {len(listed):,}. --format csv lists them all.")


def _measure(args: argparse.Namespace, cases: Cases) -> MeasureChoice | None:
    if args.measure != "auto":
        return str(args.measure)
    if len(cases) < FEWEST_ROWS:
        return None
    with progress_bar("Learning and testing measures") as progress:
        return advise_cases(cases, seed=args.seed, progress=progress).measure


def _identified(listed: pd.DataFrame, table: Table) -> pd.DataFrame:
    if (name := identifier_of(table)) is None:
        return listed
    shown = listed.copy()
    shown.insert(1, f"{name} (identifier)" if name in shown else name, table.written.loc[listed.index, name])
    return shown


def _print_for_reading(listed: pd.DataFrame) -> None:
    if listed.empty:
        return
    shown = listed.loc[:, :"suggested"].astype(object).map(spelled, "ignore")
    shown["doubt"] = listed["doubt"].map("{:.2f}".format, "ignore")
    shown["evidence"] = listed["evidence"]
    print_table(shown.fillna(""))
