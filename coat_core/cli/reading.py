"""Reading the files that a command names, as its flags say."""

import argparse
import sys
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

from coat_core.cases.vectors import with_vectors
from coat_core.cli.terminal import note
from coat_core.errors import InputError, listed
from coat_core.tables import Table, read_table, read_vectors
from coat_core.tables.options import Options
from coat_core.tables.reading import Reading

if TYPE_CHECKING:
    from coat_core.model.new_rows import NewRows

# New rows get the columns' options from their training table, and guesses of their own for titles and sheets.
_ALSO_FOR_NEW_ROWS = ("encoding", "separator", "quote", "ragged")


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    """The flags that were given, as options of `read_table`."""
    options = {name: value for name, value in vars(args).items() if name in Options._fields and value is not None}
    for column, mark in options.pop("missing_in", []):
        options.setdefault("missing_in", {}).setdefault(column, []).append(mark)
    for choice in args.kind or []:
        column, equals, kind = choice.rpartition("=")
        if not equals:
            raise InputError(f"--kind takes COLUMN=KIND, such as --kind zip=categorical, but got {choice!r}.")
        options.setdefault("kinds", {})[column] = kind
    return options


def read(args: argparse.Namespace, path: str, *, quiet: bool = False) -> Table:
    """Read `path` ("-" is standard input) as the flags say, and print the notes to standard error.

    Each matrix of --vectors becomes a column, whose name is added to `args.attached`.
    """
    if getattr(args, "new_vectors", None) and not args.new:
        raise InputError("--new-vectors are those of new rows, and no file of new rows is given. Use --vectors.")
    table = read_table(**_source(path), **reading_options(args))
    if not quiet:
        note(*table.notes)
    vectors = vector_files(args.vectors or [], table.kinds)
    args.attached = list(vectors)
    return with_vectors(table, vectors) if vectors else table


def vector_files(paths: Sequence[str], taken: Collection[str] = ()) -> dict[str, Any]:
    """Each file's matrices by name. A name that is `taken`, or comes twice, gets its path too."""
    vectors: dict[str, Any] = {}
    for path in paths:
        for name, matrix in read_vectors(path).items():
            vectors[f"{name} ({path})" if name in vectors or name in taken else name] = matrix
    return vectors


def read_new(args: argparse.Namespace, table: Table | Reading, features: Collection[Any]) -> "NewRows":
    """Read the rows in `args.new` as `table` was read, and print the notes. The rows must have all the `features`."""
    from coat_core.model.new_rows import read_new_rows  # It loads the models, which `coat inspect` does not need.

    options = {name: value for name, value in reading_options(args).items() if name in _ALSO_FOR_NEW_ROWS}
    if "encoding" in table.options:  # The new file may be Unicode. If it is not, it gets the table's encoding anyway.
        options.pop("encoding", None)
    attached = getattr(args, "attached", None)
    if attached and not args.new_vectors:
        raise InputError(f"The new rows need their vectors for {listed(attached)} too. Give them with --new-vectors.")
    # A saved model holds its own rows' vectors, so either flag then gives those of the new rows.
    paths = args.new_vectors or (args.vectors if attached is None else None)
    features = list(dict.fromkeys([*features, *(attached or [])]))
    new = read_new_rows(
        like=table, features=features, vectors=vector_files(paths or []), **_source(args.new), **options
    )
    note(*new.table.notes, about=new.table.name)
    return new


def check_one_stdin(*paths: str | None) -> None:
    if paths.count("-") > 1:
        raise InputError("Only one of the tables can come from standard input.")


def _source(path: str) -> dict[str, Any]:
    if str(path) != "-":
        return {"source": path}
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("'-' reads a table from standard input, but nothing was piped in.")
    return {"source": sys.stdin.buffer, "name": "standard input"}
