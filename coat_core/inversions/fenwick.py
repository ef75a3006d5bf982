"""A Fenwick tree for kernels: running sums over places 0 to len(tree) − 2, which start as zeros."""

from coat_core.arrays import Floats
from coat_core.inversions.sorting import unsigned
from coat_core.jit import inlined


@inlined
def sum_below(tree: Floats, place: int) -> float:
    total = 0.0
    while place > 0:
        total += tree[unsigned(place)]
        place &= place - 1
    return total


@inlined
def add_at(tree: Floats, place: int, weight: float) -> None:
    place += 1
    while place < len(tree):
        tree[unsigned(place)] += weight
        place += place & -place
