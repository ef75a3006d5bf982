"""The search for the measure with the lowest Γ. It is ours, and the playground's descent.js takes the same steps.

Γ is a count, so it has no gradient. A coarse scan finds the best valley, and a pattern search descends in it. A point
of the search is a position in `STRETCHES`, an angle in degrees, and a position in `POWERS`.
"""

import math
from functools import cache
from itertools import product

from coat_core.experiments.playground.drawing import Drawing

STRETCHES = tuple(round(2 ** (eighths / 8), 2) for eighths in range(33))
# Even steps of 1/p put Euclidean halfway between Manhattan and Chebyshev.
POWERS = (*(round(20 / twentieths, 2) for twentieths in range(20, 0, -1)), math.inf)
# The plainest measures come first, so they win a tie.
SCAN = tuple(product((0, 4, 8, 16, 24, 32), range(0, 180, 15), (POWERS.index(2), 0, len(POWERS) - 1)))
STEP_SIZES = (8, 4, 2, 1)

Point = tuple[int, int, int]


def lowest_gamma(drawing: Drawing) -> Drawing:
    """The same cases, under the measure with the lowest Γ that the search finds. It may miss a narrow valley."""

    def bent(point: Point) -> Drawing:
        stretch, angle, power = point
        return drawing.changed(stretch=STRETCHES[stretch], angle=angle, p=POWERS[power])

    @cache
    def gamma(point: Point) -> int:
        return bent(point).complexity().gamma

    best = min(SCAN, key=gamma)
    for size in STEP_SIZES:
        while gamma(step := min(_neighbours(best, size), key=gamma)) < gamma(best):
            best = step
    return bent(best) if gamma(best) < drawing.complexity().gamma else drawing


def _neighbours(point: Point, size: int) -> list[Point]:
    stretch, angle, power = point
    return [
        (max(stretch - size, 0), angle, power),
        (min(stretch + size, len(STRETCHES) - 1), angle, power),
        (stretch, (angle - size) % 180, power),
        (stretch, (angle + size) % 180, power),
        (stretch, angle, max(power - size, 0)),
        (stretch, angle, min(power + size, len(POWERS) - 1)),
    ]
