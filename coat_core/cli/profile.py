"""`coat profile`: one file or several in, their measures of complexity out."""

import argparse
from collections import Counter
from functools import partial
from pathlib import Path

from coat_core.analysis.as_new import settled_under
from coat_core.analysis.hardness.catalogue import label
from coat_core.analysis.hardness.comparison import Assessed, ProfileComparison, assess, compare
from coat_core.analysis.hardness.rows import check_choices
from coat_core.cases.cases import row_numbers
from coat_core.cases.outcome import describe_outcome
from coat_core.cases.selection import guess_target, select_cases
from coat_core.cli.choices import chosen_meanings, chosen_structure, with_flags
from coat_core.cli.output import write_csv
from coat_core.cli.reading import read
from coat_core.cli.terminal import literal, note, print_paragraphs, print_table, progress_bar
from coat_core.errors import InputError, counted
from coat_core.tables.export import to_csv


def run(args: argparse.Namespace) -> None:
    check_choices(args.measure, args.seed, args.sample)
    if args.per_row and (len(args.files) > 1 or args.format not in ("table", "csv")):
        raise InputError("--per-row prints one file's rows as CSV. Give one file, and no other --format.")
    if args.vectors and len(args.files) > 1:
        raise InputError("--vectors belong to the rows of one table. Give one file.")
    comparison = compare({name: partial(_assess, args, name, path) for name, path in _named(args.files).items()})
    if args.per_row:
        rows = next(iter(comparison.profiles.values())).per_case
        write_csv(rows.set_axis(row_numbers(rows.index)).rename_axis("row"), index=True)
    elif args.format == "json":
        print(comparison.to_json())
    elif args.format == "table":
        _print_for_reading(comparison)
    else:
        print(to_csv(comparison.frame) if args.format == "csv" else comparison.to_latex(), end="")
        if len(comparison.tables) > 1:
            note(comparison.headline)
    if len(comparison.tables) > 1:
        note(*comparison.notes)
    for name, why in comparison.failed.items():
        note(f"{name} is left out. {why}")
    if comparison.failed:
        raise InputError(f"{counted(len(comparison.failed), 'file')} could not be used.")


def _named(paths: list[str]) -> dict[str, str]:
    """Each file once, under its own name, or under its whole path if another has that name too."""
    names = {path: Path(path).name or path for path in paths}
    uses = Counter(names.values())
    return {name if uses[name] == 1 else path: path for path, name in names.items()}


def _assess(args: argparse.Namespace, name: str, path: str) -> Assessed:
    table = read(args, path, quiet=True)
    wanted = args.target or [guess_target(table)]
    target = next((column for column in wanted if column in table.frame.columns), wanted[0])
    cases = select_cases(
        table, target, outcome=args.outcome, meanings=chosen_meanings(args, table), **chosen_structure(args, table)
    )
    guess = "" if args.target else " (a guess: --target changes it)"
    note(f"{name}: the outcome is {target!r}{guess}, treated as {describe_outcome(cases.y, cases.outcome)}.")
    measure, cases = settled_under(args.measure, cases)
    with progress_bar(literal(name)) as progress:
        assessed = assess(cases, measure, args.seed, args.sample, progress)
    note(*table.notes, *with_flags(assessed.profile.notes, cases.hints), about=name)
    return assessed


def _print_for_reading(comparison: ProfileComparison) -> None:
    if len(comparison.tables) == 1:
        profile = next(iter(comparison.profiles.values()))
        print_paragraphs(profile.headline)
        for question, answer in profile.diagnosis.items():
            print_paragraphs(f"{question} {answer}", end="\n")
        print()
        print_table(profile.readable)
        print("\nHigher is harder. 'Harder than' counts the reference tables with a lower value.")
        return
    print_paragraphs(comparison.headline)
    cells = comparison.readable
    if len(comparison.tracking):
        tracks = comparison.tracking.rename(label).map("{:.2f}".format).reindex(cells.index, fill_value="")
        cells.insert(cells.shape[1], "tracking", tracks, allow_duplicates=True)
    print_table(cells.reset_index(names="measure", allow_duplicates=True))
    tracking = " 'Tracking' is the rank correlation with a low score above chance." if len(comparison.tracking) else ""
    print(f"\nHigher is harder.{tracking}\n")
    print_paragraphs(*comparison.diagnoses, end="\n")
