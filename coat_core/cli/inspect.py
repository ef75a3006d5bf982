"""`coat inspect`: how a file was read."""

import argparse
import json
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from coat_core.cli.reading import add_reading_options, read
from coat_core.cli.terminal import literal, note, print_table

if TYPE_CHECKING:
    from coat_core.analysis.data_checks import DataWarning
    from coat_core.tables import Table

_JSON_VERSION = 1


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "inspect",
        help="show how a file is read",
        description="Show how a file is read: each column's kind, gaps and values, and everything that was assumed.",
        epilog="example: coat inspect sensors.csv --missing=-999 --kind station=categorical --target failure",
    )
    parser.add_argument("file", metavar="FILE", help="the table, in any format that --file-format names; - for stdin")
    parser.add_argument("--target", metavar="COLUMN", help="also check this outcome for giveaways and rare classes")
    parser.add_argument(
        "--format",
        choices=["table", "json", "csv"],
        default="table",
        help="a summary to read (default), the same as JSON, or the cleaned table itself as CSV",
    )
    add_reading_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from coat_core.analysis.data_checks import data_warnings, describe_columns
    from coat_core.tables.export import to_csv

    table = read(args, args.file, quiet=True)
    warnings = [] if args.target is None else data_warnings(table, args.target)
    if args.format == "json":
        print(json.dumps(_report(table, warnings), indent=2))
    elif args.format == "csv":
        sys.stdout.write(to_csv(table.frame))
    else:
        print(literal(table.describe_size()), literal(f"Read as {table.describe_reading()}."), "", sep="\n")
        print_table(describe_columns(table))
    sys.stdout.flush()
    for text in [*table.notes, *(f"Warning: {warning.message}" for warning in warnings)]:
        note(text)


def _report(table: "Table", warnings: "list[DataWarning]") -> dict[str, Any]:
    from coat_core.analysis.data_checks import describe_columns

    return {
        "version": _JSON_VERSION,
        "file": table.name,
        "rows": len(table.frame),
        "read_as": table.read_as,
        "columns": describe_columns(table).rename(columns={"column": "name"}).to_dict("records"),
        "sentinels": table.sentinels,
        "notes": table.notes,
        "warnings": [asdict(warning) | {"rows": [row + 1 for row in warning.rows]} for warning in warnings],
    }
