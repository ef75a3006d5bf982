"""Bytes in any common encoding to UTF-8 with plain line ends."""

import codecs
import re
from itertools import islice

from coat_core.errors import InputError
from coat_core.tables.notes import Notes, hint, quoted

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROLS = bytes([*range(1, 9), *range(14, 26)])
_WESTERN = ("àâæçéèêëîïôœùûü", "äöüßé", "áéíóúñü¿¡", "áàâãçéêíóôõú", "àèéìòù", "åäöæøé", "áðéíóúþæö")
_ALPHABETS = {
    "cp1252": _WESTERN,
    "cp1250": ("ąćęłńóśźż", "áčďéěíňóřšťúůýžľôä", "áéíóöőúüű", "ăâîşţ", "čćđšž"),
    "cp1254": ("çğıİöşüâ",),
    "cp1257": ("ąčęėįšųūž", "āčēģīķļņšūž"),
    "mac_roman": _WESTERN,
    "cp850": _WESTERN,
}
_SYMBOLS = "€£¥°µ²³±×§©®™–—‘’“”…•½¼¾ºª«»·\xa0"
# The commonest letters of each script: the right code page yields many of them, a wrong one few.
_COMMON_LETTERS = {
    "cp1251": "оеаинтсрвлкм",
    "cp1253": "αοετινσρςκηάίέό",
    "cp1255": "יוהלארתבמש",
    "cp1256": "اليمونرتبةعد",
}
_OTHER_SCRIPTS = ["cp1251", "cp1253", "cp1255", "cp1256", "cp874", "koi8_r", "cp866"]
_ASIAN = {"cp932": "euc_jp", "cp949": "euc_kr", "gb18030": "gb2312", "cp950": "big5"}


def to_utf8(data: bytes, encoding: str | None, notes: Notes) -> tuple[bytes, str]:
    """The text as UTF-8 without a byte-order mark, and the encoding that it came in."""
    encoding = encoding or _wide_encoding(data)
    if encoding:
        data = _decode(data, encoding).encode(errors="replace")
    _refuse_binary(data[:65536])
    if not encoding:
        data, encoding = _from_unknown(data.removeprefix(codecs.BOM_UTF8), notes)
    if b"\r" in data:
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\0" in data:
        data = data.replace(b"\0", b"")
        notes.add("Removed NUL characters from the text.")
    return data.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a"), encoding


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[0:4000:2], data[1:4000:2]
    for zeros, letters, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if zeros.count(0) > len(zeros) / 4 and letters.count(0) < zeros.count(0) / 10:
            return encoding
    return None


def _decode(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeError as error:
        line = data[: getattr(error, "start", 0)].count(b"\n") + 1
        raise InputError(f"Line {line} is not valid {encoding} text.{hint('encoding')}") from None


def _refuse_binary(start: bytes) -> None:
    odd = len(start) - len(start.translate(None, _CONTROLS)) - start.count(1) * (b"\n" in start)
    if odd > len(start) / 50 + 1 or start.count(0) > 0.8 * len(start):
        raise InputError("This is not a table in a known format. Save it as CSV, Excel, ODS, ARFF, Parquet or JSON.")


def _from_unknown(data: bytes, notes: Notes) -> tuple[bytes, str]:
    if data.isascii():
        return data, "utf-8"
    try:
        data.decode()
    except UnicodeDecodeError:
        pass
    else:
        return data, "utf-8"
    words = _odd_words(data)
    if _partly_utf8(words):
        notes.add("The file mixes UTF-8 with another encoding, which was read as cp1252.", "encoding")
        text = re.sub("[\udc80-\udcff]", _as_cp1252, data.decode(errors="surrogateescape"))
        return text.encode(), "utf-8"
    encoding = _code_page(words)
    example = quoted(words[0].decode(encoding, errors="replace"))
    notes.add(f"The file is not UTF-8. It was read as {encoding}, which gives words such as {example}.", "encoding")
    return data.decode(encoding, errors="replace").encode(), encoding


def _odd_words(data: bytes) -> list[bytes]:
    """Distinct words with a byte beyond ASCII, wherever in the file they start."""
    words = []
    for match in islice(re.finditer(rb"[\x80-\xff][@-~\x80-\xff]{0,200}", data), 20_000):
        before = re.search(rb"[A-Za-z]*\Z", data[max(0, match.start() - 12) : match.start()])
        words.append((before[0] if before else b"") + match[0])
    return list(dict.fromkeys(words))[:2000]


def _partly_utf8(words: list[bytes]) -> bool:
    valid = [word for word in words if "\ufffd" not in word.decode(errors="replace")]
    # Two bytes of an Asian code page can be valid UTF-8 by chance, but rarely an accented Latin letter.
    latin = sum(bool(re.fullmatch(rb"(?:[@-~]|\xc3.|\xe2\x80.)+", word)) for word in valid)
    return len(valid) > 0.6 * len(words) or latin > len(words) / 10


def _as_cp1252(match: re.Match[str]) -> str:
    return bytes([ord(match[0]) - 0xDC00]).decode("cp1252", errors="replace")


def _code_page(words: list[bytes]) -> str:
    sample = b" ".join(words)
    high = len(re.findall(rb"[\x80-\xff]", sample))
    in_runs = sum(map(len, re.findall(rb"[\x80-\xff]{3,}|(?<![A-Za-z])(?:[\x81-\xfe][@-~\x80-\xfe]){2,}\b", sample)))
    alone = sum(len(word) for word in words if len(word) > 1 and min(word) > 127)
    latin, fit = _latin_page(sample)
    if max(in_runs, alone) < high / 2 or (fit == 1 and re.search(rb"[A-Za-z]{2}", sample)):
        return latin
    return _other_page(sample) or latin


def _latin_page(sample: bytes) -> tuple[str, float]:
    """The code page whose letters best fit one language. Windows' western one wins ties."""

    def fit(encoding: str) -> float:
        text = sample.decode(encoding, errors="replace")
        odd = [letter for letter in text if not letter.isascii()]
        misplaced = len(re.findall(r"[a-z][À-ÞŠŽŒ]|[a-z][³¹¼½¾£¥§©®±°µ¿¡“”‘•…ºª€][a-z]", text))
        alphabets = [set(letters + letters.upper() + _SYMBOLS) for letters in _ALPHABETS[encoding]]
        share = max(sum(letter in alphabet for letter in odd) for alphabet in alphabets)
        if encoding == "cp1252":
            # Lists of names mix the western languages.
            western = set.union(*alphabets) - set("ðýþÐÝÞ")
            in_any = sum(letter in western for letter in odd)
            share = max(share, in_any if len(set(odd)) < 4 else int(0.9 * in_any))
        return (share - misplaced) / len(odd)

    best = max(_ALPHABETS, key=fit)
    return best, fit(best)


def _other_page(sample: bytes) -> str | None:
    def fit(encoding: str) -> float:
        text = sample.decode(encoding, errors="replace")
        odd = [letter for letter in text.lower() if not letter.isascii()]
        if "\ufffd" in text or not odd:
            return 0
        if encoding in _ASIAN:
            return sum(_is_everyday(letter, encoding) for letter in odd) / len(odd) - 0.01 * (encoding != "cp949")
        jumbled = sum(word[1:] != word[1:].lower() and not word.isupper() for word in text.split()) / len(text.split())
        common = sum(letter in _COMMON_LETTERS[encoding] for letter in odd) / len(odd)
        return min(1.0, 1.8 * common) + common / 100 - jumbled

    best = max([*_COMMON_LETTERS, *_ASIAN], key=fit)
    if fit(best) > 0.7:
        return best
    from charset_normalizer import from_bytes

    match = from_bytes(sample, cp_isolation=[*_OTHER_SCRIPTS, *_ASIAN]).best()
    return match.encoding if match else None


def _is_everyday(letter: str, encoding: str) -> bool:
    """Whether a character is in the first, most used level of its national standard."""
    code = letter.encode(_ASIAN[encoding], errors="ignore")
    if len(code) != 2:
        return False
    first = {"cp932": (0xA1, 0xCF), "cp949": (0xB0, 0xC8), "gb18030": (0xB0, 0xD7), "cp950": (0xA4, 0xC6)}[encoding]
    return first[0] <= code[0] <= first[1]
