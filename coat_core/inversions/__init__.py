"""Γ, inversion sets, bounds and rates."""

from coat_core.inversions.matrices import gamma
from coat_core.inversions.sets import inversion_set
from coat_core.inversions.summary import Complexity, complexity

__all__ = ["Complexity", "complexity", "gamma", "inversion_set"]
