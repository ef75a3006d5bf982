"""Numbers such as -999 that stand for a missing value."""

import re
from typing import NamedTuple

import numpy as np

_NINES = re.compile(r"-?9{2,}[78]?(?:\.9+)?")
# Surveys give each reason for a gap a code of its own. Any negative multiple of 100 may be a code too.
_OTHER_CODES = re.compile(r"-?(?:8{2,}|7{2,})|-[1789]|-\d+00")
# No survey has more codes than this at one end of a scale.
_MOST_CODES = 4
# Columns often have a long upper tail, so a high code must lie this many times the others' range above them.
_HIGH_GAP = 2
# On a short scale such as 1 to 3, a value of -1 is one more step.
_LEAST_GAP = 5


class Codes(NamedTuple):
    certain: list[float]
    """These are read as missing."""
    doubtful: float | None = None
    """This one stays a number, and is pointed out."""


def find_codes(values: np.ndarray) -> Codes:
    """The values at either end of a column that look like codes, and stand apart from all the others."""
    lows = _code_like_extremes(values, np.fmin)
    highs = _code_like_extremes(values, np.fmax)
    if not lows and not highs:
        return Codes([])
    present = values[~np.isnan(values)]
    certain: list[float] = []
    doubtful = None
    for extremes, other_end in ((lows, highs), (highs, lows)):
        far_end = [code for code in other_end if abs(code) >= 99 and code not in extremes]
        # The innermost code that stands apart takes the outer ones with it.
        for count in range(len(extremes), 0, -1):
            codes = extremes[:count]
            rest = present[~np.isin(present, codes + far_end)]
            if len(rest) < 3 or rest.min() == rest.max():
                continue
            repeats = int(np.isin(present, codes).sum()) > 1
            if _are_certain(codes, rest, repeats):
                certain += codes
                break
            if count == 1 and _is_suspect(codes[0], rest, repeats):
                doubtful = codes[0] if doubtful is None else doubtful
    return Codes(certain, doubtful)


def _code_like_extremes(values: np.ndarray, extreme_of: np.ufunc) -> list[float]:
    """From the outside in, the negative values at the low end or the positive ones at the high end."""
    found: list[float] = []
    while len(values) and len(found) < _MOST_CODES:
        extreme = float(extreme_of.reduce(values))
        text = f"{extreme:.12g}"
        if (extreme < 0) != (extreme_of is np.fmin) or not (_NINES.fullmatch(text) or _OTHER_CODES.fullmatch(text)):
            break
        found.append(extreme)
        values = values[values != extreme]
    return found


def _are_certain(codes: list[float], rest: np.ndarray, repeats: bool) -> bool:
    outermost, innermost = codes[0], codes[-1]
    is_nines = bool(_NINES.fullmatch(f"{outermost:.12g}"))
    if outermost > 0:
        # A single 99 may be a true outlier, and 999 is one more price among 49 and 199.
        is_code = is_nines and (repeats or outermost > 100) and not _end_in_nine(rest)
        return is_code and _gap(innermost, rest) > _HIGH_GAP * np.ptp(rest)
    is_far = _gap(innermost, rest) > max(np.ptp(rest), _LEAST_GAP * (not is_nines))
    # -1 often means 'never', and -100 a total loss.
    is_out_of_place = innermost not in (-1, -100) and _has_no_negatives(rest)
    return (is_nines or repeats) and (is_far or is_out_of_place)


def _is_suspect(code: float, rest: np.ndarray, repeats: bool) -> bool:
    if code < 0 and _has_no_negatives(rest):
        return repeats or code != -1
    is_code = repeats or bool(_NINES.fullmatch(f"{code:.12g}"))
    return is_code and _gap(code, rest) > max(np.ptp(rest), _LEAST_GAP)


def _gap(code: float, rest: np.ndarray) -> float:
    return float(max(rest.min() - code, code - rest.max()))


def _has_no_negatives(rest: np.ndarray) -> bool:
    """Whether the others are a count or an amount that is never negative, and not a short scale."""
    return bool(rest.min() >= 0) and len(np.unique(rest[:5000])) > 5


def _end_in_nine(rest: np.ndarray) -> bool:
    return bool(np.mean([f"{value:.12g}".endswith("9") for value in np.unique(rest[:5000])]) > 0.5)
