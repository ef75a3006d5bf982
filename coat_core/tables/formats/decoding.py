"""Bytes to UTF-8 with plain line ends. One call of chardet guesses the encoding, and only its arguments are ours."""

import codecs
from contextlib import suppress

from coat_core.errors import InputError
from coat_core.tables.context import Context
from coat_core.tables.formats.code_pages import CODE_PAGES, EAST_ASIAN, example_words
from coat_core.tables.notes import quoted
from coat_core.tables.reading import Reading

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
# Given Big5 or any other code page of single bytes to choose from, chardet often misreads a short Western file.
_GUESSED = ("cp1252", "cp932", "gb18030", "cp949")


def to_utf8(data: bytes, context: Context) -> bytes:
    given = context.options.encoding
    if given or not _is_utf8(data):
        data = _decode(data, given or _guess_encoding(data, context.like), context).encode(errors="replace")
    context.read_as.setdefault("encoding", "utf-8")
    if b"\r" in data:
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\0" in data:
        data = data.replace(b"\0", b"")
        context.notes.add("Removed NUL characters from the text.")
    return data.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")


def _is_utf8(data: bytes) -> bool:
    """Such a file needs no turning, which would add a third to the time of a large one. NULs suggest UTF-16."""
    try:
        return b"\0" not in data and (data.isascii() or bool(data.decode()))
    except UnicodeError:
        return False


def _guess_encoding(data: bytes, like: Reading | None) -> str:
    import chardet  # Most files never need it.

    legacy = _code_pages_like(like) if like else _GUESSED
    known_to_chardet = [name for name in legacy if name in CODE_PAGES]
    found = chardet.detect(
        data,
        max_bytes=len(data),
        include_encodings=[*_UNICODE, *known_to_chardet],
        no_match_encoding=None,
        compat_names=False,
    )
    return found["encoding"] or ("utf-8" if b"\0" in data else legacy[0])


def _code_pages_like(like: Reading) -> tuple[str, ...]:
    """New rows are in Unicode, in the training file's code page, or else in one that can write its labels."""
    if like.encoding and not codecs.lookup(like.encoding).name.startswith(("utf", "ascii")):
        return (like.encoding,)
    words = "".join(f"{name}{''.join(column.labels_by_text)}" for name, column in like.columns.items())
    if words.isascii():
        return _GUESSED
    able = []
    for name in CODE_PAGES:
        with suppress(UnicodeError):
            words.encode(name)
            able.append(name)
    if able and able[0] not in EAST_ASIAN:
        return (able[0],)
    # gb18030 can write anything, so it says nothing if it is the only one.
    has_ideographs = any("\u4e00" <= letter <= "\u9fff" for letter in words)
    return tuple(able) if able and (len(able) > 1 or has_ideographs) else _GUESSED


def _decode(data: bytes, encoding: str, context: Context) -> str:
    context.read_as["encoding"] = encoding
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        line = data[: getattr(error, "start", 0)].count(b"\n") + 1
        raise InputError(
            f"Line {line} is not valid {encoding} text. Either the file is not a table in a known format, or you "
            "need to set the encoding option, such as cp1250 for Central European text or cp1251 for Cyrillic."
        ) from None
    if not codecs.lookup(encoding).name.startswith("utf"):
        context.encodings = example_words(data, encoding)
        if not context.options.encoding and encoding in context.encodings:
            example = quoted(context.encodings[encoding])
            advice = "If that is wrong, set the encoding option: cp1250 is Central European, and cp1251 Cyrillic."
            context.notes.add(f"The file is not UTF-8. It was read as {encoding}, which gives {example}. {advice}")
    return text
