"""Curves through measured times."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from coat_core.arrays import Floats
from coat_core.experiments.timing import ALGORITHM_1, ALGORITHM_3, DEGREES, OURS, TimingPoint

_POINTS_A_SLOPE = 4
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Polynomial:
    """Seconds as a function of the number of cases n. `coefficients` start with the constant."""

    coefficients: tuple[float, ...]

    def __call__(self, sizes: Floats | int) -> Floats:
        return np.asarray(np.polynomial.polynomial.polyval(sizes, self.coefficients), float)

    def __str__(self) -> str:
        terms = []
        for power, coefficient in enumerate(self.coefficients):
            digits, exponent = f"{coefficient:.2e}".split("e")
            variable = ("", " n", " n²", " n³")[power]
            terms += [f"{digits}×10{str(int(exponent)).translate(_RAISED)}{variable}"] if coefficient else []
        return " + ".join(reversed(terms))


PUBLISHED = {ALGORITHM_1: Polynomial((0, 5.84e-4, 1.62e-5, 1.25e-7)), ALGORITHM_3: Polynomial((0, 4.42e-4, 6.17e-6))}
"""The paper's fitted curves: its Python code, on its authors' machine."""


def fit_growth(points: Iterable[TimingPoint]) -> pd.DataFrame:
    """A row for each variant: its largest `size`, the `seconds` there, its `polynomial` and its `exponent`.

    The exponent is the slope on logarithmic axes over the four largest sizes, where a call's fixed cost matters least.
    With fewer points, it is NaN and the polynomial is None.
    """
    rows = {}
    for variant, times in pd.DataFrame(points, columns=TimingPoint._fields).groupby("variant", sort=False):
        sizes, seconds = times["size"].to_numpy(float), times["seconds"].to_numpy()
        polynomial, exponent = None, np.nan
        if len(sizes) >= _POINTS_A_SLOPE:
            polynomial = _fit_polynomial(sizes, seconds, DEGREES[variant])
            exponent = np.polyfit(np.log(sizes[-_POINTS_A_SLOPE:]), np.log(seconds[-_POINTS_A_SLOPE:]), 1)[0]
        rows[variant] = int(sizes[-1]), seconds[-1], polynomial, exponent
    return pd.DataFrame.from_dict(rows, orient="index", columns=["size", "seconds", "polynomial", "exponent"])


def _fit_polynomial(sizes: Floats, seconds: Floats, degree: int) -> Polynomial:
    """Least relative error, with no negative term, so that the curve holds on logarithmic axes too."""
    terms = np.vander(sizes, degree + 1, increasing=True) / seconds[:, None]
    units = terms.max(axis=0)
    return Polynomial(tuple(nnls(terms / units, np.ones(len(sizes)))[0] / units))


def timing_finding(points: Iterable[TimingPoint]) -> str:
    """The time of three variants, each at the largest size that it reached."""
    growth = fit_growth(points)
    first, third, ours = (
        f"{spell_seconds(growth.loc[variant, 'seconds'])} on {growth.loc[variant, 'size']:,}"
        for variant in (ALGORITHM_1, ALGORITHM_3, OURS)
    )
    return f"One prediction takes {first} cases by the paper's Algorithm 1, {third} by Algorithm 3, and {ours} by ours."


def spell_seconds(seconds: float) -> str:
    unit, length = ("s", 1.0) if seconds >= 0.9995 else ("ms", 1e-3) if seconds >= 0.9995e-3 else ("µs", 1e-6)
    return f"{seconds / length:.3g} {unit}"
