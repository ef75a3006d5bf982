"""Units of measurement. Pint converts them, and this file only says what people's abbreviations may mean."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

# Spellings that Pint lacks, or takes for something rarer. Of several meanings, a column's other units choose one.
_MEANINGS = {
    "m": ("meter", "minute", "month"),
    "'": ("foot",),
    '"': ("inch",),
    "y": ("year",),
    "w": ("week", "watt"),
    "W": ("watt", "week"),
    "mo": ("month",),
    "mth": ("month",),
    "wk": ("week",),
    "h": ("hour",),
    "st": ("stone",),
    "gm": ("gram",),
    "gr": ("gram",),
    "kilo": ("kilogram",),
    "ltr": ("liter",),
    "mcg": ("microgram",),
    "kb": ("kilobyte",),
    "mb": ("megabyte",),
    "gb": ("gigabyte",),
    "tb": ("terabyte",),
    "°c": ("degree_Celsius",),
    "°f": ("degree_Fahrenheit",),
    "fl oz": ("fluid_ounce",),
    "kmph": ("kph",),
    "%": ("percent",),
    "‰": ("permille",),
}
_AREA = re.compile(r"(?i)sq\.? ?([a-z]+)\.?|([a-z]+)2")
_VOLUME = re.compile(r"([a-z]+)3")
_NAME = re.compile(r"[^\W\d]{1,30}(?:/[^\W\d]{1,30})?")
# Converting leaves errors in the last digits, which would make 1.1 kg differ from 1100 g.
_DIGITS_KEPT = 12


def is_unit(symbol: str) -> bool:
    return bool(_meanings(symbol))


def convertible(counts: Mapping[str, int], base: str = "") -> dict[str, Any]:
    """The meaning of each symbol that measures what most cells measure, or what the symbol `base` does."""
    meanings = {symbol: _meanings(symbol) for symbol in [*counts, base]}
    dimensions = [unit.dimensionality for symbol in ([base] if base else counts) for unit in meanings[symbol]]
    best: dict[str, Any] = {}
    for dimension in dict.fromkeys(dimensions):
        found = {
            symbol: fitting
            for symbol, units in meanings.items()
            if (fitting := [unit for unit in units if unit.dimensionality == dimension])
        }
        # 3m is three months beside years, and three minutes beside hours.
        has_years = any(str(units[0]) == "year" for units in found.values())
        chosen = {symbol: units[-1] if has_years else units[0] for symbol, units in found.items()}
        if sum(counts.get(symbol, 0) for symbol in chosen) > sum(counts.get(symbol, 0) for symbol in best):
            best = chosen
    return best


def convert(values: np.ndarray, symbol: str, wanted: str) -> np.ndarray | None:
    """The values in the `wanted` unit, or None if that measures something else."""
    units = convertible({symbol: 1}, wanted)
    return rounded(converted(values, units[symbol], units[wanted])) if symbol in units else None


def converted(values: np.ndarray, unit: Any, wanted: Any) -> np.ndarray:
    """The same for two results of `convertible`."""
    from pint import PintError

    try:
        return np.asarray(_registry().convert(values, unit, wanted), float)
    except PintError:  # A temperature and a difference of temperatures, for one.
        return np.full(len(values), np.nan)


def rounded(values: np.ndarray) -> np.ndarray:
    return np.array([float(f"{value:.{_DIGITS_KEPT}g}") for value in values.tolist()])


def _meanings(symbol: str) -> list[Any]:
    from pint import PintError

    lower = symbol.lower().replace(".", "")
    power = 1
    if area := _AREA.fullmatch(lower):
        symbol, lower, power = area[1] or area[2], area[1] or area[2], 2
    elif volume := _VOLUME.fullmatch(lower):
        symbol, lower, power = volume[1], volume[1], 3
    singular = lower.removesuffix("s") if len(lower) > 2 else lower
    if names := _MEANINGS.get(symbol) or _MEANINGS.get(singular):
        return [_registry().Unit(name) ** power for name in names]
    # People write KG and ML for kg and ml, far more often than they mean Pint's kilogauss and megalitre.
    is_shouted = symbol.isupper() and len(symbol) > 1 and "W" not in symbol
    for spelling in (lower, symbol, singular) if is_shouted else (symbol, lower, singular):
        if _NAME.fullmatch(spelling):
            try:
                return [_registry().Unit(spelling) ** power]
            except (PintError, ValueError, TypeError):
                continue
    return []


@cache
def _registry() -> Any:
    from pint import UnitRegistry  # It takes half a second, and only a column with several units needs it.

    return UnitRegistry()
