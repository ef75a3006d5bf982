"""The one error that users' data can cause."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

_NAMES_LISTED = 12


class InputError(ValueError):
    """A refusal of a user's data or choice. The message names the cause and what to do.

    Examples
    --------
    >>> cc.load_dataset("irs")
    Traceback (most recent call last):
    coat_core.errors.InputError: There is no built-in data set 'irs'. Did you mean 'iris'?
    """


class NotApplicable(InputError):
    """A measure has no meaning on these columns. A ranking leaves it out and shows the reason."""


def unknown_name(what: str, name: object, known: Iterable[object]) -> InputError:
    """Build the refusal of a column, measure or other name that does not exist, suggesting the nearest one."""
    names = [str(candidate) for candidate in known]
    by_folded = {candidate.casefold(): candidate for candidate in names}
    if nearest := get_close_matches(str(name).casefold(), by_folded, n=1):
        return InputError(f"There is no {what} {name!r}. Did you mean {by_folded[nearest[0]]!r}?")
    return InputError(f"There is no {what} {name!r}. Choose from {listed(names)}.")


def listed(names: Iterable[object], most: int = _NAMES_LISTED) -> str:
    """Quote names for a message, and count those past the first few."""
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def joined(words: Sequence[str]) -> str:
    """Say 'a', 'a and b' or 'a, b and c'."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str, plural: str = "") -> str:
    """Say '1 row' or '2,000 rows'."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
