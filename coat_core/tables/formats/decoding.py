"""Bytes in any encoding to UTF-8 with plain line ends."""

import codecs
import io
import re
from itertools import islice

from coat_core.errors import InputError
from coat_core.tables.context import Context
from coat_core.tables.notes import quoted

_SAMPLE_LINES = 2000
# Few files have these encodings, but chardet often takes a Windows file's signs and curly quotes for their letters.
_RARE = ("mac-cyrillic", "mac-greek", "mac-iceland", "mac-latin2", "mac-turkish")
# A sign outside any word, as in £12. chardet judges by language, and would take this one for the Polish letter Ł.
_LONE_SIGN = re.compile(rb"(?<![A-Za-z\x80-\xff])[\x80-\xbf](?![@-\xff])")


def to_utf8(data: bytes, context: Context) -> bytes:
    given = context.options.encoding
    # Plain ASCII is UTF-8 already, and a large file is not copied for nothing.
    if given or not _is_plain_ascii(data):
        data = _decode(data, given or _guess_encoding(data), context).encode(errors="replace")
    context.read_as.setdefault("encoding", "utf-8")
    if b"\r" in data:
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\0" in data:
        data = data.replace(b"\0", b"")
        context.notes.add("Removed NUL characters from the text.")
    return data.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")


def _is_plain_ascii(data: bytes) -> bool:
    """UTF-16 may have no byte beyond ASCII either, but it has NULs."""
    return data.isascii() and b"\0" not in data


def _guess_encoding(data: bytes) -> str:
    import chardet  # Most files never need it.

    # chardet weighs only the start of its input, so it gets the lines that show the encoding, wherever they are.
    lines = islice((line for line in io.BytesIO(data) if not _is_plain_ascii(line)), _SAMPLE_LINES)
    sample = _LONE_SIGN.sub(b" ", b"".join(lines))
    eras = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC
    found = chardet.detect(sample, encoding_era=eras, exclude_encodings=_RARE, prefer_superset=True, compat_names=False)
    return found["encoding"] or "utf-8"


def _decode(data: bytes, encoding: str, context: Context) -> str:
    context.read_as["encoding"] = encoding
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        line = data[: getattr(error, "start", 0)].count(b"\n") + 1
        raise InputError(
            f"Line {line} is not valid {encoding} text. Either the file is not a table in a known format, or you "
            "need to set the encoding option."
        ) from None
    if not context.options.encoding and not encoding.startswith("utf") and (foreign := re.search(r"[^\0-\x7f]", text)):
        nearby = text[max(0, foreign.start() - 20) : foreign.end() + 20]
        example = quoted(re.findall(r"\w*[^\0-\x7f]+\w*", nearby)[0])
        context.notes.add(f"The file is not UTF-8. It was read as {encoding}, which gives {example}.", "encoding")
    return text
