"""Bring a column's numbers to one unit: 565K beside 1.2M, 290 g beside 1.5 kg, or 2h 50m beside 45m."""

from collections import Counter

import numpy as np

from coat_core.tables.notes import quoted
from coat_core.tables.values.cells import Cells
from coat_core.tables.values.spelled_numbers import MAGNITUDE_LETTERS, Number
from coat_core.tables.values.units import converted, convertible, is_unit, rounded

_TEMPERATURE_WORDS = {"temp", "temperature", "kelvin", "cct"}
# A unit on a few cells is the plain numbers' own if its cells lie no further outside their range than this factor.
_SAME_SCALE = 3


class Quantities:
    """A column's distinct cells, while their units are settled. A cell that cannot be converted becomes NaN."""

    def __init__(self, cells: Cells, values: np.ndarray, spelled: dict[int, Number]) -> None:
        """`spelled` has, by position, the cells that hold more than digits."""
        self._cells = cells
        self.values = values
        self._symbols = np.full(len(values), "", object)
        self._symbols[list(spelled)] = [number.unit for number in spelled.values()]
        self._parts = {at: number.further_parts for at, number in spelled.items() if number.further_parts}
        self._scaled = [at for at, number in spelled.items() if number.is_scaled]
        self._converted: list[int] = []
        self._unit_name = ""
        self.unit = cells.plan.spelling.unit
        if spelled:
            self._multiply_magnitudes()
            self._settle_unit()

    def note(self) -> None:
        """Say what was done, once the column is known to hold numbers."""
        cells = self._cells
        readable = ~np.isnan(self.values)
        if scaled := [at for at in self._scaled if readable[at]]:
            example = f"{quoted(cells.distinct[scaled[0]].as_py())} is {self.values[scaled[0]]:,.12g}"
            cells.note("Multiplied out the amounts in ", f": {example}.", "kinds")
        has_unit = self._symbols != ""
        if not (has_unit & readable).any():
            return
        bare = ~has_unit & readable & (self.values != 0)
        absent = f"; it is absent in {cells.place(bare)}" if bare.any() else ""
        if self._converted:
            at = next((at for at in self._converted if readable[at]), self._converted[0])
            example = f"{quoted(cells.distinct[at].as_py())} is {self.values[at]:,.6g}"
            cells.note(
                "Converted the values in ", f" to the unit {quoted(self._unit_name)}: {example}{absent}.", "kinds"
            )
        else:
            cells.note(f"Took {quoted(self.unit)} off the numbers in ", f" without scaling them{absent}.", "kinds")

    def _counts(self) -> Counter[str]:
        """How many rows start with each unit."""
        counts = Counter[str]()
        for at in np.flatnonzero((self._symbols != "") & ~np.isnan(self.values)).tolist():
            counts[self._symbols[at]] += int(self._cells.counts[at])
        return counts

    def _multiply_magnitudes(self) -> None:
        """K and M mean thousand and million. So do m, L, B and T beside a magnitude: alone, they are units."""
        letters = set(self._symbols) & set(MAGNITUDE_LETTERS)
        if _TEMPERATURE_WORDS.intersection(self._cells.name_words) or self.unit in MAGNITUDE_LETTERS:
            return
        # New rows may have only their billions, where the training table shows that the column holds amounts.
        is_certain = self._scaled or letters & {"k", "K", "M"} or self._follows_large_numbers()
        others = set(self._symbols) - letters - {""}
        if not is_certain or (not self._scaled and any(symbol.isalpha() for symbol in others)):
            return
        for letter in letters:
            chosen = self._symbols == letter
            self.values[chosen] = rounded(self.values[chosen] * 10.0 ** MAGNITUDE_LETTERS[letter])
            self._symbols[chosen] = ""
            self._scaled += np.flatnonzero(chosen).tolist()

    def _follows_large_numbers(self) -> bool:
        extent = self._cells.training_extent
        return extent is not None and extent.high >= 1e5 and not self.unit.isalpha()

    def _settle_unit(self) -> None:
        counts = self._counts()
        if not counts:
            return
        for parts in self._parts.values():
            counts.update({symbol: 0 for _, symbol in parts})
        usual = self.unit or counts.most_common(1)[0][0]
        units = convertible(counts, self.unit) if set(counts) != {usual} else {}
        if sum(counts[symbol] for symbol in units) > counts[usual] or (usual in units and len(units) > 1):
            self.unit = self.unit or max(units, key=counts.__getitem__)
            self._convert(units)
            self._unit_name = str(units[self.unit]).replace("_", " ")
            # The symbol m may mean minutes here, and metres in a file of new rows.
            self.unit = str(units[self.unit]) if self.unit == "m" else self.unit
        else:
            self.unit = usual
            self.values[(self._symbols != "") & (self._symbols != usual)] = np.nan
            self.values[list(self._parts)] = np.nan
        if not self._cells.plan.spelling.unit:
            self._check_rare_unit()

    def _convert(self, units: dict[str, object]) -> None:
        wanted = units[self.unit]
        for symbol in set(self._symbols) - {"", self.unit}:
            chosen = self._symbols == symbol
            self.values[chosen] = converted(self.values[chosen], units[symbol], wanted) if symbol in units else np.nan
        sizes = {symbol: converted(np.ones(1), unit, wanted)[0] for symbol, unit in units.items()}
        for at, parts in self._parts.items():
            self.values[at] += sum(amount * sizes.get(symbol, np.nan) for amount, symbol in parts)
        has_unit = self._symbols != ""
        self.values[has_unit] = rounded(self.values[has_unit])
        self._converted = [*np.flatnonzero(has_unit & (self._symbols != self.unit)).tolist(), *self._parts]

    def _check_rare_unit(self) -> None:
        """Among plain numbers, 33g is 33. But 2 kg among thousands has another scale, and '5 more' has no unit."""
        readable = ~np.isnan(self.values)
        marked, plain = readable & (self._symbols != ""), readable & (self._symbols == "")
        counts = self._cells.counts
        if not self.unit.isalpha() or counts[marked].sum() >= counts[plain].sum():
            return
        sizes = np.abs(self.values)
        on_scale = (sizes[plain].min() / _SAME_SCALE <= sizes) & (sizes <= sizes[plain].max() * _SAME_SCALE)
        if not (on_scale[marked].mean() >= 0.5 and is_unit(self.unit)):
            self.values[marked] = np.nan
            self.unit = ""
