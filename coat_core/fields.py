"""Read values out of parsed JSON, refusing any that has the wrong type, size or range.

The kernels check no bounds, so every size must be checked here. Most sizes and ranges depend on other fields, such as a
matrix's width on the columns before it. jsonschema, pydantic and msgspec cannot declare that, so with one of them each
kind would need both a model of its record and these checks.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NoReturn, TypeVar

import numpy as np

from coat_core.arrays import Floats
from coat_core.errors import InputError, listed

LARGEST = float(np.finfo(float).max)
LARGEST_NUMBER = 1e300  # Two larger numbers could not be subtracted.
LARGEST_WEIGHT = 1e100  # Its square, summed over any number of columns, is finite.
Record = dict[str, Any]
Choice = TypeVar("Choice")


@dataclass(frozen=True)
class Field:
    """A value, and the path to it, such as columns[2].fill."""

    value: Any
    path: str = ""

    def refuse(self, demand: str) -> NoReturn:
        raise InputError(f"{self.path} must be {demand}.")

    def __getitem__(self, key: str) -> "Field":
        if (found := self.get(key)) is None:
            raise InputError(f"{self._path_to(key)} is missing.")
        return found

    def get(self, key: str) -> "Field | None":
        if not isinstance(self.value, dict):
            self.refuse("an object")
        return None if self.value.get(key) is None else Field(self.value[key], self._path_to(key))

    def each(self, count: int | None = None, *, or_empty: bool = False) -> list["Field"]:
        """The items of a list that has `count` of them or, without a count, at least one."""
        if not isinstance(self.value, list) or count not in (None, len(self.value)):
            self.refuse("a list" if count is None else f"a list of {count:,}")
        if not self.value and count is None and not or_empty:
            self.refuse("a list that is not empty")
        return [Field(item, f"{self.path}[{index}]") for index, item in enumerate(self.value)]

    def text(self) -> str:
        if not isinstance(self.value, str) or self.value.encode(errors="replace").decode() != self.value:
            self.refuse("a text")
        return self.value

    def distinct_texts(self, *, or_empty: bool = False) -> list[str]:
        texts = [item.text() for item in self.each(or_empty=or_empty)]
        if len(set(texts)) < len(texts):
            self.refuse("a list that holds each text once")
        return texts

    def choice(self, table: Mapping[str, Choice]) -> Choice:
        """The entry of the table that this text names."""
        if self.text() not in table:
            self.refuse(f"one of {listed(table)}")
        return table[self.value]

    def flag(self) -> bool:
        if not isinstance(self.value, bool):
            self.refuse("true or false")
        return self.value

    def whole(self, low: int = 0, high: int = 2**53) -> int:
        if type(self.value) is not int or not low <= self.value <= high:
            self.refuse(f"a whole number from {low:,} to {high:,}")
        return self.value

    def number(self, low: float = -LARGEST, high: float = LARGEST) -> float:
        if type(self.value) not in (int, float) or not low <= self.value <= high:
            self.refuse(
                "a finite number" if (low, high) == (-LARGEST, LARGEST) else f"a number from {low:g} to {high:g}"
            )
        return float(self.value)

    def positive(self) -> float:
        if not self.number() > 0:
            self.refuse("above 0")
        return self.number()

    def numbers(self, count: int | None = None, low: float = -LARGEST_WEIGHT, high: float = LARGEST_WEIGHT) -> Floats:
        return np.array([item.number(low, high) for item in self.each(count)], dtype=float)

    def matrix(self, width: int, rows: int | None = None, *, or_empty: bool = False) -> Floats:
        return np.array([row.numbers(width) for row in self.each(rows, or_empty=or_empty)]).reshape(-1, width)

    def _path_to(self, key: str) -> str:
        return f"{self.path}.{key}" if self.path else key
