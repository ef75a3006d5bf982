"""One clean, unique name for each column."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from coat_core.tables.export import unguarded
from coat_core.tables.header import Row
from coat_core.tables.notes import Notes, some


def joined_names(header: list[Row]) -> Row:
    """One name a column. A name in the upper of two rows covers the columns up to the next one."""
    if len(header) == 1:
        return header[0]
    names, group = [], ""
    for upper, lower in zip(*header, strict=True):
        group = upper or group
        names.append(f"{group} {lower}".strip() if lower and lower != group else upper or lower)
    return names


def clean_name(name: str) -> str:
    return unguarded(re.sub(r"\s*\n\s*", " ", unicodedata.normalize("NFC", name)).strip())


def unique_names(names: Sequence[str], notes: Notes, had_header: bool) -> Row:
    """Name the unnamed columns by their position, and number the repeats."""
    taken, seen, result = set(names), Counter[str](), []
    for position, written in enumerate(names, 1):
        name = base = written or f"column_{position}"
        seen[base] += 1
        if seen[base] > 1 or (not written and base in taken):
            while (name := f"{base}_{max(seen[base], 2)}") in taken:
                seen[base] += 1
        taken.add(name)
        result.append(name)
    if repeats := [new for old, new in zip(names, result, strict=True) if old and old != new]:
        notes.add(f"Some columns share a name; the later ones are now {some(repeats)}.")
    if had_header and (unnamed := [new for old, new in zip(names, result, strict=True) if not old]):
        notes.add(f"Columns without a name are now {some(unnamed)}.")
    return result
