"""One case as the anchor: its neighbours in order, its inversion set a page at a time, and any triple in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from coat_core.arrays import Integers
from coat_core.cases.cases import Cases
from coat_core.inversions.sets import AnchorView
from coat_core.measures import Space
from coat_core.tables.display import cell_text

ROLES = ("in order", "intruder", "displaced", "both")


@dataclass(frozen=True, eq=False)
class Triple:
    """Three cases, whether they are an inversion and why, and their cells side by side, as text."""

    is_inversion: bool
    sentence: str
    frame: pd.DataFrame


class Anchor:
    """`case` is the anchor's position in the case base, and `names` are what the frames call the cases.

    `noun` goes before a name in sentences. `len()` is the size of the inversion set, which is never built whole.
    """

    def __init__(
        self, base: Cases, space: Space, case: int, names: Sequence[Any] | np.ndarray, noun: str = "row"
    ) -> None:
        self.base, self.case, self.names, self.noun = base, case, np.asarray(names), noun
        self.view = AnchorView(space, base.outcomes, case, base.structure)
        self.distances = space.distances(np.array([case]))[0]
        self.outcomes = base.outcomes.shown

    def __len__(self) -> int:
        return len(self.view)

    def name(self, case: int) -> str:
        return f"{self.noun} {self.names[case]}"

    @property
    def neighbours(self) -> pd.DataFrame:
        """The other cases that it may see, nearest first, by position. Cases at one distance share a `place`.

        `displaces` counts a case's inversions as the intruder, and `intruders` those in which it is displaced.
        """
        view = self.view
        others = view.order[view.order != self.case]
        displaces, intruders = view.displaces[others], view.intruded[others]
        columns = {
            self.noun: self.names[others],
            "place": np.searchsorted(view.keys[others], view.keys[others]) + 1,
            "distance": self.distances[others],
            "outcome": self.outcomes[others],
            "role": np.array(ROLES)[(displaces > 0) + 2 * (intruders > 0)],
            "displaces": displaces,
            "intruders": intruders,
        }
        return pd.DataFrame(columns, index=others)

    def pairs(self, start: int = 0, stop: int | None = None) -> Integers:
        """The positions of the intruder and the displaced case, for the inversions from `start` to `stop`."""
        return self.view.pairs(start, stop)

    def inversions(self, start: int = 0, stop: int | None = None) -> pd.DataFrame:
        """A page of the inversion set, nearest intruder first, numbered from 1 in the whole set."""
        pairs = self.pairs(start, stop)
        columns: dict[str, Any] = {"inversion": start + 1 + np.arange(len(pairs))}
        for role, cases in zip(("intruder", "displaced"), pairs.T, strict=True):
            columns[role] = self.names[cases]
            columns[f"{role}_outcome"] = self.outcomes[cases]
            columns[f"{role}_distance"] = self.distances[cases]
        return pd.DataFrame(columns | {"tied": self.view.keys[pairs[:, 0]] == self.view.keys[pairs[:, 1]]})

    def triple(self, intruder: int, displaced: int) -> Triple:
        """Judge any two cases, by position, in the roles of the intruder and the displaced case."""
        keys, grades = self.view.keys, self.view.grades
        near_enough, less_alike = keys[intruder] <= keys[displaced], grades[intruder] > grades[displaced]
        distances = self._compare_distances(intruder, displaced)
        outcomes = self._compare_outcomes(intruder, displaced)
        if near_enough and less_alike:
            sentence = f"{distances}, yet {outcomes}. That is an inversion."
        elif less_alike or grades[intruder] == grades[displaced]:
            sentence = f"{distances}, and {outcomes}. That is no inversion."
        elif keys[intruder] < keys[displaced]:
            sentence = f"{distances}, and {outcomes}. The order is right, so that is no inversion."
        else:
            sentence = f"{distances}, and {outcomes}. That is no inversion, but it is one if you swap their roles."
        cells = self._side_by_side({"anchor": self.case, "intruder": intruder, "displaced": displaced})
        return Triple(bool(near_enough and less_alike), sentence[0].upper() + sentence[1:], cells)

    def _compare_distances(self, first: int, second: int) -> str:
        one, other, anchor = self.name(first), self.name(second), self.name(self.case)
        keys, (near, far) = self.view.keys, _told_apart(self.distances[first], self.distances[second])
        if keys[first] == keys[second]:
            other = f"{other} itself" if second == self.case else other
            return f"{one} is exactly as near to {anchor} as {other} is (distance {self.distances[first]:.3g})"
        comparison = "nearer to" if keys[first] < keys[second] else "farther from"
        return f"{one} is {comparison} {anchor} than {other} is (distance {near} against {far})"

    def _compare_outcomes(self, first: int, second: int) -> str:
        quote = "'" * self.base.outcomes.has_classes
        one, other, own = (f"{quote}{cell_text(self.outcomes[case])}{quote}" for case in (first, second, self.case))
        grades = self.view.grades
        if grades[first] == grades[second]:
            return f"their outcomes, {one} and {other}, are equally like the anchor's, {own}"
        if self.base.outcomes.by_ratio:
            factors = np.exp(self.base.outcomes.gaps_from(self.case))
            its, others = _told_apart(factors[first], factors[second])
            return f"its outcome, {one}, differs from the anchor's {own} by a factor of {its}, and {other} by {others}"
        if self.base.outcomes.kind != "class":
            side = "further from" if grades[first] > grades[second] else "closer to"
            return f"its outcome, {one}, is {side} the anchor's {own} than {other} is"
        if grades[first] > grades[second]:
            who = "the anchor" if second == self.case else f"{self.name(second)}, like the anchor,"
            return f"it is {one} while {who} is {own}"
        return f"it is {own}, like the anchor, while {self.name(second)} is {other}"

    def _side_by_side(self, roles: dict[str, int]) -> pd.DataFrame:
        X = self.base.X
        labels = [f"{self.base.target} (the outcome)".lstrip(), "(how far from the anchor)", *map(str, X.columns)]
        columns = {"column": labels}
        for role, case in roles.items():
            cells = [self.outcomes[case], f"{self.distances[case]:.6g}", *X.iloc[[case]].astype(object).iloc[0]]
            columns[f"{role} {self.names[case]}"] = [cell_text(cell, "(missing)") for cell in cells]
        return pd.DataFrame(columns)


def _told_apart(first: float, second: float) -> tuple[str, str]:
    """Two numbers with as few digits as show that they differ."""
    digits = next((digits for digits in range(3, 12) if f"{first:.{digits}g}" != f"{second:.{digits}g}"), 3)
    return f"{float(f'{first:.{digits}g}'):,.12g}", f"{float(f'{second:.{digits}g}'):,.12g}"
