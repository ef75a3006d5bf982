"""Bytes in any encoding to UTF-8 with plain line ends."""

import codecs
import io
import re
from itertools import islice

from coat_core.errors import InputError
from coat_core.tables.notes import quoted
from coat_core.tables.options import Reading

_SAMPLE_LINES = 2000


def to_utf8(data: bytes, reading: Reading) -> bytes:
    encoding = reading.read_as["encoding"] = reading.options.encoding or _guess_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        line = data[: getattr(error, "start", 0)].count(b"\n") + 1
        raise InputError(
            f"Line {line} is not valid {encoding} text. Either the file is not a table in a known format, or you "
            "need to set the encoding option."
        ) from None
    if not reading.options.encoding and not encoding.startswith("utf"):
        example = quoted("".join(re.findall(r"\w{0,20}[^\0-\x7f]\w*", _first_foreign_line(text))[:1]))
        reading.notes.add(f"The file is not UTF-8. It was read as {encoding}, which gives {example}.", "encoding")
    if encoding != "utf-8":
        data = text.encode(errors="replace")
    if b"\r" in data:
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\0" in data:
        data = data.replace(b"\0", b"")
        reading.notes.add("Removed NUL characters from the text.")
    return data.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")


def _guess_encoding(data: bytes) -> str:
    import chardet  # The built-in tables never need it, so it does not delay the start.

    # chardet weighs only the start of its input, so it gets the lines that are not plain ASCII, wherever they are.
    lines = io.BytesIO(b"" if data.isascii() and b"\0" not in data else data)
    sample = b"".join(islice((line for line in lines if not line.isascii() or b"\0" in line), _SAMPLE_LINES))
    eras = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC
    guess = chardet.detect(sample, encoding_era=eras, prefer_superset=True, compat_names=False)
    return guess["encoding"] or "utf-8"


def _first_foreign_line(text: str) -> str:
    return next((line for line in io.StringIO(text) if not line.isascii()), "")
