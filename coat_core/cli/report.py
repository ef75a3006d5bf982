"""`coat report`: a file in, one HTML page out."""

import argparse
from pathlib import Path
from typing import Any

from coat_core.cli.choices import add_case_options, choose_cases, split_names
from coat_core.cli.output import check_output
from coat_core.cli.reading import add_reading_options, read
from coat_core.cli.terminal import literal, progress_bar


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "report",
        help="write an HTML report on a table",
        description="Write one HTML file that opens offline: how the table was read, which measure fits it, which "
        "columns help and which rows look wrong. Prints the report's path.",
        epilog="Example: coat report customers.csv --target churn --output churn.html",
        usage="coat report FILE --target COLUMN [options]",
    )
    parser.add_argument("file", metavar="FILE", help="the table, or - for standard input")
    about = "where to write, or - for standard output; default: NAME-report.html in this folder"
    parser.add_argument("--output", metavar="PATH", help=about)
    add_case_options(parser)
    add = parser.add_argument_group("ranking").add_argument
    add("--measures", nargs="+", metavar="NAME", help="as in `coat rank`; default: twenty stock measures")
    add("--seed", type=int, default=0, metavar="N", help="the seed of the samples; default: 0")
    add_reading_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from coat_core.analysis.ranking.ranking import rank_measures
    from coat_core.figures.report import report_html, save_report

    path = None if args.output == "-" else _destination(args.output, args.file)
    table = read(args, args.file)
    cases = choose_cases(args, table)
    measures = args.measures and split_names(args.measures)
    with progress_bar("Ranking") as progress:
        ranking = rank_measures(cases.X, cases.y, measures, cases.outcome, seed=args.seed, progress=progress)
    with progress_bar("Checking columns and rows") as progress:
        page = report_html(table, cases, ranking, seed=args.seed, progress=progress)
    print(page if path is None else literal(save_report(page, path)))


def _destination(output: str | None, source: str) -> Path:
    path = Path(output or f"{'table' if source == '-' else Path(source).stem}-report.html")
    check_output(path, source)
    return path
