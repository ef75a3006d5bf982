"""Drawings to start from: seeded shapes, and two columns of a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from coat_core.analysis.explorer import class_groups
from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases
from coat_core.cases.outcome import FEWEST_CASES, Outcome
from coat_core.cases.sampling import sample_cases
from coat_core.errors import InputError, counted, unknown_name
from coat_core.experiments import clouds, lesson
from coat_core.experiments.lesson import SIDE
from coat_core.experiments.playground.drawing import CLASSES, LONGEST_NAME, MOST_CASES, Drawing

_MIDDLE = SIDE / 2
_REACH = 0.46 * SIDE  # From the middle to the farthest case, which leaves a margin for its marker.


def slanted(classes: int, each: int, angle: float) -> Drawing:
    """Round clouds that were then stretched and turned. The measure that is bent in the same way has a far lower Γ."""
    random = np.random.default_rng(4)
    codes = np.repeat(np.arange(classes), each)
    # A complex number is a point of the plane, and multiplying turns it.
    centres = np.array([-0.5 + 3.9j, 0.7, -0.4 - 3.9j])[codes]
    round_clouds = centres + np.clip(random.normal(size=(len(codes), 2)), -2, 2) @ [1, 1j]
    points = (3.8 * round_clouds.real + 1j * round_clouds.imag) * np.exp(1j * np.radians(angle))
    return _centred(np.column_stack([points.real, points.imag]), codes)


def _lab_shape(shape: str, scale: float) -> Drawing:
    draw = clouds.Clouds(shape=shape, size=140).draw(seed=0)
    return _centred(draw.at(scale).T, draw.codes)


def _noisy_axis() -> Drawing:
    """Only x says anything about the class."""
    random = np.random.default_rng(0)
    codes = np.repeat([0, 1], 60)
    points = np.column_stack([random.normal(2 * codes, 0.5), random.uniform(0, 10, len(codes))])
    return _centred(points, codes).changed(axes=("signal", "noise"))


def _unequal_scales() -> Drawing:
    """Both axes say something, but the more telling one has small numbers, so a plain distance hardly sees it."""
    random = np.random.default_rng(0)
    codes = np.repeat([0, 1], 50)
    points = np.column_stack([random.normal(1.5 * codes, 2), random.normal(0.6 * codes, 0.17)])
    return _centred(points, codes).changed(axes=("large numbers", "small numbers"))


def _lesson_cases() -> Drawing:
    rows = lesson.starting_cases().itertuples(index=False)
    return Drawing(tuple((x, y, clouds.CLASSES.index(outcome)) for x, y, outcome in rows), anchor=4)


def _centred(points: Floats, codes: Integers) -> Drawing:
    """Move and zoom the points to fill the square, which changes no inversion."""
    offsets = points - (points.min(axis=0) + points.max(axis=0)) / 2
    offsets *= _REACH / np.abs(offsets).max()
    x, y = (_MIDDLE + offsets).T
    # The anchor is the most central case of the first class, which is a typical one.
    members = np.flatnonzero(codes == codes.min())
    gaps = np.linalg.norm(offsets[members] - offsets[members].mean(axis=0), axis=1)
    return Drawing(tuple(zip(x, y, codes, strict=True)), anchor=int(members[gaps.argmin()]))


PRESETS = {
    "slanted": slanted(classes=3, each=45, angle=38).changed(regions=("paper",)),
    "lesson": _lesson_cases(),
    "gaussians": _lab_shape("gaussians", scale=12),
    "moons": _lab_shape("moons", scale=5),
    "rings": _lab_shape("rings", scale=2),
    "xor": _lab_shape("xor", scale=3),
    "noisy-axis": _noisy_axis(),
    "unequal-scales": _unequal_scales(),
    "blank": Drawing(()),
}


def number_columns(cases: Cases) -> list[str]:
    """The features that can be an axis."""
    return list(cases.X.select_dtypes("number", exclude="timedelta").columns)


def two_columns(cases: Cases, x: str, y: str) -> tuple[Drawing, list[str]]:
    """Draw two numeric columns of the cases that `select_cases` gives. The notes say what was changed to fit."""
    for name in (x, y):
        if name not in number_columns(cases):
            raise unknown_name("column of numbers", name, number_columns(cases))
    if x == y:
        raise InputError("Choose two different columns.")
    complete = np.isfinite(cases.X[[x, y]].to_numpy(float, na_value=np.nan)).all(axis=1)
    if complete.sum() < FEWEST_CASES:
        raise InputError(f"Fewer than {FEWEST_CASES} rows have both {x!r} and {y!r}. Choose other columns.")
    notes = []
    if not complete.all():
        notes.append(f"It leaves out {counted(int((~complete).sum()), 'row')} with a gap in these columns.")
    shown = sample_cases(cases.take(np.flatnonzero(complete)), MOST_CASES)
    if len(shown) < complete.sum():
        notes.append(shown.notes[-1])

    # Each column fills the square, whatever its unit.
    points = shown.X[[x, y]].to_numpy(float)
    low, high = points.min(axis=0), points.max(axis=0)
    offsets = (points - (low + high) / 2) / np.where(high > low, high - low, 1)
    notes.append(
        f"Both columns are scaled to fill the square: {x!r} runs from {low[0]:,.6g} to {high[0]:,.6g}, and {y!r} "
        f"from {low[1]:,.6g} to {high[1]:,.6g}."
    )

    codes, names = _few_classes(shown.outcomes, notes)
    spare = [name for name in CLASSES[len(names) :] + CLASSES if name not in names]
    classes = _short_names([*names, *spare][: len(CLASSES)])
    return _centred(offsets, codes).changed(classes=classes, axes=_short_names([x, y])), notes


def _few_classes(outcome: Outcome, notes: list[str]) -> tuple[Integers, list[str]]:
    if outcome.has_classes:
        if len(outcome.levels) > len(CLASSES):
            notes.append(f"The playground takes {len(CLASSES)} classes, so the smallest ones are pooled.")
        return class_groups(outcome, len(CLASSES))
    # If most rows have the highest value, the cut goes just below it, so that neither class is empty.
    cut = min(np.median(outcome.values), outcome.levels[-2])
    notes.append(f"The playground takes classes, so the outcome is cut in two at {cut:,.6g}.")
    return (outcome.values > cut).astype(int), [f"at most {cut:,.6g}", f"over {cut:,.6g}"]


def _short_names(names: Sequence[Any]) -> tuple[str, ...]:
    """Names that fit a link. If cutting them makes two alike, all are numbered."""
    short = pd.Index([str(name)[:LONGEST_NAME] or "(blank)" for name in names])
    if short.is_unique:
        return tuple(short)
    return tuple(f"{number}: {name}"[:LONGEST_NAME] for number, name in enumerate(short, 1))
