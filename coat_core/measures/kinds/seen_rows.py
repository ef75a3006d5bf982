"""A measure that was fitted to an outcome remembers its rows, so that it can be judged on others.

It keeps a Bloom filter of the rows' hashes, not the rows. The hashing is part of the measure file and can never change.
"""

import base64
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from coat_core.arrays import Flags, Floats, Integers
from coat_core.cases.cases import Cases
from coat_core.errors import counted, listed
from coat_core.measures.file.fields import Field, Record
from coat_core.measures.kinds.base import FittedMeasure

FEWEST_UNSEEN = 20
_FEWEST_DISTINCT = 0.8  # Below this share of distinct rows, a new row often equals a seen one by chance.
_CHANCE_MATCHES = 0.002  # Four times the share of new rows that the filter mistakes for seen ones.
_BYTES_A_ROW = 2
_PROBES = 11  # With 16 bits a row, about one unseen row in 2,000 is taken for a seen one.
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class SeenRows:
    bits: bytes

    @classmethod
    def of(cls, encoded: Floats) -> "SeenRows":
        """Remember the rows of a columns × rows array from `Schema.encode`."""
        flags = np.zeros(8 * _BYTES_A_ROW * max(encoded.shape[1], 64), bool)
        for places in _places(encoded, len(flags)):
            flags[places] = True
        return cls(np.packbits(flags).tobytes())

    def holds(self, encoded: Floats) -> Flags:
        flags = np.unpackbits(np.frombuffer(self.bits, np.uint8)).astype(bool)
        return np.logical_and.reduce([flags[places] for places in _places(encoded, len(flags))])


@dataclass(frozen=True, eq=False, kw_only=True)
class FittedToOutcome(FittedMeasure):
    """It was learned from `rows` rows to fit `target`. `seen` is None if too many of them were equal."""

    target: str = ""
    rows: int = 0
    seen: SeenRows | None = None

    def remembering(self, cases: Cases) -> Self:
        """The same measure, marked as learned from these cases."""
        codes = self.row_codes(cases.X)
        distinct = codes is not None and len(np.unique(row_hashes(codes))) >= _FEWEST_DISTINCT * len(cases)
        seen = SeenRows.of(codes) if codes is not None and distinct else None
        return replace(self, target=cases.target, rows=len(cases), seen=seen)

    @property
    def is_learned(self) -> bool:
        return self.rows > 0

    def has_seen(self, X: Any) -> Flags:
        if self.seen is not None and (codes := self.row_codes(X)) is not None:
            seen = self.seen.holds(codes)
            if seen.sum() > _CHANCE_MATCHES * len(seen) + 1:
                return seen
        return super().has_seen(X)

    @property
    def notes(self) -> list[str]:
        goal = f" to fit {self.target!r}" if self.target else ""
        return [
            f"{self.name!r} was learned from {counted(self.rows, 'row')}{goal}. Any figure measured on those rows "
            "flatters it, also if they were rounded or edited since: judge it only on rows that it did not see."
        ] * self.is_learned

    def _origin_record(self) -> Record:
        seen = self.seen and base64.b64encode(self.seen.bits).decode()
        return {"target": self.target, "rows": self.rows, "seen": seen}

    @staticmethod
    def _read_origin(record: Field) -> dict[str, Any]:
        seen = None
        if given := record.get("seen"):
            try:
                bits = base64.b64decode(given.text(), validate=True)
            except ValueError:
                bits = b""
            seen = SeenRows(bits) if bits else given.refuse("null, or base64 text")
        return {"target": record["target"].text(), "rows": record["rows"].whole(), "seen": seen}


def unseen_rows(measures: Iterable[FittedMeasure], X: Any) -> tuple[Integers | None, list[str]]:
    """The positions in X on which these measures can be compared fairly (None for all), and notes that say why."""
    seen = {measure.name: flags for measure in measures if (flags := measure.has_seen(X)).any()}
    if not seen:
        return None, []
    names, unseen = listed(seen), np.flatnonzero(~np.any(list(seen.values()), axis=0))
    if len(unseen) < FEWEST_UNSEEN:
        return None, [
            f"{names} was learned from these very rows, so its figures are too good and its place is not earned. "
            "Rank it on other rows, or learn it with `coat learn`, which holds some rows out."
        ]
    return unseen, [f"Every measure is judged on the {len(unseen):,} rows that {names} was not learned from."]


def row_hashes(encoded: Floats) -> NDArray[np.uint64]:
    """One number a row. Single precision, so that a row is still known after a trip through a text file."""
    hashes = np.zeros(encoded.shape[1], np.uint64)
    for cells in encoded:
        with np.errstate(over="ignore"):
            rounded = np.where(np.isnan(cells), np.inf, cells).astype(np.float32) + np.float32(0)  # −0 becomes 0.
        hashes = _mixed(hashes + _GOLDEN + rounded.view(np.uint32))
    return hashes


def _places(encoded: Floats, size: int) -> Iterator[NDArray[np.uint64]]:
    hashes = row_hashes(encoded)
    for _ in range(_PROBES):
        hashes = _mixed(hashes + _GOLDEN)
        yield hashes % np.uint64(size)


def _mixed(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The output function of the SplitMix64 generator."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
