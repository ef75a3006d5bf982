"""A measure that was fitted to an outcome remembers its rows, so that it can be judged on others.

It keeps a Bloom filter of the rows' hashes, not the rows. The hashing is part of the measure file and can never change.
"""

import base64
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from coat_core.arrays import Flags, Floats
from coat_core.fields import Field

_FEWEST_DISTINCT = 0.8  # Below this share of distinct rows, a new row often equals a seen one by chance.
_CHANCE_MATCHES = 0.002  # Four times the share of new rows that the filter mistakes for seen ones.
_BYTES_A_ROW = 2
_PROBES = 11  # With 16 bits a row, about one unseen row in 2,000 is taken for a seen one.
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class SeenRows:
    bits: bytes

    @classmethod
    def of(cls, encoded: Floats) -> "SeenRows | None":
        """Remember the rows of a columns × rows array from `Schema.encode`, unless too many of them are equal."""
        if len(np.unique(row_hashes(encoded))) < _FEWEST_DISTINCT * encoded.shape[1]:
            return None
        flags = np.zeros(8 * _BYTES_A_ROW * max(encoded.shape[1], 64), bool)
        for places in _places(encoded, len(flags)):
            flags[places] = True
        return cls(np.packbits(flags).tobytes())

    def holds(self, encoded: Floats) -> Flags:
        flags = np.unpackbits(np.frombuffer(self.bits, np.uint8)).astype(bool)
        seen = np.logical_and.reduce([flags[places] for places in _places(encoded, len(flags))])
        return seen if seen.sum() > _CHANCE_MATCHES * len(seen) + 1 else np.zeros(len(seen), bool)

    def text(self) -> str:
        return base64.b64encode(self.bits).decode()

    @classmethod
    def read(cls, given: Field) -> "SeenRows":
        """The reverse of `text`."""
        try:
            bits = base64.b64decode(given.text(), validate=True)
        except ValueError:
            bits = b""
        return cls(bits) if bits else given.refuse("null, or base64 text")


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
