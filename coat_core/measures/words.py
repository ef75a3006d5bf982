"""What counts as a word of a text, in any script."""

import re
import unicodedata

# Chinese and Japanese leave no spaces, so each of their characters stands alone.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
# `\w` leaves out accents and vowel signs that are characters of their own: Latin, Hebrew, Arabic, Indic, Thai, Lao,
# Tibetan, Burmese and Khmer.
_MARKS = (
    "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e"
    "\u0eb1-\u0ece\u0f71-\u0f84\u0f8d-\u0fbc\u102b-\u103e\u17b4-\u17d3"
)
_LETTERS = rf"(?:[^\W{_UNSPACED}]+|[{_MARKS}])+"
WORD = re.compile(rf"{_LETTERS}(?:['’]{_LETTERS})*|[{_UNSPACED}]")


def fold(word: str) -> str:
    """Give one spelling to words that differ only in case, encoding or the shape of the apostrophe."""
    return unicodedata.normalize("NFKC", word).casefold().replace("’", "'")


def words_of(text: str) -> list[str]:
    """The text's words in order, each in its one spelling."""
    return WORD.findall(fold(text))


def shared_words(text: str, other: str) -> list[tuple[str, bool]]:
    """Cut `text` into pieces that join up to it again. A piece is flagged if it is a word that `other` has too."""
    wanted, pieces, done = set(words_of(other)), [], 0
    for word in WORD.finditer(text):
        if fold(word[0]) in wanted:
            pieces += [(text[done : word.start()], False), (word[0], True)]
            done = word.end()
    return [piece for piece in [*pieces, (text[done:], False)] if piece[0]]
