"""Two classes of points in a plane, whose overlap grows with one number: the scale."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import log, sqrt
from statistics import NormalDist

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.cases.splits import checked_seed
from coat_core.errors import InputError, unknown_name

CLASSES = ("blue", "orange")
_FEWEST_IN_A_CLASS = 2
_GOLDEN_STEP = (sqrt(5) - 1) / 2  # Any number of such steps covers a curve evenly.


def _gaussians(side: int, along: Floats) -> Floats:
    return np.column_stack([np.full(len(along), side - 0.5), np.zeros(len(along))])


def _moons(side: int, along: Floats) -> Floats:
    return (1 - 2 * side) * (2 * _on_circle(along / 2) - [1.0, 0.5])


def _rings(side: int, along: Floats) -> Floats:
    return (2.5 - side) * _on_circle(along)


def _xor(side: int, along: Floats) -> Floats:
    across = np.arange(len(along)) % 2 - 0.5
    return np.column_stack([across, across * (1 - 2 * side)])


def _on_circle(turns: Floats) -> Floats:
    return np.column_stack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)])


SHAPES: dict[str, Callable[[int, Floats], Floats]] = {
    "gaussians": _gaussians,
    "moons": _moons,
    "rings": _rings,
    "xor": _xor,
}
"""Where a class's points lie before any noise, with a gap of 1 between the classes."""


@dataclass(frozen=True, kw_only=True)
class Clouds:
    """A recipe for two classes. The defaults are those of the CoAT paper's published samples; the rest is ours.

    `separation` is the gap between the classes' centres or centre lines, and `balance` the blue class's share.
    `label_noise` is the share of each class that gets the other label. `irrelevant` adds columns of pure noise, each as
    wide as x.
    """

    shape: str = "gaussians"
    separation: float = 10.0
    size: int = 100
    balance: float = 0.5
    label_noise: float = 0.0
    irrelevant: int = 0

    def __post_init__(self) -> None:
        if self.shape not in SHAPES:
            raise unknown_name("shape", self.shape, SHAPES)
        limits = {"separation": (0, 1e6), "size": (4, 1e6), "balance": (0, 1), "label_noise": (0, 0.5)}
        for name, (low, high) in (limits | {"irrelevant": (0, 1_000)}).items():
            value, whole = getattr(self, name), name in ("size", "irrelevant")
            if (
                not isinstance(value, int | np.integer if whole else int | float | np.number)
                or not low <= value <= high
            ):
                kind = "a whole number" if whole else "a number"
                raise InputError(f"{name} must be {kind} from {low:,} to {high:,.7g}, not {value!r}.")

    @property
    def class_sizes(self) -> tuple[int, int]:
        """Before label noise. Each class keeps two cases, so that it has a rate."""
        blue = min(max(round(self.size * self.balance), _FEWEST_IN_A_CLASS), self.size - _FEWEST_IN_A_CLASS)
        return blue, self.size - blue

    def draw(self, seed: int) -> "Draw":
        """Each class and purpose has its own stream, so changing one setting leaves the other points in place."""
        checked_seed(seed)
        homes, noise, codes = [], [], []
        for side, count in enumerate(self.class_sizes):
            streams = [np.random.default_rng([seed, side, purpose]) for purpose in range(4 + self.irrelevant)]
            along = (streams[0].random() + _GOLDEN_STEP * np.arange(count)) % 1
            homes.append(self.separation * SHAPES[self.shape](side, along))
            flipped = streams[1].random(count).argsort().argsort() < int(self.label_noise * count + 0.5)
            codes.append(np.where(flipped, 1 - side, side))
            noise.append([stream.standard_normal(count) for stream in streams[2:]])
        return Draw(np.concatenate(homes).T, np.concatenate(noise, axis=1), np.concatenate(codes))

    def bayes_error(self, scale: float) -> float | None:
        """For Gaussians, the share of errors that even the best classifier makes. None for other shapes."""
        if self.shape != "gaussians":
            return None
        blue, orange = (count / self.size for count in self.class_sizes)
        error, apart = min(blue, orange), self.separation / sqrt(scale)
        if apart:
            border, below = log(blue / orange) / apart, NormalDist().cdf
            error = blue * below(-apart / 2 - border) + orange * below(-apart / 2 + border)
        return self.label_noise + (1 - 2 * self.label_noise) * error


@dataclass(frozen=True, eq=False)
class Draw:
    """One seed's cases: their `homes` and `noise`, both columns × cases, and the codes of their classes."""

    homes: Floats
    noise: Floats
    codes: Integers

    def at(self, scale: float) -> Floats:
        """Columns × cases. The scale is the noise's variance, so each point moves on a line away from its home."""
        if not 0 < scale < 1e12:
            raise InputError(f"The scale is a variance: a number above 0 and below 10¹², not {scale!r}.")
        plane = self.homes + sqrt(scale) * self.noise[:2]
        return np.concatenate([plane, sqrt(scale + self._home_variance) * self.noise[2:]])

    @cached_property
    def _home_variance(self) -> float:
        return float(self.homes[0].var())
