"""Refuse a bad --output before the work, not after it."""

from pathlib import Path

from coat_core.errors import InputError


def check_output(path: Path, *tables: str) -> None:
    """`tables` are the files that the command reads."""
    if path.is_dir():
        raise InputError(f"{str(path)!r} is a folder. Name a file in it.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path.name!r}: there is no folder {str(path.parent)!r}. Make its folder first.")
    if path.exists() and any(Path(table).exists() and path.samefile(table) for table in tables):
        raise InputError(f"{str(path)!r} is the table itself, and would be overwritten. Give another --output.")
