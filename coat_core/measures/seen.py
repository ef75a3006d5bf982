"""Remember which rows a measure was learned from, without keeping the rows: a Bloom filter over their hashes.

The hashing is part of the measure file's format, and can never change.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from coat_core.arrays import Flags, Floats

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
