"""`coat profile`: one file or several in, their measures of complexity out."""

import argparse
import shutil
import textwrap
from collections import Counter
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from coat_core.cli.reading import add_reading_options, read
from coat_core.cli.terminal import literal, note, print_table, progress_bar
from coat_core.errors import InputError, counted

if TYPE_CHECKING:
    from coat_core.analysis.hardness.comparison import Assessed, ProfileComparison


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "profile",
        help="measure how hard one table is, or compare several",
        description="The classic measures of complexity beside Γ's rate, with a diagnosis. Higher is harder. With four "
        "files or more, it also says which measure best tracks held-out accuracy. A file that cannot be used is named, "
        "the others are still shown, and the exit status is 2.",
        epilog="Example: coat profile a.csv b.csv --target churn --format latex",
        usage="coat profile FILE [FILE ...] [options]",
    )
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="the tables; - is standard input")
    add(
        "--target",
        action="append",
        metavar="COLUMN",
        help="the outcome; repeat it if the files differ; default: a guess",
    )
    add("--outcome", choices=["auto", "class", "numeric", "relative"], default="auto", help="default: a guess")
    add("--measure", default="gower", metavar="NAME", help="the distance: a name or a saved .json file; default: gower")
    add("--format", choices=["table", "csv", "json", "latex"], default="table", help="default: table")
    add("--per-row", action="store_true", help="print each row's hardness as CSV instead; for one file")
    add("--sample", type=int, metavar="N", help="the most rows to measure in each table; default: up to 10,000")
    add("--seed", type=int, default=0, metavar="N", help="the seed of the samples; default: 0")
    add_reading_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from coat_core.analysis.hardness.comparison import compare
    from coat_core.analysis.hardness.rows import check_choices
    from coat_core.cases.cases import row_numbers
    from coat_core.tables.export import to_csv

    check_choices(args.measure, args.seed, args.sample)
    if args.per_row and (len(args.files) > 1 or args.format not in ("table", "csv")):
        raise InputError("--per-row prints one file's rows as CSV. Give one file, and no other --format.")
    comparison = compare({name: partial(_assess, args, name, path) for name, path in _named(args.files).items()})
    if args.per_row:
        rows = next(iter(comparison.profiles.values())).per_case
        print(to_csv(rows.set_axis(row_numbers(rows.index)).rename_axis("row"), index=True), end="")
    elif args.format == "json":
        print(comparison.to_json())
    elif args.format == "table":
        _print_for_reading(comparison)
    else:
        print(to_csv(comparison.frame) if args.format == "csv" else comparison.to_latex(), end="")
        if len(comparison.tables) > 1:
            note(comparison.headline)
    for text in comparison.notes if len(comparison.tables) > 1 else []:
        note(text)
    for name, why in comparison.failed.items():
        note(f"{name} is left out. {why}")
    if comparison.failed:
        raise InputError(f"{counted(len(comparison.failed), 'file')} could not be used.")


def _named(paths: list[str]) -> dict[str, str]:
    """Each file once, under its own name, or under its whole path if another has that name too."""
    names = {path: Path(path).name or path for path in paths}
    uses = Counter(names.values())
    return {name if uses[name] == 1 else path: path for path, name in names.items()}


def _assess(args: argparse.Namespace, name: str, path: str) -> "Assessed":
    from coat_core.analysis.hardness.comparison import assess
    from coat_core.cases.outcome import describe_outcome
    from coat_core.cases.selection import guess_target, select_cases

    table = read(args, path, quiet=True)
    wanted = args.target or [guess_target(table)]
    target = next((column for column in wanted if column in table.frame.columns), wanted[0])
    cases = select_cases(table, target, outcome=args.outcome)
    guess = "" if args.target else " (a guess: --target changes it)"
    note(f"{name}: the outcome is {target!r}{guess}, treated as {describe_outcome(cases.y, cases.outcome)}.")
    with progress_bar(literal(name)) as progress:
        assessed = assess(cases, args.measure, args.seed, args.sample, progress)
    for text in [*table.notes, *assessed.profile.notes]:
        note(f"{name}: {text}")
    return assessed


def _print_for_reading(comparison: "ProfileComparison") -> None:
    from coat_core.analysis.hardness.catalogue import label

    def paragraph(text: str, end: str = "\n") -> None:
        print(textwrap.fill(literal(text), min(shutil.get_terminal_size().columns, 110)), end=end)

    if len(comparison.tables) == 1:
        profile = next(iter(comparison.profiles.values()))
        paragraph(profile.headline, "\n\n")
        for question, answer in profile.diagnosis.items():
            paragraph(f"{question} {answer}")
        print()
        print_table(profile.readable)
        print("\nHigher is harder. 'Harder than' counts the reference tables with a lower value.")
        return
    paragraph(comparison.headline, "\n\n")
    cells = comparison.readable
    if len(comparison.tracking):
        tracks = comparison.tracking.rename(label).map("{:.2f}".format).reindex(cells.index, fill_value="")
        cells.insert(cells.shape[1], "tracking", tracks, allow_duplicates=True)
    print_table(cells.reset_index(names="measure", allow_duplicates=True))
    tracking = " 'Tracking' is the rank correlation with the held-out error." if len(comparison.tracking) else ""
    print(f"\nHigher is harder.{tracking}\n")
    for sentence in comparison.diagnoses:
        paragraph(sentence)
