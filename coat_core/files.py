"""The one way to write a file, completely or not at all, and to read one of our own formats."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from coat_core.errors import InputError

Source = str | os.PathLike[str] | bytes | IO[Any]


def read_limited(source: Source, most_bytes: int, what: str) -> tuple[str, bytes | str]:
    """What a message calls the source, and its content. `what` is its kind, such as 'model file'."""
    given = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    name = repr(os.fspath(given)) if isinstance(given, str | os.PathLike) else f"The {what}"
    too_large = InputError(f"{name} is larger than {most_bytes // 10**6:,} MB, which no {what} is.")
    try:
        if isinstance(source, bytes | bytearray):
            content = source
        elif not isinstance(source, str | os.PathLike):
            content = source.read(most_bytes + 1)
        elif Path(source).stat().st_size > most_bytes:
            raise too_large
        else:
            with Path(source).open("rb") as file:
                content = file.read(most_bytes + 1)
    except InputError:
        raise
    except (OSError, ValueError, AttributeError) as error:
        raise InputError(f"{name} cannot be read: {getattr(error, 'strerror', None) or error}.") from None
    if len(content) > most_bytes:
        raise too_large
    return name, content


def write_file(path: str | os.PathLike[str], text: str | bytes) -> Path:
    """Write bytes, or a text as UTF-8. If that fails, raise an InputError, and leave any earlier file as it was."""
    target = Path(path)
    content = text.encode(errors="replace") if isinstance(text, str) else text
    check_writable(target)
    with _refusing_errors(target):
        if _is_stream(target):
            target.write_bytes(content)
        else:
            _replace(target.resolve(), content)
    return target


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raise an InputError if `write_file` could not write here. Call it before long work."""
    target = Path(path)
    with _refusing_errors(target):
        if target.is_dir():
            raise InputError(f"{str(target)!r} is a folder. Name a file in it.")
        if not target.parent.is_dir():
            raise InputError(
                f"Cannot write {target.name!r}: there is no folder {str(target.parent)!r}. Make its folder first."
            )
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"Cannot write {str(target)!r}: the file is read-only. Choose another name.")
        if not _is_stream(target):
            tempfile.TemporaryFile(dir=target.resolve().parent).close()


def _is_stream(path: Path) -> bool:
    """Whether this is a pipe or a device, such as /dev/stdout, which must be written to and never replaced."""
    return path.exists() and not path.is_file()


def _replace(path: Path, content: bytes) -> None:
    # A rename within one folder is atomic, so the file holds either all of the old content or all of the new.
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _refusing_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError) as error:  # pathlib reports a loop of links as a RuntimeError.
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot write {str(path)!r}: {cause}. Choose another name or place.") from None
