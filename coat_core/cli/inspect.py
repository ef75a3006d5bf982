"""`coat inspect`: how a file was read."""

import argparse
import sys
from dataclasses import asdict
from typing import Any

from coat_core.analysis.data_checks import DataWarning, data_warnings, describe_columns
from coat_core.cli.output import print_json, write_csv
from coat_core.cli.reading import read
from coat_core.cli.terminal import literal, note, print_table
from coat_core.tables import Table

_JSON_VERSION = 1


def run(args: argparse.Namespace) -> None:
    table = read(args, args.file, quiet=True)
    warnings = [] if args.target is None else data_warnings(table, args.target)
    if args.format == "json":
        print_json(_report(table, warnings))
    elif args.format == "csv":
        write_csv(table.frame)
    else:
        print(literal(table.describe_size()), literal(f"Read as {table.describe_reading()}."), "", sep="\n")
        print_table(describe_columns(table))
        if table.encodings and "encoding" not in table.options:
            spellings = (f"  --encoding {name}: {literal(word)}" for name, word in table.encodings.items())
            print("", "One word of the file, under each code page that can read it:", *spellings, sep="\n")
    sys.stdout.flush()
    note(*table.notes, *(f"Warning: {warning.message}" for warning in warnings))


def _report(table: Table, warnings: list[DataWarning]) -> dict[str, Any]:
    return {
        "version": _JSON_VERSION,
        "file": table.name,
        "rows": len(table.frame),
        "read_as": table.read_as,
        "columns": describe_columns(table).rename(columns={"column": "name"}).to_dict("records"),
        "encodings": table.encodings,
        "missing_codes": table.missing_codes,
        "sentinels": table.sentinels,
        "notes": table.notes,
        "warnings": [asdict(warning) | {"rows": [row + 1 for row in warning.rows]} for warning in warnings],
    }
