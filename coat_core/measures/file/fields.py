"""Read values out of parsed JSON, refusing any that has the wrong type, size or range.

The kernels check no bounds, so every size must be checked here. Most sizes depend on other fields, which a schema
library such as jsonschema cannot express.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from coat_core.arrays import Floats
from coat_core.errors import InputError, listed

LARGEST = float(np.finfo(float).max)
LARGEST_WEIGHT = 1e100  # Its square, summed over any number of columns, is finite.
Record = dict[str, Any]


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

    def each(self, count: int | None = None) -> list["Field"]:
        if not isinstance(self.value, list) or count not in (None, len(self.value)):
            self.refuse("a list" if count is None else f"a list of {count:,}")
        return [Field(item, f"{self.path}[{index}]") for index, item in enumerate(self.value)]

    def text(self) -> str:
        if not isinstance(self.value, str) or self.value.encode(errors="replace").decode() != self.value:
            self.refuse("a text")
        return self.value

    def choice(self, choices: Collection[str]) -> str:
        if self.text() not in choices:
            self.refuse(f"one of {listed(choices)}")
        return self.text()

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

    def numbers(self, count: int | None = None, low: float = -LARGEST, high: float = LARGEST) -> Floats:
        return np.array([item.number(low, high) for item in self.each(count)], dtype=float)

    def matrix(self, width: int, largest: float) -> Floats:
        return np.array([row.numbers(width, -largest, largest) for row in self.each()], dtype=float).reshape(-1, width)

    def _path_to(self, key: str) -> str:
        return f"{self.path}.{key}" if self.path else key
