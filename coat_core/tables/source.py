"""From a path, bytes or an open file to the bytes of one table, unpacked."""

import bz2
import gzip
import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from coat_core.errors import InputError, listed, unknown_name
from coat_core.tables import limits
from coat_core.tables.context import Context
from coat_core.tables.notes import quoted

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | IO[str]

_BLOCK = 1 << 24
_KEPT_WHILE_MEASURING = 1 << 27
_MAX_NESTING = 3
DAMAGE: tuple[type[Exception], ...] = (OSError, EOFError, ValueError, OverflowError, RuntimeError)
DAMAGE += (zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
_COMPRESSED: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".data", ".dat", ".arff", ".json", ".jsonl", ".ndjson", ".parquet"}
_TABLE_SUFFIXES |= {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".gz", ".zip"}
_TABLE_SUFFIXES |= {".dta", ".sav", ".zsav", ".por", ".xpt", ".sas7bdat", ".libsvm", ".svm"}


def source_name(source: Source) -> str:
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    if not isinstance(path, str | os.PathLike) or "\n" in str(path):
        return "table"
    return Path(path).name or str(path)


def read_bytes(source: Source) -> tuple[bytes, bool]:
    """The source's bytes, and whether they are text that was already decoded, and so are UTF-8."""
    if isinstance(source, bytes | bytearray | memoryview):
        limits.check_bytes(len(source))
        return bytes(source), False
    if isinstance(source, str | os.PathLike):
        return _load_path(source), False
    if not hasattr(source, "read"):
        raise InputError(f"Give a path, bytes or an open file, not a {type(source).__name__}.")
    return _load_stream(source)


def load(source: Source, context: Context) -> bytes:
    """The bytes of the table, with any gzip, bzip2, xz, zip and tar undone."""
    data, was_decoded = read_bytes(source)
    if was_decoded:
        context.options = context.options._replace(encoding="utf-8")
    try:
        return _unpack(data, context)
    except InputError:
        raise
    except DAMAGE as error:
        if "password" in str(error):
            raise InputError("The archive needs a password. Unpack it first.") from None
        raise InputError("The packed file is damaged or cut short. Download or save it again.") from None


def _load_path(source: str | os.PathLike[str]) -> bytes:
    if "\n" in str(source):
        raise InputError("A string is taken as a path. To read text, wrap it: read_table(io.StringIO(text)).")
    if re.match(r"\w+://", str(source)):
        raise InputError("Addresses are not fetched. Download the file, and give its path.")
    try:
        path = Path(source).expanduser()
        limits.check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            return file.read() if path.is_file() else _load_stream(file)[0]
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"There is no such file as {str(source)!r}. Check the path.") from None
    except IsADirectoryError:
        raise InputError("This is a folder. Give the path of a file in it.") from None
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"The file cannot be opened: {getattr(error, 'strerror', None) or error}.") from None


def _load_stream(stream: IO[Any]) -> tuple[bytes, bool]:
    content = io.BytesIO()
    try:
        block = stream.read(_BLOCK)
        # An upload that was read once stands at its end.
        if not block and getattr(stream, "seekable", bool)():
            stream.seek(0)
            block = stream.read(_BLOCK)
        while block:
            content.write(block.encode(errors="replace") if isinstance(block, str) else block)
            limits.check_bytes(content.tell())
            block = stream.read(_BLOCK)
    except UnicodeDecodeError:
        raise InputError("The file was opened with the wrong encoding. Give its path, or open it with 'rb'.") from None
    return content.getvalue(), isinstance(block, str)


def _unpack(data: bytes, context: Context) -> bytes:
    member = context.options.member
    for _ in range(_MAX_NESTING + 1):
        if opener := next((opener for start, opener in _COMPRESSED.items() if re.match(start, data)), None):
            data = _inflate(opener(io.BytesIO(data)))
        elif (files := _files_in_archive(data)) is not None:
            data, member = _inflate(files[_choose(list(files), member, context)]()), None
        else:
            return data
    raise InputError("The file is an archive within archives. Unpack it first.")


def _inflate(stream: IO[bytes]) -> bytes:
    """Unpack a stream. A large result is measured before it is kept, so that a refusal needs little memory."""
    with stream:
        start = stream.read(_KEPT_WHILE_MEASURING)
        size = len(start)
        while block := stream.read(_BLOCK):
            size += len(block)
            limits.check_bytes(size, unpacked=True)
        limits.check_bytes(size, unpacked=True)
        if size == len(start):
            return start
        stream.seek(0)
        return stream.read(size)


def _files_in_archive(data: bytes) -> dict[str, Callable[[], Any]] | None:
    """By name, a function that opens each file of a zip or tar archive but the hidden ones. None for other bytes."""
    files: dict[str, Callable[[], Any]]
    if data[257:263] in (b"ustar\0", b"ustar "):
        tar = tarfile.TarFile(fileobj=io.BytesIO(data))
        files = {entry.name: partial(tar.extractfile, entry) for entry in tar if entry.isfile()}
    elif data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        if _is_workbook(zipped := zipfile.ZipFile(io.BytesIO(data))):
            return None
        files = {name: partial(zipped.open, name) for name in zipped.namelist()}
    else:
        return None
    return {name: opener for name, opener in files.items() if not re.search(r"__MACOSX|(?:^|/)\.[^/]*$|/$", name)}


def _is_workbook(archive: zipfile.ZipFile) -> bool:
    names = {name.replace("\\", "/").lstrip("/").lower() for name in archive.namelist()}
    if names & {"word/document.xml", "ppt/presentation.xml", "index/document.iwa"}:
        raise InputError("This is a Word, PowerPoint or Numbers document. Export its table as CSV or Excel.")
    # Any Office file lists its content types. Where the other parts lie is up to the program that wrote it.
    workbook = bool(names & {"[content_types].xml", "xl/workbook.xml"}) or {"mimetype", "content.xml"} <= names
    if workbook:
        limits.check_bytes(sum(entry.file_size for entry in archive.infolist()), unpacked=True)
    return workbook


def tables_in_zip(data: bytes) -> list[str]:
    """What the option `member` can be, even if the archive was refused; nothing for any other file."""
    try:
        return _tables_among(list(_files_in_archive(data) or {}))
    except DAMAGE:
        return []


def _tables_among(files: list[str]) -> list[str]:
    tables = [name for name in files if PurePosixPath(name).suffix.lower() in _TABLE_SUFFIXES]
    return tables or [name for name in files if not re.search(r"(?i)readme|licen[cs]e", name)]


def _choose(files: list[str], member: str | None, context: Context) -> str:
    tables = _tables_among(files)
    if len(tables) > 1:
        context.choices["member"] = tables
    if member is not None:
        matches = [name for name in files if member in (name, PurePosixPath(name).name)]
        if not matches:
            raise unknown_name("file in the archive called", member, files)
        return member if member in matches else matches[0]
    if not tables:
        raise InputError("The archive holds no table.")
    if len(tables) > 1:
        raise InputError(f"The archive holds several tables: {listed(tables)}. Choose one as the member to read.")
    if len(files) > 1:
        context.notes.add(f"Read {quoted(tables[0])}, the one table in the archive.", "member")
    return tables[0]
