"""An answer to each of the playground's challenges."""

from coat_core.experiments.playground import CHALLENGES


def _with_cases(name, changes):
    start = CHALLENGES[name].start
    return start.changed(cases=[changes.get(at, case) for at, case in enumerate(start.cases)], challenge=name)


# Pairs of one class, with the classes taking turns round the square.
_PAIRS = [(1, 1, 0), (5, 3, 1), (9, 1, 0), (9, 9, 1), (5, 7, 0), (1, 9, 1)]
ANSWERS = {
    "one-move": _with_cases("one-move", {1: (2, 6.5, 0)}),
    "wrong-labels": _with_cases("wrong-labels", {4: (5.2, 8, 2), 13: (2, 2.1, 0)}),
    "halve": _with_cases("halve", {}).changed(stretch=4, angle=125),
    "theorem-2": _with_cases("theorem-2", {at: (5, 5, at // 3) for at in range(6)}),
    "fool-the-rate": _with_cases("fool-the-rate", {}).changed(
        cases=[(x, y + step, code) for x, y, code in _PAIRS for step in (0, 0.5)]
    ),
}
