"""What counts as a word of a text."""

import re
import unicodedata

# Chinese and Japanese leave no spaces, so each of their characters stands alone.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
# `\w` leaves out accents and vowel signs that are characters of their own: Latin, Hebrew, Arabic, Indic, Thai.
_MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e"
_LETTERS = rf"(?:[^\W{_UNSPACED}]+|[{_MARKS}])+"
WORD = re.compile(rf"{_LETTERS}(?:['’]{_LETTERS})*|[{_UNSPACED}]")


def fold(word: str) -> str:
    """Give one spelling to words that differ only in case, encoding or the shape of the apostrophe."""
    return unicodedata.normalize("NFKC", word).casefold().replace("’", "'")
