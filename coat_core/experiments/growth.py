"""Curves through measured times."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from coat_core.arrays import Floats
from coat_core.experiments.timing import ALGORITHM_1, ALGORITHM_3, DEGREES, OURS, TimingPoint

_EXPONENTS = np.arange(81) / 20
_LEAST_GROWTH = 3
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

    The exponent is the b of the best curve a·nᵇ + c, so that a call's fixed cost c does not flatten it. It is NaN
    if the times hardly grow. Fewer than four points give no exponent and no polynomial.
    """
    rows = {}
    for variant, times in pd.DataFrame(points, columns=TimingPoint._fields).groupby("variant", sort=False):
        sizes, seconds = times["size"].to_numpy(float), times["seconds"].to_numpy()
        polynomial, exponent = None, np.nan
        if len(sizes) >= 4:
            polynomial = Polynomial(tuple(_fit_powers(sizes, seconds, range(DEGREES[variant] + 1))[0]))
            if seconds[-1] > _LEAST_GROWTH * seconds[0]:
                exponent = _EXPONENTS[np.argmin([_fit_powers(sizes, seconds, [0, power])[1] for power in _EXPONENTS])]
        rows[variant] = int(sizes[-1]), seconds[-1], polynomial, exponent
    return pd.DataFrame.from_dict(rows, orient="index", columns=["size", "seconds", "polynomial", "exponent"])


def _fit_powers(sizes: Floats, seconds: Floats, powers: Sequence[float]) -> tuple[Floats, float]:
    """Coefficients and misfit. Errors are relative and no term is negative, so the curve holds on log axes too."""
    terms = sizes[:, None] ** np.array(powers) / seconds[:, None]
    units = terms.max(axis=0)
    coefficients, misfit = nnls(terms / units, np.ones(len(sizes)))
    return coefficients / units, misfit


def timing_finding(points: Iterable[TimingPoint]) -> str:
    """The time of three variants, each at the largest size that it reached."""
    growth = fit_growth(points)
    first, third, ours = (
        f"{spell_seconds(growth.loc[variant, 'seconds'])} on {growth.loc[variant, 'size']:,}"
        for variant in (ALGORITHM_1, ALGORITHM_3, OURS)
    )
    return f"One prediction by the paper's Algorithm 1 takes {first} cases. Algorithm 3 takes {third}, and ours {ours}."


def spell_seconds(seconds: float) -> str:
    unit, length = ("s", 1.0) if seconds >= 0.9995 else ("ms", 1e-3) if seconds >= 0.9995e-3 else ("µs", 1e-6)
    return f"{seconds / length:.3g} {unit}"
