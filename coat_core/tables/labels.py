"""Which spellings in a column are the same label."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping

_YES = {"yes", "y", "true", "t", "1", "oui", "ja", "si", "sí", "sim", "wahr", "vrai", "verdadero", "да"}
_NO = {"no", "n", "false", "f", "0", "non", "nein", "nee", "não", "falsch", "faux", "falso", "нет"}
_EVERYDAY_INITIALS = {"m", "f", "y", "n", "t", "no", "ok", "ja", "si"}


def fold(label: str) -> str:
    """A label without its case, spacing, final full stop and choice of Unicode form."""
    plain = label if label.isascii() else unicodedata.normalize("NFKC", label)
    plain = " ".join(plain.casefold().split())
    if whole := re.fullmatch(r"(-?\d+)\.0+", plain):
        return whole[1]
    return plain.removesuffix(".") if len(plain) > 2 and not plain.endswith("..") else plain


def is_yes_no(labels: Collection[str]) -> bool:
    """Whether these are spellings of yes and no, perhaps beside an answer or two such as 'maybe'."""
    if len(labels) > 40:
        return False
    folded = {fold(label) for label in labels}
    answers, others = folded & (_YES | _NO), folded - _YES - _NO
    if len(others) > 2 or any(len(other) < 3 or not other[0].isalpha() for other in others):
        return False
    # Bare letters are codes unless they pair up: f, n and t may be flat, none and tapering.
    return any(len(answer) > 1 for answer in answers) or ({"y", "n"} <= answers and answers - {"y", "n"} != {"f"})


def merged_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """Map each rarer spelling of a label to its commonest one."""
    yes_no = is_yes_no(counts)
    groups: dict[str, list[str]] = {}
    for label in counts:
        groups.setdefault(_key(label, yes_no), []).append(label)
    merges = {}
    for key, spellings in groups.items():
        if len(spellings) == 1:
            continue
        usual = max(spellings, key=lambda label: (counts[label], label != label.upper(), label[:1].isupper()))
        for label in spellings:
            if label != usual and (yes_no or not _case_is_the_code(key, counts[label], counts[usual], groups)):
                merges[label] = usual
    return merges


def _case_is_the_code(key: str, count: int, usual_count: int, keys: Collection[str]) -> bool:
    """AA, Aa and aa are three genotypes: short codes that are all in common use stay apart."""
    if len(key) > 2 or not key.isascii() or not key.isalpha() or key in _EVERYDAY_INITIALS:
        return False
    return count > max(2, usual_count / 4) and (len(set(key)) == 1 == len(keys) or (len(keys) > 12 and len(key) == 1))


def matched_spellings(labels: Iterable[str], known: Collection[str]) -> dict[str, str]:
    """Map new rows' spellings to the labels of the training table."""
    yes_no = (bool(known) and {fold(label) for label in known} <= _YES | _NO) or is_yes_no(known)
    by_key = {_key(label, yes_no): label for label in known}
    keys = {label: _key(label, yes_no) for label in labels if label not in known}
    return {label: by_key[key] for label, key in keys.items() if key in by_key}


def _key(label: str, yes_no: bool) -> str:
    folded = fold(label)
    return folded if not yes_no else "yes" if folded in _YES else "no" if folded in _NO else folded
