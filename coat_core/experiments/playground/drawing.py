"""A drawing: cases in a square, and a measure that can be stretched, turned and reshaped."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from coat_core.analysis.anchor import Anchor
from coat_core.arrays import Floats
from coat_core.cases.cases import Cases, as_cases
from coat_core.errors import InputError
from coat_core.experiments.lesson import SIDE
from coat_core.inversions import Complexity, complexity
from coat_core.measures.space import ColumnSpace, Formula
from coat_core.model.estimators import CoATClassifier
from coat_core.voting.vote import Vote, cast_vote

MOST_CASES = 300
MOST_STRETCH = 16
MOST_POWER = 20  # The highest finite power that a stock measure takes.
LONGEST_NAME = 60
DECIMALS = 2  # A hundredth of a unit is less than a pixel of the canvas.
# These sort in the order of their symbols, so each class keeps its colour and shape on the other pages.
CLASSES = ("circle", "diamond", "square", "triangle")
REGIONS = ("paper", "nearest")


@dataclass(frozen=True)
class Drawing:
    """What the playground shows, and what its link holds.

    Parameters
    ----------
    cases : rows of (x, y, class)
        At most 300. x and y run from 0 to 10 and are rounded to two decimals. The class is 0, 1, 2 or 3.
    stretch, angle : float
        The measure's unit circle is `stretch` times as long as it is wide, and points `angle` degrees above the x axis.
    p : float
        Minkowski's power: 1 for Manhattan, 2 for Euclidean and `math.inf` for Chebyshev.
    classes, axes : tuple of str
        The names of the four classes, and of x and y.
    anchor : int, optional
        The position of the case whose intruders are shown.
    regions : tuple of str
        Whose predictions tint the square: 'paper', 'nearest', both or neither.
    challenge : str, optional
        The name of the challenge that the drawing answers.
    private : bool
        Whether the cases come from an upload, which the dashboard keeps out of links.
    """

    cases: tuple[tuple[float, float, int], ...]
    stretch: float = 1.0
    angle: float = 0.0
    p: float = 2.0
    classes: tuple[str, ...] = CLASSES
    axes: tuple[str, ...] = ("x", "y")
    anchor: int | None = None
    regions: tuple[str, ...] = ()
    challenge: str | None = None
    private: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "cases", _checked_cases(self.cases))
        if not 1 <= self.stretch <= MOST_STRETCH:
            raise InputError(f"The stretch must be from 1 to {MOST_STRETCH}.")
        if not 0 <= self.angle <= 180:
            raise InputError("The angle must be from 0 to 180 degrees.")
        if not (1 <= self.p <= MOST_POWER or self.p == math.inf):
            raise InputError(f"The power p must be from 1 to {MOST_POWER}, or inf.")
        if self.anchor is not None and self.anchor not in range(len(self.cases)):
            raise InputError(f"The anchor must be one of the {len(self.cases)} cases.")
        if not set(self.regions) <= set(REGIONS):
            raise InputError("The regions can be 'paper', 'nearest' or both.")
        _check_names(self.classes, len(CLASSES), "classes")
        _check_names(self.axes, 2, "axes")

    def changed(self, **changes: Any) -> Self:
        """A copy with other values for some of the parameters."""
        return replace(self, **changes)

    @property
    def frame(self) -> pd.DataFrame:
        """The cases as a table: the two axes, then the class by name."""
        rows = [(x, y, self.classes[code]) for x, y, code in self.cases]
        outcome = next(name for name in ("class", "outcome", "label") if name not in self.axes)
        return pd.DataFrame(rows, columns=[*self.axes, outcome])

    def complexity(self) -> Complexity:
        """Γ, its bounds, the rate and each case's inversions, under the drawing's measure."""
        return complexity(self._places, self._codes, self._separations(self._places), outcome="class")

    def anchor_view(self) -> Anchor:
        """The anchor's inversion set. Its `neighbours` say which cases are intruders, and which are displaced."""
        if self.anchor is None:
            raise InputError("This drawing has no anchor. Choose one with changed(anchor=0).")
        return Anchor(self._base, self._space(self._places), self.anchor, np.arange(len(self.cases)) + 1, noun="case")

    def nearest_score(self) -> float:
        """The share of the cases whose nearest other case has their class."""
        outcomes = self._base.outcomes
        shares = cast_vote(self._space(self._places), outcomes, None, Vote(1))
        leaders = np.isclose(shares, shares.max(axis=1, keepdims=True))
        return float(np.mean(leaders[np.arange(len(outcomes)), outcomes.codes] / leaders.sum(axis=1)))

    def added_inversions(self, places: Any) -> pd.DataFrame:
        """ΔΓ of a new case at each (x, y), with a column for each class. The paper's rule predicts the lowest."""
        model = CoATClassifier(measure="precomputed", rule="paper").fit(self._separations(self._places), self._codes)
        return pd.DataFrame(model.delta_gamma(self._separations(places)), columns=self._classes_present)

    def nearest_votes(self, places: Any) -> pd.DataFrame:
        """For each (x, y), a 1 under the class of the nearest case. Cases that are equally near share it."""
        votes = cast_vote(self._space(self._places), self._base.outcomes, self._space(places), Vote(1))
        return pd.DataFrame(votes, columns=self._classes_present)

    def _space(self, places: Any) -> ColumnSpace:
        """Along and across the unit circle, the measure is a plain Minkowski distance.

        A stock measure would first choose a unit for the columns. At a high power, that decides some near-ties in
        another way than the browser does.
        """
        x, y = np.reshape(places, (-1, 2)).T
        cosine = math.cos(math.radians(self.angle))
        sine = math.sin(math.radians(self.angle))
        bent = np.array([(x * cosine + y * sine) / self.stretch, y * cosine - x * sine])
        root = 1 if self.p == math.inf else 1 / self.p
        return ColumnSpace(bent, replace(Formula.euclidean(2), power=self.p, root=root))

    def _separations(self, places: Any) -> Floats:
        """Places × cases: numbers that are in the order of the distances."""
        queries = self._space(places)
        return self._space(self._places).separations(np.arange(len(queries)), queries)

    @property
    def _places(self) -> Floats:
        return np.array(self.cases).reshape(-1, 3)[:, :2]

    @property
    def _codes(self) -> list[int]:
        return [code for _, _, code in self.cases]

    @property
    def _classes_present(self) -> list[str]:
        return [self.classes[code] for code in sorted(set(self._codes))]

    @property
    def _base(self) -> Cases:
        return as_cases(self._places, self._codes, "class")


def _checked_cases(rows: Any) -> tuple[tuple[float, float, int], ...]:
    given = list(rows)
    if len(given) > MOST_CASES:
        raise InputError(f"The playground takes up to {MOST_CASES} cases, not {len(given):,}.")
    for number, (x, y, code) in enumerate(given, 1):
        if not (0 <= x <= SIDE and 0 <= y <= SIDE and code in range(len(CLASSES))):
            raise InputError(f"Case {number} needs an x and a y from 0 to {SIDE:g}, and a class from 0 to 3.")
    return tuple((round(float(x), DECIMALS), round(float(y), DECIMALS), int(code)) for x, y, code in given)


def _check_names(names: tuple[str, ...], count: int, what: str) -> None:
    if not len(set(names)) == len(names) == count or not all(0 < len(name) <= LONGEST_NAME for name in names):
        raise InputError(f"The {what} need {count} different names, of up to {LONGEST_NAME} characters.")
