"""Challenges: a drawing to start from, and goals. A goal is a range for one number, so the browser can check it too."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from coat_core.errors import InputError
from coat_core.experiments.playground.drawing import Drawing
from coat_core.experiments.playground.presets import slanted
from coat_core.inversions.bounds import gamma_cls


class Goal(NamedTuple):
    """The `number` with this name in `goal_numbers` must be from `low` to `high`."""

    text: str
    number: str
    low: float
    high: float


@dataclass(frozen=True)
class Challenge:
    title: str
    task: str
    start: Drawing
    goals: tuple[Goal, ...]

    def check(self, drawing: Drawing) -> dict[str, bool]:
        """Whether the drawing meets each goal, by the goal's text."""
        numbers = goal_numbers(drawing, self.start)
        return {goal.text: goal.low <= numbers.get(goal.number, math.nan) <= goal.high for goal in self.goals}

    def solved_by(self, drawing: Drawing) -> bool:
        return all(self.check(drawing).values())


def goal_numbers(drawing: Drawing, start: Drawing) -> dict[str, float]:
    """The numbers that goals are about. The counts are missing if the drawing has no triple to compare."""
    # A case that was added or erased counts as both moved and relabelled.
    pairs = list(zip_longest(drawing.cases, start.cases, fillvalue=()))
    moved = sum(now[:2] != before[:2] for now, before in pairs)
    relabelled = sum(now[2:] != before[2:] for now, before in pairs)
    bent = (drawing.stretch, drawing.p) != (1, 2)
    numbers: dict[str, float] = {
        "cases": len(drawing.cases),
        "smallest_class": min(Counter(code for _, _, code in drawing.cases).values(), default=0),
        "moved": moved,
        "relabelled": relabelled,
        "bent": bent,
    }
    try:
        counts = drawing.complexity()
    except InputError:
        return numbers
    return numbers | {
        "gamma": counts.gamma,
        "of_start": counts.gamma / max(start.complexity().gamma, 1),
        "of_theorem_2": counts.gamma / gamma_cls(len(drawing.cases)),
        "rate": counts.rate,
        "nearest": drawing.nearest_score(),
    }


def _by_class(*classes: list[tuple[float, float]]) -> Drawing:
    return Drawing(tuple((x, y, code) for code, places in enumerate(classes) for x, y in places))


_NO_INVERSION = Goal("Γ is 0", "gamma", 0, 0)
_SAME_PLACES = Goal("No case has moved", "moved", 0, 0)
_SAME_LABELS = Goal("The labels are as they were", "relabelled", 0, 0)
_SAME_MEASURE = Goal("The measure is not bent", "bent", 0, 0)

CHALLENGES = {
    "one-move": Challenge(
        "One move",
        "Reach Γ = 0 by moving one case.",
        _by_class(
            [(1.5, 6), (5.2, 4.6), (2, 4), (3, 6.8), (1.6, 8)],
            [(7, 6), (8.5, 5), (7.2, 4), (8.4, 6.8), (7.8, 3)],
        ),
        (_NO_INVERSION, Goal("At most one case has moved", "moved", 0, 1), _SAME_LABELS, _SAME_MEASURE),
    ),
    "wrong-labels": Challenge(
        "Two wrong labels",
        "Reach Γ = 0 by relabelling two cases.",
        _by_class(
            [(1, 2), (2.2, 1), (3, 2.4), (1.8, 3.2), (5.2, 8)],
            [(7, 2.2), (8, 1), (9, 2.4), (8.2, 3.2)],
            [(4, 7.4), (5, 9.2), (6.2, 7.2), (4, 8.8), (2, 2.1)],
        ),
        (_NO_INVERSION, Goal("At most two labels have changed", "relabelled", 0, 2), _SAME_PLACES, _SAME_MEASURE),
    ),
    "halve": Challenge(
        "Halve Γ",
        "Find the stretch that halves Γ: drag the unit circle's handle.",
        slanted(classes=2, each=30, angle=125),
        (Goal("Γ is at most half of what it was", "of_start", 0, 0.5), _SAME_PLACES, _SAME_LABELS),
    ),
    "theorem-2": Challenge(
        "Theorem 2's bound",
        "Attain Theorem 2's bound, Γcls = n³/4.",
        _by_class([(2, 3), (3, 7), (5, 5), (4, 1.5)], [(7, 7), (8, 3)]),
        (Goal("Γ equals Γcls", "of_theorem_2", 1, 1), Goal("There are at least six cases", "cases", 6, 300)),
    ),
    "fool-the-rate": Challenge(
        "Fool the rate",
        "Make the rate near chance while the nearest case is always right.",
        _by_class(
            [(2, 8), (2.8, 7.4), (1.5, 5), (2.4, 4.6), (2, 2), (2.9, 2.4)],
            [(8, 8), (7.2, 7.4), (8.5, 5), (7.6, 4.6), (8, 2), (7.1, 2.4)],
        ),
        (
            Goal("The rate is from 0.45 to 0.55", "rate", 0.45, 0.55),
            Goal("The nearest case is always right", "nearest", 1, 1),
            Goal("Each class has at least six cases", "smallest_class", 6, 300),
        ),
    ),
}
