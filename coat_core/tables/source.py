"""From a path, bytes or an open file to the bytes of one table, unpacked, and their format."""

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
from pathlib import Path, PurePosixPath
from typing import IO, Any

from coat_core.errors import InputError, listed, unknown_name
from coat_core.tables import limits
from coat_core.tables.notes import Notes, hint, quoted

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | IO[str]

_BLOCK = 1 << 24
_KEPT_WHILE_MEASURING = 1 << 27
_MAX_NESTING = 3
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError, NotImplementedError)
_COMPRESSED: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".data", ".dat", ".arff", ".json", ".jsonl", ".ndjson", ".parquet"}
_TABLE_SUFFIXES |= {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".gz", ".zip"}
_NOT_TABLES = {
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff\w?.{3}(?:JFIF|Exif)|GIF8[79]a": "an image",
    rb"\x80[\x02-\x05]": "a Python pickle, which is never opened because it can run code",
    rb"\x93NUMPY": "a NumPy array",
    rb"SQLite format 3": "an SQLite database",
    rb"\x89HDF|MATLAB \d": "an HDF5 or MATLAB file",
    rb"\$FL[23]|<stata_dta>|RD[XA][23]\n": "an SPSS, Stata or R data file",
    rb"ARROW1": "an Arrow (Feather) file",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "a 7z, RAR or Zstandard archive",
    rb"\{\\rtf": "a rich text document",
    rb"version https://git-lfs": "a Git LFS pointer, not the data that it points to",
    rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype html|\?xml |html[^>]*>\s*<|table[^>]*>\s*<)": "a web page or XML document",
}


def source_name(source: Source) -> str:
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    if not isinstance(path, str | os.PathLike) or "\n" in str(path):
        return "table"
    return Path(path).name or str(path)


def load(source: Source) -> tuple[bytes, bool]:
    """The source's bytes, and whether they are text that was already decoded (and so are UTF-8)."""
    if isinstance(source, bytes | bytearray | memoryview):
        limits.check_bytes(len(source))
        return bytes(source), False
    if isinstance(source, str | os.PathLike):
        return _load_path(source), False
    if not hasattr(source, "read"):
        raise InputError(f"Give a path, bytes or an open file, not a {type(source).__name__}.")
    return _load_stream(source)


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
    except FileNotFoundError:
        raise InputError(f"There is no such file as {str(source)!r}. Check the path.") from None
    except IsADirectoryError:
        raise InputError("This is a folder. Give the path of a file in it.") from None
    except OSError as error:
        raise InputError(f"The file cannot be opened: {error.strerror}.") from None


def _load_stream(stream: IO[Any]) -> tuple[bytes, bool]:
    content, decoded = io.BytesIO(), False
    try:
        block = stream.read(_BLOCK)
        # An upload that was read once stands at its end.
        if not block and getattr(stream, "seekable", bool)():
            stream.seek(0)
            block = stream.read(_BLOCK)
        while block:
            decoded = isinstance(block, str)
            content.write(block.encode(errors="replace") if decoded else block)
            limits.check_bytes(content.tell())
            block = stream.read(_BLOCK)
    except UnicodeDecodeError:
        raise InputError("The file was opened with the wrong encoding. Give its path, or open it with 'rb'.") from None
    return content.getvalue(), decoded


def unpack(data: bytes, member: str | None, notes: Notes) -> tuple[bytes, list[str]]:
    """Undo gzip, bzip2, xz, zip and tar. Also returns the names of the tables in an archive."""
    members: list[str] = []
    for _ in range(_MAX_NESTING + 1):
        opener = next((opener for magic, opener in _COMPRESSED.items() if re.match(magic, data)), None)
        try:
            if opener:
                data = _inflate(opener, io.BytesIO(data))
            elif data.startswith((b"PK\x03\x04", b"PK\x05\x06")) and not _is_workbook(data):
                data, members = _from_zip(data, None if members else member, notes)
            elif data[257:263] in (b"ustar\0", b"ustar "):
                data, members = _from_tar(data, None if members else member, notes)
            else:
                return data, members
        except InputError:
            raise
        except (*_DAMAGE, ValueError, OverflowError):
            raise InputError("The packed file is damaged or cut short. Download or save it again.") from None
    raise InputError("The file is an archive within archives. Unpack it first.")


def _inflate(opener: Callable[[IO[bytes]], Any], packed: IO[bytes]) -> bytes:
    """Unpack; a large result is measured before it is kept, so that a refusal needs little memory."""
    with opener(packed) as stream:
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


def _is_workbook(data: bytes) -> bool:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = set(archive.namelist())
        if "word/document.xml" in names or "ppt/presentation.xml" in names or "Index/Document.iwa" in names:
            raise InputError("This is a Word, PowerPoint or Numbers document. Export its table as CSV or Excel.")
        workbook = bool(names & {"xl/workbook.xml", "xl/workbook.bin"}) or {"mimetype", "content.xml"} <= names
        if workbook:
            limits.check_bytes(sum(entry.file_size for entry in archive.infolist()), unpacked=True)
        return workbook


def _from_zip(data: bytes, member: str | None, notes: Notes) -> tuple[bytes, list[str]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        chosen, tables = _choose(archive.namelist(), member, notes)
        entry = archive.getinfo(chosen)
        if entry.flag_bits & 1:
            raise InputError("The archive needs a password. Unpack it first.")
        limits.check_bytes(entry.file_size, unpacked=True)
        with archive.open(entry) as stream:
            return stream.read(entry.file_size + 1), tables


def _from_tar(data: bytes, member: str | None, notes: Notes) -> tuple[bytes, list[str]]:
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
        entries = {entry.name: entry for entry in archive if entry.isfile()}
        chosen, tables = _choose(list(entries), member, notes)
        limits.check_bytes(entries[chosen].size, unpacked=True)
        stream = archive.extractfile(entries[chosen])
        return stream.read() if stream else b"", tables


def tables_in_zip(data: bytes) -> list[str]:
    """What the option `member` can be, even if the archive was refused; nothing for any other file."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return [] if _is_workbook(data) else _files_and_tables(archive.namelist())[1]
    except (*_DAMAGE, ValueError, OverflowError):
        return []


def _files_and_tables(names: list[str]) -> tuple[list[str], list[str]]:
    files = [name for name in names if not re.search(r"__MACOSX|(?:^|/)\.[^/]*$|/$", name)]
    tables = [name for name in files if PurePosixPath(name).suffix.lower() in _TABLE_SUFFIXES]
    return files, tables or [name for name in files if not re.search(r"(?i)readme|licen[cs]e", name)]


def _choose(names: list[str], member: str | None, notes: Notes) -> tuple[str, list[str]]:
    files, tables = _files_and_tables(names)
    if member is not None:
        matches = [name for name in files if member in (name, PurePosixPath(name).name)]
        if not matches:
            raise unknown_name("file in the archive called", member, files)
        return member if member in matches else matches[0], tables
    if not tables:
        raise InputError("The archive holds no table.")
    if len(tables) > 1:
        raise InputError(f"The archive holds several tables: {listed(tables)}. Choose one.{hint('member')}")
    if len(files) > 1:
        notes.add(f"Read {quoted(tables[0])}, the one table in the archive.", "member")
    return tables[0], tables


def binary_format(data: bytes) -> str | None:
    """The format by the first bytes, never by the file's name; None for anything that may be text."""
    if data.startswith(b"PAR1\x15") or (data.startswith(b"PAR1") and data.endswith(b"PAR1")):
        return "parquet"
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "spreadsheet"
    for magic, what in _NOT_TABLES.items():
        if re.match(magic, data[:1000], re.DOTALL):
            raise InputError(f"This is {what}. Save the table as CSV, Excel, ODS, ARFF, Parquet or JSON.")
    return None


def without_wrapping(text: bytes) -> bytes:
    """Blank the comment lines and the code fence that JSON gets when copied from a chat or a README."""
    if above := re.match(rb"(?:\s*+(?://|#|```).*)++", text):
        return b"\n" * above[0].count(b"\n") + text[above.end() :].rstrip().removesuffix(b"```")
    return text


def text_format(text: bytes) -> str:
    start = without_wrapping(text[:1_000_000]).lstrip()
    if re.match(rb'\[\s*(?:\{\s*["}]|\]\s*$|\[\s*[-"\dntf])|\{\s*(?:"(?:[^"\\\n]|\\.)*"\s*:|\}\s*$)', start):
        return "json"
    first = re.search(rb"(?m)^[ \t]*([^%\s].*)", start)
    return "arff" if first and re.match(rb"(?i)@(?:relation|attribute)\s", first[1]) else "text"
