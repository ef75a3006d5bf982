"""`coat report`: a file in, one HTML page out."""

import argparse
from pathlib import Path
from typing import Any

from coat_core.cli.advise import add_advice_options
from coat_core.cli.choices import add_case_options, choose_cases, split_names
from coat_core.cli.output import check_output
from coat_core.cli.reading import add_reading_options, read
from coat_core.cli.terminal import literal, progress_bar


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "report",
        help="write an HTML report on a table",
        description="Write one HTML file that opens offline: how the table was read, which measure to use, which "
        "columns help and which rows look wrong. Prints the report's path.",
        epilog="Example: coat report customers.csv --target churn --output churn.html",
        usage="coat report FILE --target COLUMN [options]",
    )
    parser.add_argument("file", metavar="FILE", help="the table, or - for standard input")
    about = "where to write, or - for standard output; default: NAME-report.html in this folder"
    parser.add_argument("--output", metavar="PATH", help=about)
    add_case_options(parser)
    add_advice_options(parser)
    add = parser.add_argument_group("ranking").add_argument
    add("--measures", nargs="+", metavar="NAME", help="as in `coat rank`; default: twenty stock measures")
    add("--seed", type=int, default=0, metavar="N", help="the seed of the samples; default: 0")
    add_reading_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from coat_core.figures.report import report_on
    from coat_core.files import write_file

    path = None if args.output == "-" else Path(args.output or _usual_name(args.file))
    if path:
        check_output(path, args.file, args.measures)
    table = read(args, args.file)
    cases = choose_cases(args, table)
    measures = args.measures and split_names(args.measures)
    with progress_bar("Writing the report") as progress:
        page = report_on(table, cases, measures, k=args.k, score=args.score, seed=args.seed, progress=progress)
    print(page if path is None else literal(write_file(path, page)))


def _usual_name(source: str) -> str:
    return f"{'table' if source == '-' else Path(source).stem}-report.html"
