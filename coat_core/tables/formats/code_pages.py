"""The usual code pages, and one word of a file under each of them, by which a person can tell the right one."""

import re
from contextlib import suppress
from itertools import islice

# By the name that both Python and chardet know, with the commonest first.
CODE_PAGES = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1257": "Baltic",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "mac_roman": "Western, from a Mac",
    "cp850": "Western, from DOS",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
    "euc_jp": "Japanese, from Unix",
}
EAST_ASIAN = ("cp932", "gb18030", "cp950", "cp949", "euc_jp")
# A run of letters with a byte beyond ASCII. In East Asian code pages, the byte after such a one may be a sign.
_WORD = re.compile(rb"[A-Za-z]{0,20}[\x80-\xff](?:(?<=[\x80-\xff])[@-~]|[A-Za-z\x80-\xff]){0,39}")
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]")
_WORDS_COMPARED = 100
_BYTES_SEARCHED = 100_000


def example_words(data: bytes, encoding: str) -> dict[str, str]:
    """One word of the file under `encoding`, which comes first, and under each code page that can read the file."""
    if not (first := _BEYOND_ASCII.search(data)):
        return {}
    start = data.rfind(b"\n", 0, first.start()) + 1
    end = data.find(b"\n", first.start() + _BYTES_SEARCHED)
    lines = data[start : len(data) if end < 0 else end]
    able = [name for name in dict.fromkeys([encoding, *CODE_PAGES]) if _decoded(lines, name) is not None]
    words = dict.fromkeys(match[0] for match in islice(_WORD.finditer(lines), _WORDS_COMPARED))
    spellings = [{name: text for name in able if (text := _decoded(word, name))} for word in words]
    # The word that tells the most code pages apart. Many write é with the same byte, for one.
    return max(spellings, key=lambda found: (encoding in found, len(set(found.values()))), default={})


def _decoded(data: bytes, encoding: str) -> str | None:
    with suppress(UnicodeError):
        return data.decode(encoding)
    return None
