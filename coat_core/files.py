"""The one way to write a file: completely, or not at all."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from coat_core.errors import InputError


def write_file(path: str | os.PathLike[str], text: str) -> Path:
    """Write `text` as UTF-8. If that fails, raise an InputError, and leave any file that was there as it was."""
    target, content = Path(path), text.encode(errors="replace")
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
